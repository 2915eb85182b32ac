/*
 * Reads the arguments that choose zones.
 */
#ifndef GEOPROF_PG_ZONES_H
#define GEOPROF_PG_ZONES_H

#include "postgres.h"

#include "fmgr.h"

#include "core/readers/zones.h"

Rule arg_rule(FunctionCallInfo fcinfo, int position, Rule fallback);

/* The two arguments levels and rule, the rule being area by default. */
Levels arg_levels(FunctionCallInfo fcinfo, int position);

#endif

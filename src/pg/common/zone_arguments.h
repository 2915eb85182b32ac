/*
 * Reads the arguments that choose zones.
 */
#ifndef GEOPROF_ZONE_ARGUMENTS_H
#define GEOPROF_ZONE_ARGUMENTS_H

#include "postgres.h"

#include "fmgr.h"

#include "core/readers/zones.h"

Rule arg_rule(FunctionCallInfo fcinfo, Rule fallback);

/* The two arguments levels and rule, the rule being area by default. */
Levels arg_levels(FunctionCallInfo fcinfo);

#endif

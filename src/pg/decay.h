/*
 * Reads a `decay` argument: a curve of distance written as JSON.
 */
#ifndef GEOPROF_PG_DECAY_H
#define GEOPROF_PG_DECAY_H

#include "postgres.h"

#include "fmgr.h"

#include "core/engine/curve.h"

/* A checked curve, or NULL for a NULL argument. */
const Curve *arg_decay(FunctionCallInfo fcinfo, int position);

#endif

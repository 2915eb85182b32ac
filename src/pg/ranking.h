/*
 * geoprof_rank for other glue.
 */
#ifndef GEOPROF_PG_RANKING_H
#define GEOPROF_PG_RANKING_H

#include "postgres.h"

#include "fmgr.h"

#include "core/readers/ranked_places.h"

/* The places of a geometry[] argument that are not NULL or empty, ranked. */
RankedPlace *arg_ranked_places(FunctionCallInfo fcinfo, int position, const char *name,
                               const Surface *surface, size_t *count);

#endif

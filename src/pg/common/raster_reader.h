/*
 * The one raster reader: band 1 of any north-up raster, as a surface in a ground frame.
 * Scores are finite, but may be negative, and there may be no cell with data.
 */
#ifndef GEOPROF_RASTER_READER_H
#define GEOPROF_RASTER_READER_H

#include "postgres.h"

#include "fmgr.h"

#include "core/readers/ranking.h"

/* The caller owns the surface. `name` is the argument, for messages. */
Surface surface_from_raster(Datum raster, const char *name);

/* The same for an argument called "surface". False for NULL. */
bool arg_surface(FunctionCallInfo fcinfo, Surface *surface);

/*
 * The first argument of a function that is called for many rows with one surface, or a few: each
 * is decoded once, and kept in fn_extra. NULL for NULL. Ask the result with cached_search only, and
 * do not change or free its surface.
 */
Ranking *arg_cached_ranking(FunctionCallInfo fcinfo);
SearchEffort cached_search(Ranking *ranking, double score);

#endif

/*
 * Brings a prior on any grid, in any coordinate system, onto a surface's grid. Each cell gets the
 * mean of the prior over it, so a prior that is finer than the surface is not sampled by luck.
 */
#ifndef GEOPROF_PRIOR_H
#define GEOPROF_PRIOR_H

#include "core/readers/cells.h"

/* Moves points from one SRID to another, and sets those that it cannot move to NaN. */
typedef void (*Reproject)(Point *points, size_t count, int from, int to);

/*
 * A wide surface, with NaN where no part of a cell has a prior. Fails on a negative prior, and
 * on one whose extent misses part of the best zone. `reproject` is called only if the SRIDs differ.
 */
Surface prior_factors(const Surface *prior, const Surface *surface, Reproject reproject);

#endif

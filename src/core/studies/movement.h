/*
 * How far a profile moved between two of its surfaces, which need not share a grid.
 */
#ifndef GEOPROF_MOVEMENT_H
#define GEOPROF_MOVEMENT_H

#include "core/studies/jackknife.h"

/*
 * The zones compared are the best 5% of each surface, but no more than 5% of `own_area` square
 * metres unless that is NaN. Both measures are NaN if the SRIDs differ, or a surface has no data.
 */
Influence surface_movement(const Surface *before, const Surface *after, double own_area);

#endif

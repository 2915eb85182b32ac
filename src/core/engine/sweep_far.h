/*
 * Private to the sweep: on a long, thin grid, the sources that lie far along it.
 *
 * Seen from far along a strip, a source's run on a line starts at the source's own row (or column)
 * and goes on to the edge. So all sources of one row and one side share their runs, and only the
 * sum of their values matters. That sum is a smooth function of the line. It is worked out at 8
 * nodes of a stretch of lines and handed down to the stretch's halves, just as the tiles do in two
 * dimensions.
 */
#ifndef GEOPROF_SWEEP_FAR_H
#define GEOPROF_SWEEP_FAR_H

#include "core/engine/sweep_bundles.h"

/* Sources with the same runs. */
typedef struct
{
    int member; /* any one of them; -1 if there is none */
    double sums[NODES];
} FarGroup;

/* LANES << level lines, and how each source bears on them. */
typedef struct
{
    int line, level;
    const int *sources; /* those in no group; NULL for the first `count` */
    int count;
    FarGroup *groups;
    int group_count;
} StripStretch;

static inline int stretch_source(const StripStretch *stretch, int i)
{
    return stretch->sources ? stretch->sources[i] : i;
}

/* Whether grouping far sources is quicker than noting each on every line. */
bool is_strip(const LineSweep *sweep);

/* Calls `sweep_one` for each bundle, with far sources grouped and `sweep->to_lanes` set. */
void sweep_strip(LineSweep *sweep, void (*sweep_one)(const LineSweep *, const StripStretch *));

#endif

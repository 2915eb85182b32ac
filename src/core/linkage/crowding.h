/*
 * How near the rest of a pool lies to an incident, on the ground or in time: the logarithm of its
 * mean falloff to the others. It is what an unlinked incident would score by chance.
 */
#ifndef GEOPROF_CROWDING_H
#define GEOPROF_CROWDING_H

#include "core/linkage/pool.h"

enum
{
    STEPS_AN_OCTAVE = 64,
    OCTAVES = 24
};

/* A falloff as a table, since a sum reads it a few hundred times for each incident. */
typedef struct
{
    const KdTree *tree;
    Separation separation;
    double inverse_scale, softening;
    float values[OCTAVES * STEPS_AN_OCTAVE]; /* by the leading bits of 1 + separation / scale */
} CrowdingGauge;

/* The dated incidents along the first axis, in days. */
KdTree pool_timeline(const Pool *pool);

/* `tree` is the pool's ground or its timeline. */
CrowdingGauge crowding_gauge(const KdTree *tree, Separation separation, const Falloff *falloff);

/* The falloff, to a few parts in a hundred. It does not read the tree. */
double gauge_at(const CrowdingGauge *gauge, double separation);

/* For one of the tree's points. */
double crowding_at(const CrowdingGauge *gauge, KdPoint at);

/* Sets every Incident.crowding. */
void measure_crowding(Pool *pool, const LinkModel *model);

#endif

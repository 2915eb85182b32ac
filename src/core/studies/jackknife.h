/*
 * Leaves each event out in turn, with b and the grid held, in O(events) passes over the grid.
 * Both functions need two events or more, and a plan for a sum of Rossmo's curve.
 */
#ifndef GEOPROF_JACKKNIFE_H
#define GEOPROF_JACKKNIFE_H

#include "core/models/profile.h"
#include "core/readers/zones.h"

typedef struct
{
    double peak_shift; /* metres, in a straight line */
    double overlap;    /* Jaccard's, of the best 5% of the area with and without the event */
} Influence;

/* One for each of `events->items`. */
Influence *jackknife_influences(const Events *events, const ProfilePlan *plan);

/* For each cell, the share of those profiles whose zone at `level` holds it. */
Surface jackknife_stability(const Events *events, const ProfilePlan *plan, Rule rule, double level);

#endif

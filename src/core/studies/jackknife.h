/*
 * Leaves each event out in turn, on one map. A profile keeps the whole series' b; other models are
 * fitted again. For a sum of Rossmo's curve it takes O(events) passes over the grid.
 * Both studies need two events or more.
 */
#ifndef GEOPROF_JACKKNIFE_H
#define GEOPROF_JACKKNIFE_H

#include "core/models/model.h"
#include "core/readers/zones.h"

/* NaN where the rest of the series is too thin for the model. */
typedef struct
{
    double peak_shift; /* metres, in a straight line */
    double overlap;    /* Jaccard's, of the zone with and without the event */
} Influence;

/* The best cell and zone of a surface, to compare others on its grid with. It borrows it. */
typedef struct
{
    const Surface *surface;
    ZoneChoice zone;
    Point peak;
    Band best;
} Baseline;

/*
 * The zone by which steadiness is judged: the size of 5% of the series' own default area, so that
 * mapping empty ground changes nothing. `options` are those that planned the map.
 */
ZoneChoice steadiness_zone(const Fit *fit, const Map *map, const GridOptions *options);

Baseline baseline_of(const Surface *surface, ZoneChoice zone);
Influence baseline_compare(const Baseline *baseline, const Surface *other);

/* One for each of `fit->events->items`. */
Influence *jackknife_influences(const Fit *fit, const Map *map, ZoneChoice zone);

/* For each cell, the share of those profiles whose zone holds it. False if there is none. */
bool jackknife_stability(const Fit *fit, const Map *map, ZoneChoice zone, Surface *shares);

#endif

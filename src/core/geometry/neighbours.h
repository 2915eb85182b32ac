/*
 * Nearest neighbours among sites, in O(n log n) whatever their layout.
 */
#ifndef GEOPROF_NEIGHBOURS_H
#define GEOPROF_NEIGHBOURS_H

#include "core/geometry/events.h"

enum
{
    MAX_NEIGHBOURS = 32
};

/*
 * For each site, the ground distances to its `k` nearest other sites, nearest first: an array of
 * site_count * k. Needs k < site_count and k <= MAX_NEIGHBOURS.
 */
double *nearest_distances(const Events *events, Metric metric, int k);

/* The mean distance to the nearest other event, or site. NaN below two of them. */
double mean_nearest_distance(const Events *events, Metric metric, bool distinct_sites);

#endif

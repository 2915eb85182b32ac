/*
 * The one neighbour index: the nearest points to a place, and those within a radius of it.
 * Building takes O(n log n) whatever the layout, repeats included. Searches allocate nothing and
 * change nothing, so tasks may share an index; they do not tick, so the caller's loop must.
 */
#ifndef GEOPROF_NEIGHBOURS_H
#define GEOPROF_NEIGHBOURS_H

#include <stddef.h>

#include "core/geometry/events.h"
#include "core/geometry/kd_tree.h"

enum
{
    MAX_NEIGHBOURS = 32 /* for nearest_distances */
};

typedef struct NeighbourIndex NeighbourIndex;

/*
 * Indexes `count` points, 0 or more, that lie `stride` bytes apart, as in
 * neighbour_index(frame, metric, &items->at, sizeof *items, count). They and the frame are copied.
 */
NeighbourIndex *neighbour_index(const Frame *frame, Metric metric, const Point *first,
                                size_t stride, int count);

/* An index whose items are Events.sites. Its answers do not depend on the input's order. */
NeighbourIndex *neighbour_index_of_sites(const Events *events, Metric metric);

void neighbour_index_free(NeighbourIndex *index);

/*
 * Writes the `k` items nearest to `from`, nearest first, and returns how many there were. Item
 * `except` is passed over; -1 is none. Which of several equally near items come first depends only
 * on the points and their order. The time grows with the square of `k`.
 */
int neighbours_nearest(const NeighbourIndex *index, Point from, int except, int k,
                       Neighbour *found);

/* Visits, in no useful order, each item within `radius` of `from`. The edge counts as within. */
void neighbours_within(const NeighbourIndex *index, Point from, double radius,
                       NeighbourVisitor visit, void *context);

/* How many that would visit, in about the square root of that many steps. */
int neighbours_count(const NeighbourIndex *index, Point from, double radius);

/*
 * For each site, the ground distances to its `k` nearest other sites, nearest first: an array of
 * site_count * k. Needs k < site_count and k <= MAX_NEIGHBOURS.
 */
double *nearest_distances(const Events *events, Metric metric, int k);

/* The mean distance to the nearest other event, or site. NaN below two of them. */
double mean_nearest_distance(const Events *events, Metric metric, bool distinct_sites);

#endif

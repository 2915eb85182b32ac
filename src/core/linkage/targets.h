/*
 * Ranks places as a series' next target, by its forecast and by their likeness to its sites.
 */
#ifndef GEOPROF_TARGETS_H
#define GEOPROF_TARGETS_H

#include "core/linkage/traits.h"
#include "core/models/model.h"

typedef struct
{
    int ordinal;
    int rank; /* equal scores share one */
    size_t first_point, point_count;
    double weight;
    double score;      /* relative to the first */
    double similarity; /* the mean Jaccard similarity to the events, or NaN */
} Target;

/* All zero is an empty list. */
typedef struct
{
    Target *items;
    Point *points; /* where the forecast is read for each */
    size_t count, capacity, point_count, point_capacity;
} TargetList;

/* Adds an unwrapped place that is not empty. A line or a polygon gets points spread over it. */
void targets_add(TargetList *list, const Frame *frame, const Shape *place, int ordinal,
                 double weight);

/*
 * The list's targets, best first. Their sets of traits start at 0 and the events' at `event_set`.
 * `places` may be NULL; one whose `until` is before the last event scores 0.
 */
Target *rank_targets(const TargetList *list, const Particulars *places, const Fit *forecast,
                     const TraitTable *traits, int event_set);

#endif

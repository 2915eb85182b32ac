/*
 * Which incidents of a pool may belong to a series.
 */
#ifndef GEOPROF_CANDIDATES_H
#define GEOPROF_CANDIDATES_H

#include "core/linkage/pool.h"

typedef struct
{
    int ordinal; /* in the pool's array */
    int rank;    /* equal evidence shares one */
    double evidence;
    double distance, days; /* to the series' nearest site and nearest time; NaN if undated */
    double similarity;     /* the mean Jaccard similarity to the series' events, or NaN */
} LinkCandidate;

/*
 * Takes the events that share an id with the series out of `items`; the sites are left stale. Both
 * have particulars, for so many elements.
 */
void drop_members(Events *others, int other_elements, const Events *series, int series_elements);

/*
 * The best `top` at most, best first. The pool holds the others, whose sets start at 0, and the
 * series, whose sets start at `series_set`.
 */
LinkCandidate *find_candidates(Pool *pool, int series_set, LinkModel *model, int top, int *count);

#endif

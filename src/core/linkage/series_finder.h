/*
 * Groups a pool's incidents into proposed series.
 */
#ifndef GEOPROF_SERIES_FINDER_H
#define GEOPROF_SERIES_FINDER_H

#include "core/linkage/pool.h"

typedef struct
{
    int first;      /* the ordinal of its series' earliest event; 0 if it stands alone */
    float evidence; /* of its strongest link within the series */
    bool usable;    /* the element is in the pool */
} ProposedLink;

/*
 * A result for each set of the pool's table, which are those of one array with these particulars.
 * A NaN `threshold` is the evidence that makes a link worth checking in a pool of this size.
 */
ProposedLink *find_series(Pool *pool, const Particulars *all, LinkModel *model, double threshold);

#endif

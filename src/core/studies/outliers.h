/*
 * Events that stand apart from their series, by the isolation forest of Liu, Ting and Zhou (2008).
 * Scores do not depend on the order of the events or on the thread count.
 */
#ifndef GEOPROF_OUTLIERS_H
#define GEOPROF_OUTLIERS_H

#include <stdint.h>

#include "core/geometry/events.h"

enum
{
    DEFAULT_TREES = 100,
    MAX_TREES = 100000
};

#define DEFAULT_OUTLIER_THRESHOLD 0.6

typedef struct
{
    double score;    /* from 0 to 1; higher is more isolated, and 0.5 says nothing */
    bool is_outlier; /* over the threshold, and also far from the sites' median centre */
} Isolation;

/* One for each of `events->sites`. */
Isolation *isolate_sites(const Events *events, int trees, double threshold, int64_t seed);

#endif

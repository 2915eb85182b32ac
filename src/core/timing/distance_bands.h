/*
 * Private to Knox's test: the pairs of events in each band of distance, found once for all runs.
 * Events are numbered site by site. The pairs of a crowded site are too many to list, so it keeps
 * only who is near it.
 */
#ifndef GEOPROF_DISTANCE_BANDS_H
#define GEOPROF_DISTANCE_BANDS_H

#include "core/timing/knox.h"

typedef struct
{
    int one, other;
} EventPair;

typedef struct
{
    EventPair *items;
    size_t count, capacity;
} EventPairs;

typedef struct
{
    EventPairs listed;
    EventPairs by_crowd; /* a crowded site, and an event elsewhere; in the order of the sites */
    double count;        /* of all its pairs of events */
} DistanceBand;

enum
{
    CROWDED = 256 /* events at a site, from which sorting their times beats listing their pairs */
};

/*
 * `places` has the events' places, with equal ones together. Site i has the events from
 * `starts[i]` to just before `starts[i + 1]`. The first band also holds the pairs within each site.
 */
typedef struct
{
    int *starts;
    int sites;
    DistanceBand *bands;
    double steps; /* the work of one run, in listed pairs */
} BandedPairs;

BandedPairs banded_pairs(const Frame *frame, const Point *places, int count, BandEdges metres);

static inline int site_size(const BandedPairs *pairs, int site)
{
    return pairs->starts[site + 1] - pairs->starts[site];
}

#endif

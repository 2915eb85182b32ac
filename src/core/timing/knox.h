/*
 * Knox's test for near repeats: are events that are close in space also close in time more often
 * than if the times were dealt out at random? Results depend on neither the events' order nor the
 * thread count.
 */
#ifndef GEOPROF_KNOX_H
#define GEOPROF_KNOX_H

#include "core/timing/dated_events.h"

enum
{
    MAX_BANDS = 100
};

/* The upper edges of bands, which belong to them. They rise, from 0 or more. */
typedef struct
{
    const double *edges;
    int count;
} BandEdges;

typedef struct
{
    double observed, expected; /* pairs */
    double p_value;            /* of at least that many */
} KnoxCell;

/* A cell for each band of days, for each band of distance. A weight is a count of repeats. */
KnoxCell *knox_table(const DatedEvents *dated, BandEdges metres, BandEdges days, int runs,
                     int64_t seed);

#endif

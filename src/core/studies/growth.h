/*
 * The profile as it stood while the series grew. Each step is fitted, framed and zoned afresh from
 * the events that were over by its date, so nothing that came later leaks into it.
 */
#ifndef GEOPROF_GROWTH_H
#define GEOPROF_GROWTH_H

#include "core/studies/search_map.h"

enum
{
    MAX_GROWTH_STEPS = 8
};

typedef struct
{
    Events events;     /* those known then */
    TimeWindow latest; /* of the last of them to end */
    Point best;
    double distance; /* from the best place of the whole series */
    Surface picture; /* coarse, over the ground that was asked for */
    SearchZones zones;
} GrowthStep;

typedef struct
{
    const Fit *fit; /* of the whole series */
    const SeriesMap *own;
    const GridOptions *options;
    Point best;
    Box shown;
    int most_steps;
} GrowthRequest;

/* The number of dates at which a profile could have been made, up to MAX_GROWTH_STEPS. */
int growth_dates(const Events *events);

/* Steps are spread evenly over the series, and end with its last date. Returns their number. */
int study_growth(const GrowthRequest *request, GrowthStep steps[MAX_GROWTH_STEPS]);

#endif

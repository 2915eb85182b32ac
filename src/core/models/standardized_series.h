/*
 * A series as the probability models see it: on a plane about its centre, in units of its own
 * spread, so that they treat a block and a state alike.
 */
#ifndef GEOPROF_STANDARDIZED_SERIES_H
#define GEOPROF_STANDARDIZED_SERIES_H

#include "core/geometry/events.h"

typedef struct
{
    Frame frame;   /* its middle is the geometric median of the events */
    double spread; /* metres: the square of the mean root of the sites' distances from there */
    int count;     /* sites, in the order of Events.sites */
    Point *places;
    double *shares;       /* of the total weight */
    double *log_spacings; /* of the mean distance to the two nearest sites */
} StandardizedSeries;

/* False below two distinct sites. Only usual sites count toward the spread. */
bool standardize_series(const Events *events, StandardizedSeries *series);
void standardized_free(StandardizedSeries *series);

/* A point in the events' coordinates, on the series' plane. */
Point standardized_place(const StandardizedSeries *series, Point point);

#endif

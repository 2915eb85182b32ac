/*
 * The distances from anchors to their events, checked and condensed, so that a fit costs no more
 * for a million than for a hundred thousand and does not depend on their order.
 */
#ifndef GEOPROF_JOURNEYS_H
#define GEOPROF_JOURNEYS_H

#include <stdbool.h>

/* Distances in rising order. Those within 0.01% of each other are kept as their mean. */
typedef struct
{
    double *distances, *counts;
    int groups, count;
    double longest;
} Journeys;

/* Skips NaN, and 0 with a notice. False below two different distances. */
bool journeys_prepare(const double *distances, int count, Journeys *journeys);

/* The mean of (log distance - around) ^ power, for a power of 1 or 2. */
double journeys_log_moment(const Journeys *journeys, double around, int power);

double journeys_quantile(const Journeys *journeys, double share);

#endif

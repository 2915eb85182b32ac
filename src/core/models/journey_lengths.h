/*
 * The distances from anchors to their events, checked and condensed, so that a fit costs no more
 * for a million than for a hundred thousand and does not depend on their order.
 */
#ifndef GEOPROF_JOURNEY_LENGTHS_H
#define GEOPROF_JOURNEY_LENGTHS_H

#include <stdbool.h>

/* Distances in rising order. Those within 0.01% of each other are kept as their mean. */
typedef struct
{
    double *distances, *counts;
    int groups, count;
    double longest;
} JourneyLengths;

/* Skips NaN, and 0 with a notice. False below two different distances. */
bool lengths_prepare(const double *distances, int count, JourneyLengths *journeys);

/* The mean of (log distance - around) ^ power, for a power of 1 or 2. */
double lengths_log_moment(const JourneyLengths *journeys, double around, int power);

double lengths_quantile(const JourneyLengths *journeys, double share);

#endif

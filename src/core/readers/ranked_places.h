/*
 * How a list of places fares on a surface: their order of search, and how well the surface found
 * them.
 */
#ifndef GEOPROF_RANKED_PLACES_H
#define GEOPROF_RANKED_PLACES_H

#include "core/readers/ranking.h"

typedef struct
{
    int ordinal;
    int rank;        /* from 1; ties share the first of their ranks, as with SQL's rank() */
    double score;    /* NaN for a miss: off the grid, or on no data */
    double distance; /* of a miss from the grid */
} RankedPlace;

/* Everything but the rank, for an unwrapped place. */
RankedPlace place_on_surface(const Surface *surface, const Shape *place, int ordinal);

/* Sorts and ranks: best score first, then the misses, nearest first. Ties keep their order. */
void rank_places(RankedPlace *places, size_t count);

/*
 * Twice the area between the diagonal and the curve of places found against area searched, which
 * is 1 - 2 * the mean hit score. NaN for no places. Needs them ranked, so that the sum does
 * not depend on the places' order.
 */
double ranked_gini(Ranking *ranking, const RankedPlace *places, size_t count);

#endif

/*
 * The places where an event could have been recorded, each with its effort or population: all
 * burglaries, the controls of a study, or every trap. A series' own sites are always among them.
 */
#ifndef GEOPROF_BACKGROUND_H
#define GEOPROF_BACKGROUND_H

#include "core/geometry/events.h"

enum
{
    MAX_BACKGROUND = 1000000
};

typedef struct
{
    Site *places; /* in the series' frame, in an order that does not depend on the input's */
    int count;
    int *place_of_site; /* for each site of the series; no two share a place */
    int joined;         /* sites that were at no place, and are now the last places */
} Background;

/* Pools a series with the places that were given. Fails if they are far from it. */
Background background_pool(const Events *events, const Events *given);

#endif

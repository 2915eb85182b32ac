/*
 * What a picture shows. Everything is in the surface's frame, unwrapped; text is UTF-8.
 */
#ifndef GEOPROF_SCENE_H
#define GEOPROF_SCENE_H

#include "core/geometry/events.h"
#include "core/readers/ranked_places.h"

enum
{
    MAX_SHOWN_PLACES = 100,
    MAX_LABEL_CHARACTERS = 120
};

typedef struct
{
    Shape shape;
    const char *label; /* may be NULL */
} ShownPlace;

typedef struct
{
    const Surface *surface;
    const Events *events;      /* may be NULL. Its own frame need not be the surface's. */
    const RankedPlace *ranked; /* of all places, ranked */
    size_t ranked_count;
    const ShownPlace *places; /* the first of them, up to MAX_SHOWN_PLACES */
    size_t place_count;
    Shape basemap;
    Crs crs; /* tells where north is */
} Scene;

#endif

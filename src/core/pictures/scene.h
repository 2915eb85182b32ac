/*
 * What a map shows. Everything is in the surface's frame, unwrapped; text is UTF-8.
 */
#ifndef GEOPROF_SCENE_H
#define GEOPROF_SCENE_H

#include <float.h>

#include "core/geometry/gazetteer.h"
#include "core/studies/search_map.h"

enum
{
    SHADES = SEARCH_ZONES + 1,
    MAX_LABEL_CHARACTERS = 120
};

/* What is written about an event. */
typedef struct
{
    const char *id, *traits; /* may be NULL */
    int number;              /* stands for it on a map; 0 if its id does */
} EventCaption;

typedef struct
{
    Point at;          /* of a line or polygon, its best point */
    Shape outline;     /* empty for a point */
    const char *label; /* NULL to name it by its ordinal */
    int ordinal;
    int rank;   /* written before the label, unless it is 0 */
    bool minor; /* a dot with no label */
} MarkedPlace;

typedef struct
{
    const Surface *surface;
    double thresholds[SHADES]; /* the least score of each shade, best first */
    bool smooth;               /* the scores between cells' centres may be interpolated */
    bool goes_on;              /* ground past the grid is searched last, not left out */
    const Point *starts;       /* the best place, then others to start from */
    int start_count;
    const Events *events;         /* may be NULL. Its own frame need not be the surface's. */
    const EventCaption *captions; /* by ordinal, less one; NULL to number events by ordinal */
    const MarkedPlace *places;    /* best first */
    size_t place_count;
    const Gazetteer *basemap;
    Crs crs; /* tells where north is */
} Scene;

static inline void scene_take_zones(Scene *scene, const SearchZones *zones)
{
    for (int zone = 0; zone < SEARCH_ZONES; zone++)
        scene->thresholds[zone] = zones->thresholds[zone];
    scene->thresholds[SEARCH_ZONES] = -DBL_MAX;
}

#endif

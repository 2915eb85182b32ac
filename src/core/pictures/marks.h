/*
 * The points on a map: events, places and the best place, with their labels.
 */
#ifndef GEOPROF_MARKS_H
#define GEOPROF_MARKS_H

#include "core/pictures/scene.h"
#include "core/pictures/sheet.h"

typedef enum
{
    SYMBOL_EVENT,
    SYMBOL_PLACE,
    SYMBOL_PEAK,
    SYMBOL_SMALL_EVENT
} Symbol;

enum
{
    MAX_DRAWN_PLACES = 100
};

/* Which of a scene's points a map shows, as indexes into its sites and its places. */
typedef struct
{
    const Scene *scene;
    size_t *sites;
    size_t site_count, sites_off_map;
    size_t site_stride; /* one site in this many is drawn */
    size_t places[MAX_DRAWN_PLACES];
    size_t place_count, places_on_map;
} Marks;

/* Free `sites` with host_free. */
Marks marks_in_view(const Scene *scene, const View *view);

/* Outlines, and the points that get no label. */
void draw_minor_marks(Markup *svg, const View *view, const Marks *marks);

/* The other points. False if there was no room for some label. */
bool draw_labelled_marks(Sheet *sheet, const Marks *marks);

void draw_symbol(Markup *svg, Symbol symbol, Point pixel);

/* An event's site in the frame of the scene's surface. */
Point scene_site(const Scene *scene, size_t site);

#endif

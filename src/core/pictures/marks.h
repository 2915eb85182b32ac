/*
 * The points on a map: events, places and the peak, with labels that overlap nothing.
 */
#ifndef GEOPROF_MARKS_H
#define GEOPROF_MARKS_H

#include "core/pictures/scene.h"
#include "core/pictures/view.h"

typedef enum
{
    SYMBOL_EVENT,
    SYMBOL_PLACE,
    SYMBOL_PEAK
} Symbol;

/* What the map could not show. */
typedef struct
{
    size_t sites_off_map, places_off_map;
    size_t site_stride; /* one site in this many is drawn */
    bool labels_missing;
} Omissions;

/* `sites` are the events' sites in the view's frame. No label is put over the `reserved` boxes. */
Omissions draw_marks(Markup *svg, const View *view, const Scene *scene, const Point *sites,
                     const Box *reserved, size_t reserved_count);

void draw_symbol(Markup *svg, Symbol symbol, Point pixel);

/* A place's label, or "ShownPlace 3" for the third element if it has none. */
void markup_place(Markup *markup, const Scene *scene, size_t index, int limit);

#endif

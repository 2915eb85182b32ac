/*
 * A scene as an SVG map with its scale bar and north. It has no script, link, id or style sheet, so
 * any number of maps can stand in one page.
 */
#ifndef GEOPROF_SVG_H
#define GEOPROF_SVG_H

#include "core/pictures/scene.h"
#include "core/pictures/view.h"

#define FONTS "Helvetica,Arial,sans-serif"

enum
{
    MAX_MAP_NOTES = 10
};

/* Sentences on what a map leaves out. */
typedef struct
{
    Words lines[MAX_MAP_NOTES];
    int count;
} MapNotes;

/*
 * A document of its own, of under 1 MB whatever the scene holds: the whole surface, a legend of
 * hit scores and a word of caution. `levels` are the highest hit scores of all but the last shade.
 */
void draw_svg(Markup *svg, const Scene *scene, const double *levels);

/*
 * For an HTML page, with no legend. Labels are laid out twice, for the classes `wide` and `narrow`,
 * so that a style sheet can keep them readable on a phone. A close-up notes nothing off its edge.
 */
MapNotes draw_page_map(Markup *page, const Scene *scene, const View *view, bool close_up);

/* A small map of only the zones, the sites and the best place. */
void draw_thumbnail(Markup *page, const Scene *scene, const View *view);

#endif

/*
 * A scene as an SVG map with its legend, scale bar and north, of under 900 kB whatever it holds.
 * It has no script, link, id or style sheet, so any number of maps can stand in one page.
 */
#ifndef GEOPROF_SVG_H
#define GEOPROF_SVG_H

#include "core/pictures/markup.h"
#include "core/pictures/scene.h"

#define FONTS "Helvetica,Arial,sans-serif"

/* A document of its own, with a word of caution. */
void draw_svg(Markup *svg, const Scene *scene);

/*
 * For an HTML page, and a surface with data: the map, and a closer look at its best ground if that
 * is small. Otherwise `close_up` stays empty. Together they are within the same limit.
 */
void draw_page_maps(Markup *map, Markup *close_up, const Scene *scene);

#endif

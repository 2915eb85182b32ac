/*
 * A scene as one SVG map with its legend, scale bar and north, of under 900 kB whatever it holds.
 * It has no script, link, id or style sheet, so any number of maps can stand in one page.
 */
#ifndef GEOPROF_SVG_H
#define GEOPROF_SVG_H

#include "core/pictures/markup.h"
#include "core/pictures/scene.h"

#define FONTS "Helvetica,Arial,sans-serif"

/* A map that stands `alone` names its XML namespace and carries its own caution. */
void draw_map(Markup *svg, const Scene *scene, bool alone);

#endif

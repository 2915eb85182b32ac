/*
 * The heat map: a surface's zones as filled outlines, the best darkest.
 */
#ifndef GEOPROF_HEAT_H
#define GEOPROF_HEAT_H

#include "core/pictures/scene.h"
#include "core/pictures/view.h"

extern const char *const shade_colours[SHADES];

/* `thresholds` and `smooth` are as in Scene. True if it had to leave out detail that would show. */
bool draw_heat(Markup *svg, const View *view, const Surface *surface,
               const double thresholds[SHADES], bool smooth);

#endif

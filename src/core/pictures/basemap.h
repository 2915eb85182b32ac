/*
 * Streets and boundaries as thin lines, within a fixed number of bytes.
 */
#ifndef GEOPROF_BASEMAP_H
#define GEOPROF_BASEMAP_H

#include "core/geometry/gazetteer.h"
#include "core/pictures/view.h"

/* True if it had to leave out the shortest lines. */
bool draw_basemap(Markup *svg, const View *view, const Gazetteer *gazetteer);

#endif

/*
 * The names of streets, districts and landmarks, in the room that a map's marks have left.
 */
#ifndef GEOPROF_MAP_NAMES_H
#define GEOPROF_MAP_NAMES_H

#include "core/geometry/gazetteer.h"
#include "core/pictures/sheet.h"

/* Long streets, and those near the pixel `centre`, are named first. */
void draw_map_names(Sheet *sheet, const Gazetteer *gazetteer, Point centre);

#endif

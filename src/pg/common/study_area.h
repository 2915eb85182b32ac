/*
 * An `area` as the statistics need it: they measure it and scatter over it, so no ground may count
 * twice, and a border between two of its parts is no edge.
 */
#ifndef GEOPROF_STUDY_AREA_H
#define GEOPROF_STUDY_AREA_H

#include "core/geometry/shape.h"

/* The same ground as valid polygons that do not overlap. NULL for NULL. */
const Shape *dissolve_area(const Shape *area);

/* The same in place, and quick if they are valid already. There may be none left. */
void mend_polygons(Shape *polygons);

#endif

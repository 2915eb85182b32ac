/*
 * Turns counts at places, such as the residents of census areas, into a density on a surface's
 * grid. Counts add where places overlap, and the result does not depend on their order.
 */
#ifndef GEOPROF_COUNTS_H
#define GEOPROF_COUNTS_H

#include "core/geometry/events.h"
#include "core/geometry/surface.h"

typedef struct
{
    size_t first, count; /* in Counts.rings: a shell and its holes */
    double density;
} CountedPolygon;

/* Start with only `grid` set. Shapes are in its frame, and unwrapped. */
typedef struct
{
    Grid grid;
    Shape rings;
    CountedPolygon *polygons;
    size_t polygon_count, polygon_capacity;
    Event *points;
    size_t point_count, point_capacity;
} Counts;

/* Whether any of a box may lie on the grid, on either side of the antimeridian. */
bool counts_reach(const Counts *counts, Box box);

/* Valid polygons with this count in each square metre. */
void counts_add_polygons(Counts *counts, const Shape *shape, double density);

/* A count that is shared among a shape's lines by length or, with none, among its points. */
void counts_add_points(Counts *counts, const Shape *shape, double count);

/* A wide surface of counts per square metre, exactly 0 where there are none. */
Surface counts_density(const Counts *counts);

#endif

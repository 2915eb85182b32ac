/*
 * Where a place lies on a surface. Places are given as the user holds them or unwrapped: either
 * side of the antimeridian is found. All of it may be called inside a task.
 */
#ifndef GEOPROF_PLACES_H
#define GEOPROF_PLACES_H

#include "core/readers/cells.h"

/*
 * NO_CELL off the grid. A point between two cells belongs to the right or lower one; the grid's
 * own edge is on the grid.
 */
size_t grid_cell_at(const Grid *grid, Point point);

typedef void (*RunVisitor)(void *context, Run run);

/*
 * Visits, perhaps more than once, the cells that an unwrapped shape's points and lines touch and
 * those whose centre is in its polygons; with `edges`, also the others that a polygon reaches into.
 */
void place_visit(const Grid *grid, const Shape *place, bool edges, RunVisitor visit, void *context);

/* The best cell with data that any part of an unwrapped shape reaches into, or NO_CELL. */
size_t place_best_cell(const Surface *surface, const Shape *place);

/* Ground metres in a straight line from a box, which may be a point, to the nearest of a shape. */
double place_distance(const Frame *frame, Box from, const Shape *place);

#endif

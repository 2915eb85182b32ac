/*
 * Traces cells into a valid multipolygon, in time linear in their runs. Shells run anticlockwise
 * and holes clockwise; only corners are vertices.
 */
#ifndef GEOPROF_OUTLINE_H
#define GEOPROF_OUTLINE_H

#include "core/readers/cells.h"

/*
 * With `wrapped`, for results: cut at the antimeridian and brought back within it, if the frame
 * wraps. Without, for pictures: in the grid's own coordinates.
 */
Shape runs_outline(const Grid *grid, const Runs *runs, bool wrapped);
Shape band_outline(const Surface *surface, Band band, bool wrapped);

/* A cell as a result: on the side of the antimeridian where its centre is, and short of the poles.
 */
Box wrapped_cell_box(const Grid *grid, int column, int row);

#endif

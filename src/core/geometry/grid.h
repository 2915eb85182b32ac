/*
 * North-up grids, and the one planner that lays a model's grid over its area.
 * Columns and rows count from 0 at the upper left, and cells are stored row by row.
 */
#ifndef GEOPROF_GRID_H
#define GEOPROF_GRID_H

#include <stdint.h>

#include "core/geometry/shape.h"

typedef struct
{
    Frame frame;
    double left, top;
    double cell_width, cell_height; /* in coordinate units; both positive */
    int columns, rows;
} Grid;

/* The user's `area`, `cell_size` and `cells`. All zero means the defaults. */
typedef struct
{
    const Shape *area; /* polygons, already unwrapped */
    double cell_size;
    int cells;
    const Box *within; /* what a model cuts its default area down to; it must overlap that */
} GridOptions;

typedef struct
{
    Grid grid;
    const uint8_t *inside; /* for each cell, whether it is in the area; NULL if all are */
} Map;

static inline size_t grid_cells(const Grid *grid)
{
    return (size_t)grid->columns * (size_t)grid->rows;
}

static inline Point grid_center(const Grid *grid, int column, int row)
{
    return (Point){grid->left + (column + 0.5) * grid->cell_width,
                   grid->top - (row + 0.5) * grid->cell_height};
}

/* A cell's side on the ground. Cells of a planned grid are square. */
static inline double grid_cell_size(const Grid *grid)
{
    return grid->cell_height * grid->frame.y_metres;
}

Box grid_extent(const Grid *grid);
Box grid_cell_box(const Grid *grid, int column, int row);

/* Square metres in each cell of a row. */
double grid_cell_area(const Grid *grid, int row);

/* Refuses a grid past the limits. */
void grid_require_size(double columns, double rows);

/*
 * The grid over `options->area`, or without one over `default_area`. Unless the options size the
 * cells, they are made no wider than half of `buffer` metres, as far as a million cells go.
 */
Grid grid_plan(const Frame *frame, const GridOptions *options, Box default_area, double buffer);

/* Marks the cells that are in `options->area`, and fails if none is. */
Map grid_map(const Grid *grid, const GridOptions *options);

/* For each cell, whether its centre is in any polygon of `shape`. Linear in cells plus edges. */
uint8_t *grid_cover(const Grid *grid, const Shape *shape);

#endif

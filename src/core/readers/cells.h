/*
 * What all readers share: cells by index, their weights, and runs of cells within a band of scores.
 * All of it may be called inside a task.
 */
#ifndef GEOPROF_CELLS_H
#define GEOPROF_CELLS_H

#include "core/geometry/surface.h"

#define NO_CELL SIZE_MAX

/* The cells with floor <= score < ceiling. */
typedef struct
{
    double floor, ceiling;
} Band;

/* Columns `first` to `end` - 1 of one row. */
typedef struct
{
    int row, first, end;
} Run;

/* In reading order. No run is empty, and none touches the next in its row. */
typedef struct
{
    Run *items;
    size_t count, capacity;
} Runs;

/*
 * Cell areas as whole numbers whose total a double holds exactly. Sums of them are the same in any
 * order, so zones, hit scores and grid rows agree to the bit.
 */
typedef struct
{
    double *rows;     /* the weight of a cell in each row; NULL on a plane, where it is 1 */
    double unit_area; /* square metres in a weight of 1 */
} CellWeights;

CellWeights cell_weights(const Grid *grid); /* free `rows` with host_free */

static inline double row_weight(const CellWeights *weights, int row)
{
    return weights->rows ? weights->rows[row] : 1;
}

static inline int cell_row(const Grid *grid, size_t cell)
{
    return (int)((uint32_t)cell / (uint32_t)grid->columns);
}

static inline int cell_column(const Grid *grid, size_t cell)
{
    return (int)((uint32_t)cell % (uint32_t)grid->columns);
}

static inline size_t cell_index(const Grid *grid, int column, int row)
{
    return (size_t)row * (size_t)grid->columns + (size_t)column;
}

static inline Point cell_center(const Grid *grid, size_t cell)
{
    return grid_center(grid, cell_column(grid, cell), cell_row(grid, cell));
}

/* NaN for NO_CELL. */
static inline double cell_score(const Surface *surface, size_t cell)
{
    return cell == NO_CELL ? (double)NAN : surface_at(surface, cell);
}

static inline Band band_from(double floor)
{
    return (Band){floor, INFINITY};
}

/* One vector pass. Free `items` with host_free. */
Runs band_runs(const Surface *surface, Band band);

/* The total weight of the cells in a band. */
double band_weight(const Surface *surface, const CellWeights *weights, Band band);

/* The best cell, the first in reading order if several tie. NO_CELL if there is no data. */
size_t surface_peak(const Surface *surface);

#endif

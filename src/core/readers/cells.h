/*
 * What all readers share: cells by index, their weights, and runs of cells within a band of scores.
 * All of it may be called inside a task.
 */
#ifndef GEOPROF_CELLS_H
#define GEOPROF_CELLS_H

#include "core/engine/cell_scans.h"
#include "core/host/sort.h"

#define NO_CELL SIZE_MAX

/* The cells with threshold <= score < ceiling. */
typedef struct
{
    double threshold, ceiling;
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

static inline Band band_from(double threshold)
{
    return (Band){threshold, INFINITY};
}

enum
{
    STRETCH_CELLS = 1 << 14
};

/* The cells from `first` on, as many as may be scanned between two ticks. It ticks. */
Stretch stretch_from(const Surface *surface, size_t first);

static inline Stretch run_stretch(const Surface *surface, Run run)
{
    return (Stretch){surface, cell_index(&surface->grid, run.first, run.row),
                     (size_t)(run.end - run.first)};
}

/* Adds a run that comes after all others, joining it to the last if they touch. */
void runs_add(Runs *runs, Run run);

size_t runs_cells(const Runs *runs);

/* The cells of the runs, best first, with keys of minus their scores. */
Keyed *runs_sorted(const Surface *surface, const Runs *runs);

static inline int sorted_row(Keyed cell)
{
    return (int)(cell.index & 0xFFFF);
}

/* Where the cell stood among the runs' cells before they were sorted. */
static inline size_t sorted_position(Keyed cell)
{
    return cell.index >> 16;
}

/* A factor that keeps sums of scores up to `high` within the range of a double. */
static inline double mass_factor(double high)
{
    return 1 / clamped(high, 1e-300, 1e300);
}

/* The sum of score * factor * weight. */
double runs_mass(const Surface *surface, const CellWeights *weights, const Runs *runs,
                 double factor);

/* One vector pass. Free `items` with host_free. */
Runs band_runs(const Surface *surface, Band band);

/* The total weight of the cells in a band. */
double band_weight(const Surface *surface, const CellWeights *weights, Band band);

/* The best cell, the first in reading order if several tie. NO_CELL if there is no data. */
size_t surface_peak(const Surface *surface);

#endif

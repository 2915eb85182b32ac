/*
 * Private to the sweep: a bundle of neighbouring grid lines, and how the runs noted on them are
 * summed and written to the surface.
 */
#ifndef GEOPROF_SWEEP_BUNDLES_H
#define GEOPROF_SWEEP_BUNDLES_H

#include "core/engine/chebyshev_nodes.h"
#include "core/engine/engine.h"
#include "core/engine/vector.h"

enum
{
    LANES = 32, /* lines in a bundle */
    BLOCK = 32, /* positions in a block, where runs are summed without subtraction */
    AHEAD = 8,  /* positions whose cells are fetched before they are written */
    BATCH = 16  /* sources whose values are worked out together */
};

/* On line k a source's run lies between positions a + a_slope * k and b + b_slope * k. */
typedef struct
{
    double line; /* the fractional line through the source */
    int a, b;
} SourceRuns;

typedef enum
{
    FAMILY_RISING,  /* column + row = k; the position is the row */
    FAMILY_FALLING, /* column - row + rows - 1 = k; the position is the row */
    FAMILY_COLUMNS,
    FAMILY_ROWS
} LineFamily;

typedef struct
{
    const Field *field;
    Surface *surface;
    LineFamily family;
    int a_slope, b_slope;
    int lines;
    SourceRuns *runs;
    Range distances;
    bool steep;                    /* sum without subtraction */
    double to_lanes[NODES][LANES]; /* on a strip, interpolation weights from nodes to lines */
} LineSweep;

typedef double Lanes[LANES];

typedef struct
{
    const LineSweep *sweep;
    int line;        /* of the first lane */
    int first, span; /* the positions at which the bundle meets the grid */
    Lanes *starts;   /* values that begin at a position; negative where they end, unless steep */
    Lanes *ends;     /* steep: values that run back from a position to the start of its block */
    Lanes *singles;  /* steep: values for one position alone */
} LineBundle;

KERNEL int clamped_int(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static inline bool is_diagonal(LineFamily family)
{
    return family == FAMILY_RISING || family == FAMILY_FALLING;
}

/* The fractional column and row; whole at the centre of a cell. */
static inline Point cell_coordinates(const Grid *grid, Point at)
{
    return (Point){(at.x - grid->left) / grid->cell_width - 0.5,
                   (grid->top - at.y) / grid->cell_height - 0.5};
}

static inline int first_at_or_after(double position, int low, int high)
{
    return (int)ceil(clamped(position, low, high));
}

/* Where a bundle's sums go. A copy, so that writing cells cannot be thought to change it. */
typedef struct
{
    float *narrow;
    double *wide;
    int length;                   /* of the row or column that the lanes lie along */
    int place, place_step;        /* of the first lane along it, and its move with each position */
    ptrdiff_t cell, step, stride; /* the first lane's cell, its move, and the next lane's offset */
    bool add;                     /* the first family sets the cells and the second adds to them */
} CellCursor;

KERNEL CellCursor cursor_of(const LineBundle *bundle)
{
    const Surface *surface = bundle->sweep->surface;
    LineFamily family = bundle->sweep->family;
    int columns = surface->grid.columns;
    int rows = surface->grid.rows;
    int lean = family == FAMILY_RISING ? -1 : family == FAMILY_FALLING ? 1 : 0;
    int column = bundle->line + lean * bundle->first - (lean > 0 ? rows - 1 : 0);

    if (family == FAMILY_ROWS)
        return (CellCursor){surface->narrow,
                            surface->wide,
                            rows,
                            bundle->line,
                            0,
                            (ptrdiff_t)bundle->line * columns,
                            1,
                            columns,
                            true};
    return (CellCursor){surface->narrow,
                        surface->wide,
                        columns,
                        column,
                        lean,
                        (ptrdiff_t)bundle->first * columns + column,
                        columns + lean,
                        1,
                        lean > 0};
}

KERNEL void store_lanes(CellCursor cursor, ptrdiff_t stride, int from, int to,
                        const double *restrict sums, bool add)
{
    float *restrict narrow = cursor.narrow;
    double *restrict wide = cursor.wide;

    if (narrow)
        for (ptrdiff_t lane = from, cell = cursor.cell + from * stride; lane < to;
             lane++, cell += stride)
            narrow[cell] = add ? narrow[cell] + (float)sums[lane] : (float)sums[lane];
    else
        for (ptrdiff_t lane = from, cell = cursor.cell + from * stride; lane < to;
             lane++, cell += stride)
            wide[cell] = add ? wide[cell] + sums[lane] : sums[lane];
}

KERNEL void store_position(CellCursor cursor, const double *sums)
{
    bool whole = cursor.stride == 1 && cursor.place >= 0 && cursor.place + LANES <= cursor.length;

    /* Constant arguments let the usual cases compile to straight vector code. */
    if (whole && cursor.add)
        store_lanes(cursor, 1, 0, LANES, sums, true);
    else if (whole)
        store_lanes(cursor, 1, 0, LANES, sums, false);
    else
        store_lanes(cursor, cursor.stride, clamped_int(-cursor.place, 0, LANES),
                    clamped_int(cursor.length - cursor.place, 0, LANES), sums, cursor.add);
}

/* Positions are a row apart, which is too far for the processor to foresee. */
KERNEL void fetch_ahead(CellCursor cursor)
{
    uintptr_t ahead =
        (uintptr_t)cursor.narrow + sizeof(float) * (uintptr_t)(cursor.cell + AHEAD * cursor.step);

    for (uintptr_t offset = 0; cursor.narrow && offset <= sizeof(float) * LANES; offset += 64)
        __builtin_prefetch((void *)(ahead + offset), 1);
}

KERNEL void add_lanes(double *restrict sums, const double *restrict values)
{
    for (int lane = 0; lane < LANES; lane++)
        sums[lane] += values[lane];
}

/* Leaves each position's sums in `starts`. */
KERNEL void sum_steep_runs(const LineBundle *bundle)
{
    for (int position = bundle->span - 2; position >= 0; position--)
        if (position % BLOCK != BLOCK - 1)
            add_lanes(bundle->ends[position], bundle->ends[position + 1]);
    for (int position = 0; position < bundle->span; position++)
    {
        if (position % BLOCK != BLOCK - 1)
            add_lanes(bundle->starts[position + 1], bundle->starts[position]);
        add_lanes(bundle->starts[position], bundle->ends[position]);
        add_lanes(bundle->starts[position], bundle->singles[position]);
    }
}

KERNEL CellCursor next_position(CellCursor cursor)
{
    cursor.cell += cursor.step;
    cursor.place += cursor.place_step;
    return cursor;
}

KERNEL bool is_whole(CellCursor cursor)
{
    return cursor.stride == 1 && cursor.place >= 0 && cursor.place + LANES <= cursor.length;
}

/* The usual case, with its running sums in registers. Returns the position that it stopped at. */
KERNEL int store_whole_positions(const LineBundle *bundle, int position, CellCursor *cursor,
                                 bool add)
{
    CellCursor at = *cursor;
    Lanes *starts = bundle->starts;
    int span = bundle->span;
    Lanes sums;

    memcpy(sums, starts[position], sizeof sums);
    for (; position < span && is_whole(at); at = next_position(at))
    {
        float *restrict cells = at.narrow + at.cell;

        fetch_ahead(at);
        position++;
        for (int lane = 0; lane < LANES; lane++)
        {
            cells[lane] = add ? cells[lane] + (float)sums[lane] : (float)sums[lane];
            sums[lane] += starts[position][lane];
        }
    }
    memcpy(starts[position], sums, sizeof sums);
    *cursor = at;
    return position;
}

KERNEL void store_bundle(const LineBundle *bundle)
{
    bool steep = bundle->sweep->steep;
    CellCursor cursor = cursor_of(bundle);

    if (steep)
        sum_steep_runs(bundle);
    for (int position = 0; position < bundle->span;)
    {
        if (!steep && cursor.narrow && is_whole(cursor))
        {
            position = cursor.add ? store_whole_positions(bundle, position, &cursor, true)
                                  : store_whole_positions(bundle, position, &cursor, false);
            continue;
        }
        fetch_ahead(cursor);
        if (!steep)
            add_lanes(bundle->starts[position + 1], bundle->starts[position]);
        store_position(cursor, bundle->starts[position++]);
        cursor = next_position(cursor);
    }
}

#endif

/*
 * Private to the sweep: a bundle of neighbouring grid lines, and how the runs noted on them are
 * summed and written to the surface.
 */
#ifndef GEOPROF_SWEEP_BUNDLES_H
#define GEOPROF_SWEEP_BUNDLES_H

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
} Stroke;

typedef enum
{
    FAMILY_RISING,  /* column + row = k; the position is the row */
    FAMILY_FALLING, /* column - row + rows - 1 = k; the position is the row */
    FAMILY_COLUMNS,
    FAMILY_ROWS
} Family;

typedef struct
{
    const Field *field;
    Surface *surface;
    Family family;
    int a_slope, b_slope;
    int lines;
    Stroke *strokes;
    Range distances;
    bool steep; /* sum without subtraction */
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
} Bundle;

KERNEL int within(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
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
} Outlet;

KERNEL Outlet outlet_of(const Bundle *bundle)
{
    const Surface *surface = bundle->sweep->surface;
    Family family = bundle->sweep->family;
    int columns = surface->grid.columns;
    int rows = surface->grid.rows;
    int lean = family == FAMILY_RISING ? -1 : family == FAMILY_FALLING ? 1 : 0;
    int column = bundle->line + lean * bundle->first - (lean > 0 ? rows - 1 : 0);

    if (family == FAMILY_ROWS)
        return (Outlet){surface->narrow,
                        surface->wide,
                        rows,
                        bundle->line,
                        0,
                        (ptrdiff_t)bundle->line * columns,
                        1,
                        columns,
                        true};
    return (Outlet){surface->narrow,
                    surface->wide,
                    columns,
                    column,
                    lean,
                    (ptrdiff_t)bundle->first * columns + column,
                    columns + lean,
                    1,
                    lean > 0};
}

KERNEL void store_lanes(Outlet outlet, ptrdiff_t stride, int from, int to,
                        const double *restrict sums, bool add)
{
    float *restrict narrow = outlet.narrow;
    double *restrict wide = outlet.wide;

    if (narrow)
        for (ptrdiff_t lane = from, cell = outlet.cell + from * stride; lane < to;
             lane++, cell += stride)
            narrow[cell] = add ? narrow[cell] + (float)sums[lane] : (float)sums[lane];
    else
        for (ptrdiff_t lane = from, cell = outlet.cell + from * stride; lane < to;
             lane++, cell += stride)
            wide[cell] = add ? wide[cell] + sums[lane] : sums[lane];
}

KERNEL void store_position(Outlet outlet, const double *sums)
{
    bool whole = outlet.stride == 1 && outlet.place >= 0 && outlet.place + LANES <= outlet.length;

    /* Constant arguments let the usual cases compile to straight vector code. */
    if (whole && outlet.add)
        store_lanes(outlet, 1, 0, LANES, sums, true);
    else if (whole)
        store_lanes(outlet, 1, 0, LANES, sums, false);
    else
        store_lanes(outlet, outlet.stride, within(-outlet.place, 0, LANES),
                    within(outlet.length - outlet.place, 0, LANES), sums, outlet.add);
}

/* Positions are a row apart, which is too far for the processor to foresee. */
KERNEL void fetch_ahead(Outlet outlet)
{
    uintptr_t ahead =
        (uintptr_t)outlet.narrow + sizeof(float) * (uintptr_t)(outlet.cell + AHEAD * outlet.step);

    for (uintptr_t offset = 0; outlet.narrow && offset <= sizeof(float) * LANES; offset += 64)
        __builtin_prefetch((void *)(ahead + offset), 1);
}

KERNEL void add_lanes(double *restrict sums, const double *restrict values)
{
    for (int lane = 0; lane < LANES; lane++)
        sums[lane] += values[lane];
}

/* Leaves each position's sums in `starts`. */
KERNEL void sum_steep_runs(const Bundle *bundle)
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

KERNEL Outlet next_position(Outlet outlet)
{
    outlet.cell += outlet.step;
    outlet.place += outlet.place_step;
    return outlet;
}

KERNEL bool is_whole(Outlet outlet)
{
    return outlet.stride == 1 && outlet.place >= 0 && outlet.place + LANES <= outlet.length;
}

/* The usual case, with its running sums in registers. Returns the position that it stopped at. */
KERNEL int store_whole_positions(const Bundle *bundle, int position, Outlet *outlet, bool add)
{
    Outlet at = *outlet;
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
    *outlet = at;
    return position;
}

KERNEL void store_bundle(const Bundle *bundle)
{
    bool steep = bundle->sweep->steep;
    Outlet outlet = outlet_of(bundle);

    if (steep)
        sum_steep_runs(bundle);
    for (int position = 0; position < bundle->span;)
    {
        if (!steep && outlet.narrow && is_whole(outlet))
        {
            position = outlet.add ? store_whole_positions(bundle, position, &outlet, true)
                                  : store_whole_positions(bundle, position, &outlet, false);
            continue;
        }
        fetch_ahead(outlet);
        if (!steep)
            add_lanes(bundle->starts[position + 1], bundle->starts[position]);
        store_position(outlet, bundle->starts[position++]);
        outlet = next_position(outlet);
    }
}

#endif

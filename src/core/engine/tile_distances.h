/*
 * Private to the tiles: the distances from one source to a small square lattice of places, and its
 * curve there in double precision.
 */
#ifndef GEOPROF_TILE_DISTANCES_H
#define GEOPROF_TILE_DISTANCES_H

#include "core/engine/fill_methods.h"
#include "core/engine/tiling.h"
#include "core/engine/vector.h"

/* Within this distance a short series turns a chord into an arc. */
#define SHORT_ARC_METRES 800e3

/* Some places along each axis. */
typedef struct
{
    const double *column_u, *column_v, *row_u, *row_v;
} TilePlaces;

/* The squared straight-line distance is row[j] + column[i] + row_factor[j] * column_factor[i]. */
typedef struct
{
    double row[LEAF_CELLS], column[LEAF_CELLS], row_factor[LEAF_CELLS], column_factor[LEAF_CELLS];
} Chords;

KERNEL double square(double x)
{
    return x * x;
}

KERNEL void chords_from(const Frame *frame, TilePlace source, TilePlaces lattice, int side,
                        Chords *restrict chords)
{
    if (frame->ground == GROUND_PLANE)
#pragma GCC unroll 1
        for (int i = 0; i < side; i++)
        {
            double across = lattice.column_u[i] - source.column.u;
            double up = lattice.row_u[i] - source.row.u;

            chords->row[i] = up * up;
            chords->column[i] = across * across;
            chords->row_factor[i] = 2 * frame->skew * up;
            chords->column_factor[i] = across;
        }
    else
#pragma GCC unroll 1
        for (int i = 0; i < side; i++)
        {
            chords->row[i] =
                square(lattice.row_u[i] - source.row.u) + square(lattice.row_v[i] - source.row.v);
            chords->column[i] = 0;
            chords->row_factor[i] = lattice.row_u[i] * source.row.u;
            chords->column_factor[i] = square(lattice.column_u[i] - source.column.u) +
                                       square(lattice.column_v[i] - source.column.v);
        }
}

KERNEL double squared_chord(const Chords *chords, int i, int j)
{
    return fabs(chords->row[j] + chords->column[i] +
                chords->row_factor[j] * chords->column_factor[i]);
}

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that `side` rows of `side` set side * side */
KERNEL void arcs_from_chords(const Frame *frame, double far, double *squares, int count)
{
    double factor = 1 / square(2 * frame->radius);

    if (far > SHORT_ARC_METRES)
        for (int i = 0; i < count; i++)
            squares[i] = square(frame_arc(frame, sqrt(squares[i])));
    else
        for (int i = 0; i < count; i++)
        {
            double h = squares[i] * factor;

            squares[i] *= 1 + h * (1.0 / 3 + h * (8.0 / 45 + h * (4.0 / 35)));
        }
}

/* Squared ground distances from the chosen sources to one place. */
KERNEL void squares_to_place(const Frame *frame, const TilePlace *sources, const int *chosen,
                             int count, TilePlace place, double *restrict squares)
{
    TilePlaces lattice = {&place.column.u, &place.column.v, &place.row.u, &place.row.v};
    Frame own = *frame; /* so that the compiler knows it for constant through the loop */
    double farthest = 0;

    for (int i = 0; i < count; i++)
    {
        Chords chords;

        chords_from(&own, sources[chosen[i]], lattice, 1, &chords);
        squares[i] = squared_chord(&chords, 0, 0);
    }
    if (frame->ground == GROUND_PLANE)
        return;
    for (int i = 0; i < count; i++)
        farthest = greater(farthest, squares[i]);
    arcs_from_chords(frame, sqrt(farthest), squares, count);
}

/* `reach` bounds the ground distances from the source. */
KERNEL void add_finely(const Field *field, const Frame *frame, int source, Range reach,
                       const Chords *chords, int side, double *restrict sums)
{
    double weight = field->sources[source].weight;
    int count = side * side;
    _Alignas(64) double values[LEAF_CELLS * LEAF_CELLS];

    for (int j = 0; j < side; j++)
#pragma GCC unroll 1
        for (int i = 0; i < side; i++)
            values[j * side + i] = squared_chord(chords, i, j);
    if (frame->ground != GROUND_PLANE)
        arcs_from_chords(frame, reach.high, values, count);
    if (field->widths)
    {
        double factor = 1 / square(field->widths[source]);

        reach.low /= field->widths[source];
        for (int i = 0; i < count; i++)
            values[i] *= factor;
    }
    curve_apply_squared(&field->curve, field->logarithms, reach.low, values, (size_t)count);
    for (int i = 0; i < count; i++)
        sums[i] += weight * values[i];
}

/* Squared ground distances, in units of `length`. */
KERNEL void quick_squares(const Frame *frame, const Chords *chords, double length, int side,
                          float *restrict squares)
{
    double unit = 1 / square(length);
    float row[LEAF_CELLS];
    float column[LEAF_CELLS];
    float row_factor[LEAF_CELLS];
    float column_factor[LEAF_CELLS];
    /* Each factor is brought near 1 by itself, so that neither leaves the range of a float. */
    double row_unit = frame->ground == GROUND_PLANE ? 1 / length : 1 / square(frame->radius);
    double column_unit = unit / row_unit;

#pragma GCC unroll 1
    for (int i = 0; i < side; i++)
    {
        row[i] = (float)(chords->row[i] * unit);
        column[i] = (float)(chords->column[i] * unit);
        row_factor[i] = (float)(chords->row_factor[i] * row_unit);
        column_factor[i] = (float)(chords->column_factor[i] * column_unit);
    }
    for (int j = 0; j < side; j++)
#pragma GCC unroll 1
        for (int i = 0; i < side; i++)
            squares[j * side + i] = fabsf(row[j] + column[i] + row_factor[j] * column_factor[i]);
    if (frame->ground != GROUND_PLANE)
    {
        float factor = (float)square(length / (2 * frame->radius));

        for (int i = 0; i < side * side; i++)
            squares[i] *= 1 + squares[i] * factor * (1.0F / 3 + squares[i] * factor * (8.0F / 45));
    }
}
/* NOLINTEND(clang-analyzer-core.*) */

#endif

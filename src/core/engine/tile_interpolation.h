/*
 * Private to the tiles: from the sums at a tile's nodes to those of a quarter, or of a leaf's
 * cells.
 */
#ifndef GEOPROF_TILE_INTERPOLATION_H
#define GEOPROF_TILE_INTERPOLATION_H

#include "core/engine/tiling.h"
#include "core/engine/vector.h"

/* One row of a matrix product. The left factor's entries are `stride` apart. */
KERNEL void multiply_row(const double *restrict left, int stride, const double *restrict right,
                         int side, double *restrict product)
{
#pragma GCC unroll 1
    for (int i = 0; i < side; i++)
    {
        double sum = 0;

        for (int node = 0; node < NODES; node++)
            sum += left[node * stride] * right[node * side + i];
        product[i] = sum;
    }
}

KERNEL void interpolate_quarter(const Tiling *tiling, const double *restrict from, int quarter,
                                double *restrict to)
{
    const double *across = (const double *)tiling->to_half[quarter % 2];
    const double *down = (const double *)tiling->to_half[quarter / 2];
    _Alignas(64) double rows[NODES * NODES];

    for (int m = 0; m < NODES; m++)
        multiply_row(from + m * NODES, 1, across, NODES, rows + m * NODES);
    for (int j = 0; j < NODES; j++)
        multiply_row(down + j, NODES, rows, NODES, to + j * NODES);
}

KERNEL void interpolate_cells(const Tiling *tiling, const double *restrict from, bool add,
                              double *restrict to)
{
    _Alignas(64) double folded[NODES * NODES];
    _Alignas(64) double rows[NODES * LEAF_CELLS];

    FOLD_NODE_ROWS(from, folded);
    for (int m = 0; m < NODES; m++)
        multiply_row(folded + m * NODES, 1, (const double *)tiling->to_cells, LEAF_CELLS,
                     rows + m * LEAF_CELLS);
    UNFOLD_ROWS(double, tiling->to_folded_rows, rows, LEAF_CELLS, LEAF_CELLS, add, to);
}

#endif

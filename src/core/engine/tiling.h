/*
 * Private to the engine: a grid cut into square tiles at several levels, with every place at which
 * a curve is ever worked out. Squared distance separates into a column's part and a row's part, on
 * a plane and over the earth alike, so places are kept one axis at a time.
 */
#ifndef GEOPROF_TILING_H
#define GEOPROF_TILING_H

#include "core/engine/chebyshev_nodes.h"
#include "core/engine/engine.h"

enum
{
    LEAF_CELLS = 16, /* along the side of a tile at level 0; each level doubles it */
    LEAST_TOP_LEVEL = 2,
    MAX_LEVELS = 12
};

/* On a plane, `u` is metres. Over the earth, (u, v) is on the equator's or a meridian's circle. */
typedef struct
{
    double u, v;
} AxisPlace;

typedef struct
{
    double u[NODES], v[NODES];
    AxisPlace middle;
    double half_side; /* rows only: at least half a tile's longer side, on the ground */
} TileAxis;

typedef struct
{
    double *u, *v; /* of the cells, padded to whole tiles of LEAST_TOP_LEVEL */
    TileAxis *tiles[MAX_LEVELS];
    int tile_counts[MAX_LEVELS];
} TilingAxis;

typedef struct
{
    AxisPlace column, row;
} TilePlace;

typedef struct
{
    int top_level;
    TilingAxis columns, rows;
    TilePlace *sources;
    /* Interpolation weights, by node: to the nodes of each half of a tile, and to a leaf's cells.
     */
    double to_half[2][NODES][NODES];
    double to_cells[NODES][LEAF_CELLS];
    double to_folded_rows[LEAF_CELLS / 2][NODES];
} Tiling;

void tiling_build(Tiling *tiling, const Field *field, const Grid *grid);
void tiling_free(Tiling *tiling);

#endif

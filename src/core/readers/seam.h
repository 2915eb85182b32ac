/*
 * Private to the outlines: where a grid's lines lie once it is brought back onto the earth. A grid
 * across the antimeridian is cut there, and its far part is laid out first, from -180 degrees.
 */
#ifndef GEOPROF_SEAM_H
#define GEOPROF_SEAM_H

#include "core/readers/cells.h"

typedef struct
{
    double *edges; /* rising: the x of each line between the columns as they are laid out */
    bool cut;
    int far_first, far_end; /* these columns come first */
    int near_end;           /* and the columns before this one follow, */
    int near_offset;        /* from here */
} Columns;

Columns grid_columns(const Grid *grid, bool wrapped);

/* The runs in the columns of a cut grid. A cell that the cut goes through is on both sides. */
Runs runs_across_seam(const Columns *columns, const Runs *runs);

/* The y of the line above a row. Whole cells may overshoot a pole; their outlines stop at it. */
static inline double row_edge(const Grid *grid, int row)
{
    double y = grid->top - row * grid->cell_height;
    double pole = grid->frame.turn / 4;

    return grid->frame.ground == GROUND_LONLAT ? clamped(y, -pole, pole) : y;
}

#endif

/*
 * Private to the tiles: sources whose curve has kinks in a tile, without visiting every cell.
 *
 * On either side of a kink the curve is a smooth formula, which can be carried on across the whole
 * tile. The kink is a circle, so along each row of cells the formula changes at two columns at
 * most. There the difference of the two formulas is noted, as its values at the row's 8 nodes. A
 * running sum along the row then holds, at each cell, the node values of just the formulas that
 * apply to that cell, and one interpolation serves all the sources. The kink itself is never
 * interpolated.
 */
#ifndef GEOPROF_KINK_RUNS_H
#define GEOPROF_KINK_RUNS_H

#include "core/engine/quick_curve.h"
#include "core/engine/roughness.h"

enum
{
    KINK_TOP_LEVEL =
        LEAST_TOP_LEVEL, /* the notes of a larger tile would not stay in the processor's cache */
    KINK_SIDE = LEAF_CELLS << KINK_TOP_LEVEL,
    KINK_LEAST_SOURCES = 96 /* fewer do not repay the running sums */
};

/* Interpolation weights from a tile's nodes to its cells, at levels 1 to KINK_TOP_LEVEL. */
typedef struct
{
    double fine[KINK_TOP_LEVEL][KINK_SIDE][NODES];
    float folded[KINK_TOP_LEVEL][KINK_SIDE][NODES];
} KinkWeights;

typedef struct
{
    const Field *field;
    const Grid *grid;
    const Tiling *tiling;
    const QuickCurve *curve;
    const KinkWeights *weights;
    double *notes;      /* room for KINK_NOTES, aligned to a cache line */
    double *first_sums; /* at the tile's nodes, of the formulas that every row starts with */
    int level, column, row;
    bool begun;
} KinkRuns;

#define KINK_NOTES ((size_t)KINK_SIDE * (KINK_SIDE + 1) * NODES)

KinkWeights *kink_weights_new(void);

/* Whether the term has a kink in the tile, and is smooth but for that. `half_side` is in units. */
KERNEL bool has_only_kinks(const QuickCurve *curve, const QuickTerm *term, double half_side)
{
    double near = term->reach.low;
    double far = term->reach.high;

    if (curve->spans)
        return !term->has_cliff && half_side * (STRAIGHT_CONE + term->steepness / 16) < near;
    if (!(near < 1 && far > 1))
        return false;
    if (curve->kind == CURVE_TRUNCATED_EXPONENTIAL)
        return half_side * (CONE / near - (double)curve->outer * M_LN2) < 1;
    return curve->kind == CURVE_ROSSMO &&
           half_side * greater(CONE, 1.4 - (double)curve->outer) < near &&
           half_side * greater(CONE, 1.4 - (double)curve->inner) < 2 - far;
}

/* Whether the rows of the tile meet the source's circles where the notes would put them. */
bool kink_runs_can_place(const KinkRuns *runs, int source);

void kink_runs_note(KinkRuns *runs, int source, const QuickTerm *term);

/* Adds what was noted to the tile's cells, whose rows are KINK_SIDE apart. */
void kink_runs_sum(const KinkRuns *runs, double *cells);

#endif

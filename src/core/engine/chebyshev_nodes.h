/*
 * Private to the engine: the places at which it works out a smooth sum, to interpolate the rest.
 */
#ifndef GEOPROF_CHEBYSHEV_NODES_H
#define GEOPROF_CHEBYSHEV_NODES_H

enum
{
    NODES = 8
};

/* The zeros of the eighth Chebyshev polynomial, along a side that runs from -1 to 1. */
extern const double node_places[NODES];

/* Lagrange's polynomial that is 1 at one node and 0 at the others. */
double node_weight(int node, double at);

/* For each half of a side, the weights from the side's nodes to the half's own. */
void weigh_halves(double to_half[2][NODES][NODES]);

/*
 * The nodes are symmetric, so two rows that mirror each other can share half of their work. Folding
 * turns each mirrored pair of rows of nodes into their sum and their difference.
 */
void weigh_folded(double at, double weights[NODES]);

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one; these serve both floats and doubles */
#define FOLD_NODE_ROWS(nodes, folded)                                                              \
    for (int top = 0, bottom = (NODES - 1) * NODES; top < bottom; top += NODES, bottom -= NODES)   \
        _Pragma("GCC unroll 1") for (int i = 0; i < NODES; i++)                                    \
        {                                                                                          \
            (folded)[top + i] = (nodes)[top + i] + (nodes)[bottom + i];                            \
            (folded)[bottom + i] = (nodes)[top + i] - (nodes)[bottom + i];                         \
        }

/* Sets, or adds to, `count` rows of `width` results. `weights` has those of the upper half's rows.
 */
#define UNFOLD_ROWS(type, weights, folded, count, width, add, results)                             \
    for (int j = 0; j < (count) / 2; j++)                                                          \
    {                                                                                              \
        type *restrict upper = (results) + j * (width);                                            \
        type *restrict lower = (results) + ((count)-1 - j) * (width);                              \
                                                                                                   \
        _Pragma("GCC unroll 1") for (int i = 0; i < (width); i++)                                  \
        {                                                                                          \
            type even = (weights)[j][0] * (folded)[i];                                             \
            type odd = (weights)[j][NODES / 2] * (folded)[NODES / 2 * (width) + i];                \
                                                                                                   \
            for (int m = 1, n = NODES / 2 + 1; n < NODES; m++, n++)                                \
            {                                                                                      \
                even += (weights)[j][m] * (folded)[m * (width) + i];                               \
                odd += (weights)[j][n] * (folded)[n * (width) + i];                                \
            }                                                                                      \
            upper[i] = (add) ? upper[i] + (even + odd) : even + odd;                               \
            lower[i] = (add) ? lower[i] + (even - odd) : even - odd;                               \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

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

#endif

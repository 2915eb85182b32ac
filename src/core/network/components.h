/*
 * Finds the streets that a place may be put on: those that can be both reached and left.
 *
 * A one-way dead end, or a car park whose exit was clipped off, would cut an event or a home off
 * from all other places. So each piece of the network is split into its strongly connected
 * components, and places go only on the large ones. A direction at a prohibitive cost counts as
 * closed here. Journeys may still use every street, at its own cost.
 */
#ifndef GEOPROF_NETWORK_COMPONENTS_H
#define GEOPROF_NETWORK_COMPONENTS_H

#include "core/network/edges.h"

enum
{
    DEAD_END = -1
};

/* Whether streets that stand apart from the `largest` part are more than a car park or a campus. */
static inline bool is_district(double metres, double largest)
{
    return metres >= lesser(10e3, largest / 10);
}

typedef struct
{
    int *of_edges;         /* a number that the edges of one large component share, or DEAD_END */
    double dead_end_share; /* of the length */
    double acyclic_share;  /* in pieces with no large component, which are taken whole */
} StreetComponents;

/* `pieces` has each junction's piece. `median_rate` is the usual cost of a metre. */
StreetComponents strong_components(const Edges *cut, const uint8_t *pieces, double median_rate);

#endif

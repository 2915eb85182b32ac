/*
 * The first step from streets to a network: lines are cut into edges between junctions, and doubled
 * edges become one. Apart from its numbering, the result does not depend on the order of the rows.
 */
#ifndef GEOPROF_NETWORK_EDGES_H
#define GEOPROF_NETWORK_EDGES_H

#include "core/network/streets.h"

typedef struct
{
    int ends[2];     /* junctions */
    double costs[2]; /* of going to the other end from each; INFINITY if closed */
    double length;
    double rate;  /* the cost of a metre, in the cheaper direction */
    uint64_t tag; /* settles ties between edges that lie on one another */
} Edge;

/* A straight part of an edge, in the flattened frame. It has some length. */
typedef struct
{
    Point ends[2];
    double along[2]; /* where its ends are on the edge, from 0 to 1 */
    int edge;
} Segment;

typedef struct
{
    Edge *edges;
    Segment *segments;
    int edge_count, segment_count, junction_count;
} Edges;

static inline bool comes_before(Point a, Point b)
{
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

/* Keeps the edges whose number is not -1, which must count up from 0, and their segments. */
void edges_keep(Edges *cut, const int *numbers);

/* Frees the streets. */
Edges streets_cut(Streets *streets);

#endif

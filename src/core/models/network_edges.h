/*
 * The first step from streets to a network: lines are cut into edges between junctions, and doubled
 * edges become one. Apart from its numbering, the result does not depend on the order of the rows.
 */
#ifndef GEOPROF_NETWORK_EDGES_H
#define GEOPROF_NETWORK_EDGES_H

#include <stdint.h>

#include "core/geometry/shape.h"

enum
{
    MAX_STREET_VERTICES = 20000000
};

/* A row of the user's query, with pgRouting's meaning. */
typedef struct
{
    int64_t junctions[2]; /* source and target */
    double costs[2];      /* cost and reverse_cost; a negative one closes that direction */
    size_t first, last;   /* in Streets.lines.points; set by streets_add */
} Street;

/* Set the first three members and leave the rest zero. */
typedef struct
{
    Frame frame;
    bool numbered; /* rows name their junctions; otherwise lines join at shared vertices */
    bool costed;   /* rows have costs; otherwise a street costs its length, both ways */
    Shape lines;
    Street *rows;
    size_t count, capacity;
} Streets;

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

/* Adds a row whose coordinates are known to be possible. Points and closed streets are left out. */
void streets_add(Streets *streets, const Shape *shape, Street street);

/* Frees the streets. */
Edges streets_cut(Streets *streets);

#endif

/*
 * A street network, ready to search: its fragments are gone, and places can be put on it.
 */
#ifndef GEOPROF_NETWORK_GRAPH_H
#define GEOPROF_NETWORK_GRAPH_H

#include "core/geometry/events.h"
#include "core/geometry/grid.h"
#include "core/network/snap.h"

enum
{
    MAX_PIECES = 101 /* each holds at least 1% of the length */
};

typedef enum
{
    OUTWARD, /* travel starts where the search does */
    INWARD   /* travel ends there */
} Direction;

typedef struct
{
    int to;
    double costs[2]; /* by Direction */
} Arc;

typedef struct
{
    Frame frame;
    bool costed; /* otherwise distances are lengths */
    Edges cut;
    SegmentTree tree;
    int *first_arcs; /* of each junction, and one past the last */
    Arc *arcs;
    uint8_t *pieces;    /* of each junction */
    double median_rate; /* half of the length costs no more a metre than this */
} Network;

/* Frees the streets. Fails if they hold no length, or are mostly fragments. */
Network network_build(Streets *streets);

static inline int spot_piece(const Network *network, Spot spot)
{
    return network->pieces[network->cut.edges[spot.edge].ends[0]];
}

/* A spot for each site. Fails if one is far outside the network; `name` is their argument. */
Spot *spots_of_sites(const Network *network, const Events *events, const char *name);

/* A spot for each cell of these rows that is in the map's area, in order. */
Spot *spots_of_cells(const Network *network, const Map *map, int first_row, int rows,
                     size_t *count);

#endif

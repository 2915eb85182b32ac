/*
 * A street network, ready to search: its fragments are gone, and places can be put on it.
 */
#ifndef GEOPROF_NETWORK_GRAPH_H
#define GEOPROF_NETWORK_GRAPH_H

#include "core/network/components.h"
#include "core/network/snap.h"

/* A network gets a warning if more than this share of its length is of little use. */
#define WORRYING_SHARE 0.25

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
    uint8_t *pieces;             /* of each junction; at most 100, as each holds 1% of the length */
    double median_rate;          /* half of the length costs no more a metre than this */
    double median_cost;          /* of an edge */
    StreetComponents components; /* all zero without costs, when every street is two-way */
    double fragment_share;       /* of the length, left out */
    int fragment_count;
} Network;

/* Frees the streets. Fails if they hold no length, or are mostly fragments. */
Network network_build(Streets *streets);

/* Warns of a network that is largely unusable. */
void network_remark(const Network *network);

/* A box around the streets that places are put on, unwrapped into `frame`. */
Box network_extent(const Network *network, const Frame *frame);

static inline int spot_piece(const Network *network, Spot spot)
{
    return network->pieces[network->cut.edges[spot.edge].ends[0]];
}

/* Spots that share this number can reach each other. */
static inline int spot_component(const Network *network, Spot spot)
{
    return network->costed ? network->components.of_edges[spot.edge] : spot_piece(network, spot);
}

#endif

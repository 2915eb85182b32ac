/*
 * Finds the nearest street to a place, in a packed Hilbert R-tree (Kamel and Faloutsos 1993).
 * Ties are settled by the streets themselves, never by their order.
 */
#ifndef GEOPROF_NETWORK_SNAP_H
#define GEOPROF_NETWORK_SNAP_H

#include "core/network/edges.h"

enum
{
    MAX_TREE_LEVELS = 16
};

/* Where a place meets the network. */
typedef struct
{
    int edge;
    int segment;
    double along; /* from 0 to 1 */
    double gap;   /* metres from the place to the street */
} Spot;

typedef struct
{
    Box *boxes[MAX_TREE_LEVELS]; /* level 0 bounds runs of segments; the top level is one box */
    int counts[MAX_TREE_LEVELS];
    int top;
} SegmentTree;

/* Reorders the segments, of which there must be some, so that neighbours stand together. */
SegmentTree segment_tree(Edges *cut);

/* `place` is flattened. `guess` is any segment; a near one saves time. */
Spot nearest_spot(const SegmentTree *tree, const Edges *cut, Point place, int guess);

/*
 * The same spots for a few dozen places, several times as fast if they lie close together, and each
 * quarter of the array closer still.
 */
void nearest_spots(const SegmentTree *tree, const Edges *cut, const Point *places, int count,
                   int guess, Spot *spots);

#endif

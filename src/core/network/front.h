/*
 * A shortest-path search with no heap, and almost no branch to mispredict.
 *
 * The front lists the junctions whose cost has fallen since their arcs were last followed. Each
 * round follows the arcs of all that are within about one edge of the cheapest. A junction may thus
 * be taken before its cost is final, and is then taken again. No cost at or under the front's least
 * can fall any more, so the result is that of Dijkstra's search, bit for bit.
 */
#ifndef GEOPROF_NETWORK_FRONT_H
#define GEOPROF_NETWORK_FRONT_H

#include "core/network/graph.h"

/* The junctions whose costs are needed. Those outside the source's piece stay infinite. */
typedef struct
{
    const int *junctions;
    int count;
    int piece;
} Wanted;

/*
 * `costs` has one for each junction: infinite, but for the two `starts`. False if it gave up, as it
 * does on costs so uneven that a heap is quicker. Call it inside a task.
 */
bool spread_front(const Network *network, Direction direction, const int starts[2], Wanted wanted,
                  double *costs);

#endif

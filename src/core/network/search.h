/*
 * Shortest journeys between spots: one search from each source, on several threads,
 * shared by all targets. A journey goes straight to the street, along the network, and straight
 * again. Memory does not grow with sources times targets.
 *
 * A search spreads a front (front.h), and where that gives up, uses a heap (Dijkstra 1959).
 */
#ifndef GEOPROF_NETWORK_SEARCH_H
#define GEOPROF_NETWORK_SEARCH_H

#include "core/network/graph.h"

enum
{
    ROUTE_BLOCK = 1024
};

/*
 * Takes one source's distances to up to ROUTE_BLOCK targets from `first` on.
 * INFINITY means no way. It runs inside a task, and sees each target's sources in their order.
 */
typedef void (*RouteVisit)(void *context, int source, size_t first, size_t count,
                           const double *distances);

typedef struct
{
    const Spot *sources, *targets;
    int source_count;
    size_t target_count;
    Direction direction;
    RouteVisit visit;
    void *context;
} Routes;

void routes_visit(const Network *network, const Routes *routes);

/* The distance from each spot to its nearest other. INFINITY if it can reach none. */
double *nearest_routes(const Network *network, const Spot *spots, int count);

/* Refuses so many searches, for so many targets each, if they are past the limit. */
void require_search_work(const Network *network, int searches, double targets);

#endif

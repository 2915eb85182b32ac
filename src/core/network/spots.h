/*
 * Puts a series' sites and a map's cells on a network.
 */
#ifndef GEOPROF_NETWORK_SPOTS_H
#define GEOPROF_NETWORK_SPOTS_H

#include "core/geometry/events.h"
#include "core/geometry/grid.h"
#include "core/network/graph.h"

Spot *spots_of_sites(const Network *network, const Events *events);

/* Fails if a site within `judged` is far outside the network. `name` is their argument. */
void require_near_streets(const Network *network, const Events *events, const Spot *spots,
                          Box judged, const char *name);

/* A spot for each cell of these rows that is in the map's area, in order. */
Spot *spots_of_cells(const Network *network, const Map *map, int first_row, int rows,
                     size_t *count);

#endif

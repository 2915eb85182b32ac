/*
 * Puts a series' sites and a map's cells on a network.
 */
#ifndef GEOPROF_NETWORK_SPOTS_H
#define GEOPROF_NETWORK_SPOTS_H

#include "core/geometry/events.h"
#include "core/geometry/grid.h"
#include "core/network/graph.h"

/* A spot for each site. Fails if one is far outside the network; `name` is their argument. */
Spot *spots_of_sites(const Network *network, const Events *events, const char *name);

/* A spot for each cell of these rows that is in the map's area, in order. */
Spot *spots_of_cells(const Network *network, const Map *map, int first_row, int rows,
                     size_t *count);

#endif

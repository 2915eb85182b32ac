/*
 * The profile with distance along streets, and those distances themselves. They are in the unit of
 * the streets' costs, as are b and a decay's lengths. Neither may be called inside a task.
 */
#ifndef GEOPROF_NETWORK_H
#define GEOPROF_NETWORK_H

#include "core/network/graph.h"
#include "core/models/profile.h"

/* False if b cannot be derived. Ignores `options->metric`. The events share the network's frame. */
bool network_surface(const Network *network, const Events *events, const ProfileOptions *options,
                     const GridOptions *grid_options, Scale scale, Surface *surface);

/* A row for each site of `origins`, a column for each of `destinations`. INFINITY means no way. */
double *network_distances(const Network *network, const Events *origins,
                          const Events *destinations);

#endif

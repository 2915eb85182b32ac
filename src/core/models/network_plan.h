/*
 * The curve and the map of a profile along streets. They are planned as any profile's are, except
 * that b is derived from journeys, and the default map keeps to the network.
 */
#ifndef GEOPROF_NETWORK_PLAN_H
#define GEOPROF_NETWORK_PLAN_H

#include "core/models/profile.h"
#include "core/network/graph.h"

/* Sets the plan's map, and its curve in the unit of the costs. False if b cannot be derived. */
bool network_plan(const Network *network, const Events *events, const ProfileOptions *options,
                  const GridOptions *grid_options, ProfilePlan *plan);

#endif

/*
 * Learns from an unlabelled pool how many of its crimes are linked, and roughly how far apart.
 */
#ifndef GEOPROF_NEAR_REPEATS_H
#define GEOPROF_NEAR_REPEATS_H

#include "core/linkage/learning.h"

/*
 * Sets `links`, and may widen the default falloffs. `pairs` are neighbours on the ground, and those
 * with the same first incident stand together.
 */
void learn_from_near_repeats(const Pool *pool, const Keyed *by_time, const IncidentPair *pairs,
                             int count, LinkModel *model);

#endif

/*
 * Near-duplicates: one address geocoded twice, or written at two precisions.
 */
#ifndef GEOPROF_NEAR_DUPLICATES_H
#define GEOPROF_NEAR_DUPLICATES_H

#include "core/geometry/events.h"

/* Makes one site of each group of near-duplicates, and keeps the old sites as `points`. */
void merge_near_duplicates(Events *events);

#endif

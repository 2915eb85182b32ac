/*
 * Copies: events with one id, place and time, as a join or a report of several offences gives.
 */
#ifndef GEOPROF_COPIES_H
#define GEOPROF_COPIES_H

#include "core/geometry/events.h"

/*
 * For each event, the index of the one that stands for it and its copies. NULL if there are no
 * copies. That is the one with the lowest of `ranks`, by ordinal less one, or without them the
 * first.
 */
int *find_originals(const Events *events, const double *ranks);

/* Takes the copies out of `items`. The sites stay as they were. */
void drop_copies(Events *events, const int *originals);

/* For a study that counts them: raises a warning that names a copy, if there is one. */
void warn_of_copies(const Events *events);

#endif

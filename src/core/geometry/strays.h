/*
 * Strays: sites so far from their series that their coordinates must be wrong.
 */
#ifndef GEOPROF_STRAYS_H
#define GEOPROF_STRAYS_H

#include "core/geometry/events.h"

/* A mistake in writing a coordinate down. */
typedef enum
{
    SLIP_NONE,
    SLIP_SWAPPED,
    SLIP_SIGN,
    SLIP_ZERO
} Slip;

#define STRAY_METRES 100e3

/* The slip that, undone, would put `at` among the sites in `usual`, whose spread is given. */
Slip find_slip(const Frame *frame, Box usual, double spread, Point at);

/* Whether a place that is no event lies far from the events, and would not but for a slip. */
bool place_has_slip(const Events *events, Point at);

/* The events' frame must be centred on their median centre, and `spread` measured from there. */
void mark_strays(Events *events, double spread);

#endif

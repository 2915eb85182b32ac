/*
 * Tells usable events from impossible coordinates, failed geocodes and strays. It never fails on
 * bad data, so the event reader, geoprof_clean and geoprof_check all judge by the same rules.
 */
#ifndef GEOPROF_SCREENING_H
#define GEOPROF_SCREENING_H

#include "core/geometry/events.h"

typedef enum
{
    FLAW_NONE,
    FLAW_BAD_COORDINATE,
    FLAW_FAILED_GEOCODE,
    FLAW_STRAY
} Flaw;

/*
 * Returns each item's Flaw. `kept` gets copies of the items with no flaw, and of the strays;
 * its count may be 0, and its frame ignores the strays. Items of weight 0 are passed over.
 * A far site is no flaw: `kept` tells which those are.
 */
unsigned char *screen_events(const Crs *crs, const Event *items, int count, Events *kept);

/* Whether an unwrapped point is at (0, 0), where geocoders put what they cannot find. */
bool is_origin(const Frame *frame, Point point);

/* Whether (0, 0) is so far from every site that another place there must be a failed geocode. */
bool origin_is_far(const Events *events);

#endif

/*
 * Sites that lie apart from their series. They stay among the events, but set no scale or area.
 */
#ifndef GEOPROF_FAR_SITES_H
#define GEOPROF_FAR_SITES_H

#include "core/geometry/events.h"

/* Gives a usual site another standing. Call events_settle_usual after the last. */
void set_site_apart(Events *events, int site, Standing standing);

/* Brings `usual_extent`, `stray` and the list of usual sites up to date. */
void events_settle_usual(Events *events);

/*
 * For each of `count` outlying sites, how many of them lie within a quarter of its distance from
 * `center`, itself included. Enough of them make a second focus.
 */
int *count_company(const Events *events, const int *outlying, int count, Point center);

enum
{
    FOCUS_SITES = 3
};

/* Finds the usual sites that are in another town, and settles the rest. */
void mark_far_sites(Events *events);

#endif

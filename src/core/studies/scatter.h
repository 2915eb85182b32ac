/*
 * The null hypothesis: the sites of a series, each with its weight, put down at random and
 * uniformly on the ground. Far sites stay where they are: scattering over a box that reached them
 * would make any series look clustered.
 */
#ifndef GEOPROF_SCATTER_H
#define GEOPROF_SCATTER_H

#include "core/geometry/region.h"

enum
{
    SCATTER_BELTS = 64
};

typedef struct
{
    const Events *events;
    Region region; /* no pieces if scatters are stretched to the events' bounding box instead */
    double below[SCATTER_BELTS + 1]; /* the share of that box's ground under each belt of it */
} Scatter;

/* `area` is NULL, or valid polygons that do not overlap. */
Scatter scatter_plan(const Events *events, const Shape *area);

/* One event for each site. May be called inside a task. */
Events scatter_draw(const Scatter *scatter, Random *random);

/* Marks the series' far sites as far in a scatter of it, so that they set no scale there either. */
void scatter_keep_apart(const Events *events, Events *scattered);

#endif

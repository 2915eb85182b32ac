/*
 * The weighted mean of a series and its spread around that, both on the ground.
 */
#ifndef GEOPROF_MOMENTS_H
#define GEOPROF_MOMENTS_H

#include "core/geometry/events.h"

/* Standard deviations along the principal axes, in metres. */
typedef struct
{
    double major, minor;
    double azimuth; /* of the major axis: radians clockwise from up, from 0 to under pi */
} Spread;

/* The point of least total squared distance to the events. May be called inside a task. */
Point mean_center(const Events *events);

Spread spread_around(const Events *events, Point center);

#endif

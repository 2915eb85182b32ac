/*
 * The descriptive statistics of a series, all in straight-line metres on the ground.
 */
#ifndef GEOPROF_CENTROGRAPHY_H
#define GEOPROF_CENTROGRAPHY_H

#include "core/geometry/events.h"
#include "core/geometry/shape.h"

/* What cannot be worked out is NaN, or a shape with no parts. */
typedef struct
{
    Point mean_center;
    Point median_center; /* the median on each axis */
    Point cmd;
    double standard_distance;
    Shape ellipse;
    double semi_major, semi_minor;
    double azimuth; /* of the major axis, in degrees clockwise from up */
    Shape circle;
    double radius;
    double mnnd;
    double nn_index, nn_z;
} Centrography;

/* `area` is NULL, or valid polygons that do not overlap. */
Centrography centrography_of(const Events *events, const Shape *area);

#endif

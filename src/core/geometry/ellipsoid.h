/*
 * The WGS 84 ellipsoid. Other datums' ellipsoids differ from it by under 0.02% in any length.
 */
#ifndef GEOPROF_ELLIPSOID_H
#define GEOPROF_ELLIPSOID_H

#include "core/geometry/point.h"

#define EQUATOR_RADIUS 6378137.0
#define ECCENTRICITY_SQUARED 0.00669437999014

/* The radius of curvature from east to west. */
static inline double normal_radius(double latitude)
{
    double sine = sin(latitude);

    return EQUATOR_RADIUS / sqrt(1 - ECCENTRICITY_SQUARED * sine * sine);
}

/* Metres in a radian of longitude (x) and of latitude (y). At a pole x stays just above 0. */
static inline Point metres_a_radian(double latitude)
{
    double normal = normal_radius(latitude);
    double ratio = normal / EQUATOR_RADIUS;

    return (Point){normal * greater(cos(latitude), 1e-9),
                   normal * ratio * ratio * (1 - ECCENTRICITY_SQUARED)};
}

#endif

/*
 * The two sites that lie farthest apart, in O(n log n).
 */
#ifndef GEOPROF_DIAMETER_H
#define GEOPROF_DIAMETER_H

#include "core/geometry/events.h"

typedef struct
{
    Point from, to;
    double metres;
} Diameter;

/* Over the earth, `center` should be amid the sites. */
Diameter farthest_pair(const Events *events, Point center);

#endif

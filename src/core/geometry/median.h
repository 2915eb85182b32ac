/*
 * The centre of minimum distance: the point of least total weighted distance to the events.
 */
#ifndef GEOPROF_MEDIAN_H
#define GEOPROF_MEDIAN_H

#include "core/geometry/events.h"

/* Where many points tie, the middle of them. */
Point center_of_minimum_distance(const Events *events, Metric metric);

#endif

/*
 * An area as ground: its size, its edge, and points drawn uniformly from it. The shape must be
 * valid polygons that do not overlap; their edges are straight in the user's coordinates.
 */
#ifndef GEOPROF_REGION_H
#define GEOPROF_REGION_H

#include "core/geometry/events.h"
#include "core/geometry/random.h"
#include "core/geometry/shape.h"

/* Its parallel sides are level. */
typedef struct
{
    double bottom, top;
    double bottom_left, top_left;
    double bottom_width, top_width;
    double ceiling;   /* at least the ground area of a square unit anywhere in it */
    double cumulated; /* coordinate area times ceiling, of this one and those before */
} Trapezoid;

typedef struct
{
    Frame frame;
    Trapezoid *pieces;
    size_t count, capacity;
    double area; /* square metres */
} Region;

/* Fails if the shape covers no ground. */
Region region_of(const Shape *shape, const Frame *frame);

/* Takes the same time whatever the region's shape. May be called inside a task. */
Point region_draw(const Region *region, Random *random);

/* In metres, holes included. */
double shape_perimeter(const Shape *shape, const Frame *frame);

/* If there are any, `*first` becomes the least of their ordinals. */
int count_sites_outside(const Events *events, const Shape *area, int *first);

/* A comparison with chance in `area` means nothing for sites that are not in it. */
void warn_of_sites_outside(const Events *events, const Shape *area);

#endif

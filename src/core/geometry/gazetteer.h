/*
 * A base map with its names: streets are its lines, districts its polygons and landmarks its
 * points. It says where a point is in words that a local reader knows.
 */
#ifndef GEOPROF_GAZETTEER_H
#define GEOPROF_GAZETTEER_H

#include "core/geometry/shape.h"

typedef struct
{
    const char *name; /* NULL if it has none */
    Box extent;
} Feature;

/* All zero is an empty one. */
typedef struct
{
    Shape shape;       /* unwrapped */
    Feature *features; /* one for each part */
    size_t capacity;
} Gazetteer;

/* Names are NULL where the gazetteer has none to give. */
typedef struct
{
    const char *street; /* the nearest named one */
    double street_distance;
    const char *cross_street; /* the nearest of another name that does not run beside it */
    double cross_street_distance;
    const char *district; /* the smallest named one that holds the point */
} Whereabouts;

/* Copies the shape and borrows the name. */
void gazetteer_add(Gazetteer *gazetteer, const Shape *shape, const char *name);

/* The polygon whose outer ring is that part, with its holes. It borrows the gazetteer's memory. */
Shape gazetteer_polygon(const Gazetteer *gazetteer, size_t shell);

/* Takes a few passes over the parts. */
Whereabouts gazetteer_locate(const Gazetteer *gazetteer, const Frame *frame, Point point);

#endif

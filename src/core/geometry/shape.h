/*
 * Any geometry as plain arrays: points, lines and polygon rings, in the order given.
 */
#ifndef GEOPROF_SHAPE_H
#define GEOPROF_SHAPE_H

#include <stddef.h>

#include "core/geometry/frame.h"

typedef enum
{
    PART_POINT,
    PART_LINE,
    PART_SHELL, /* a polygon's outer ring; rings repeat their first point */
    PART_HOLE   /* belongs to the last shell before it */
} PartKind;

typedef struct
{
    PartKind kind;
    size_t first, count; /* in Shape.points; never empty */
} Part;

/* All zero is an empty shape. */
typedef struct
{
    int srid;
    Point *points;
    Part *parts;
    size_t point_count, part_count;
    size_t point_capacity, part_capacity;
} Shape;

/* Adds a part and returns its points, to be filled in before the next part is added. */
Point *shape_add(Shape *shape, PartKind kind, size_t count);

/* Empties the shape and keeps its memory. */
void shape_clear(Shape *shape);

Shape shape_of_box(int srid, Box box);
Box shape_extent(const Shape *shape);
Box points_extent(const Point *points, size_t count);

/* Positive if the ring runs anticlockwise. In square coordinate units. */
double ring_area(const Point *points, size_t count);

/* Moves each part by whole turns to the frame's side of the antimeridian. */
void shape_unwrap(Shape *shape, const Frame *frame);

#endif

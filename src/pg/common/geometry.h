/*
 * PostGIS geometries to and from the core's shapes, by way of WKB.
 */
#ifndef GEOPROF_PG_GEOMETRY_H
#define GEOPROF_PG_GEOMETRY_H

#include "postgres.h"

#include "fmgr.h"
#include "utils/array.h"

#include "core/geometry/wkb.h"

/* Walks a geometry[] or geography[] of any shape in storage order, in constant memory. */
typedef struct
{
    ArrayIterator iterator;
    bool geography;
    int count;   /* elements in the array */
    int ordinal; /* of the current element, from 1 */
    Datum datum; /* the current element; 0 for NULL */
    Shape shape; /* its parts; none for NULL or empty. Coordinates are not checked. */
} GeometryCursor;

/* Refuses an array past the limit on events. */
GeometryCursor geometry_cursor(Datum array, const char *name);
bool geometry_next(GeometryCursor *cursor);

/* Replaces the contents of `shape`. Curves become lines. Coordinates are not checked. */
void shape_from_geometry(Datum geometry, Shape *shape);
void shape_from_geography(Datum geography, Shape *shape);

/* Fails unless `srid` is the frame's. `name` is the argument, as in "place" or "element 3 of
 * places". */
void require_srid(const Frame *frame, int srid, const char *name);

void require_polygons(const Shape *shape, const char *name);

/* Fails unless a shape has the frame's SRID, and coordinates that are possible in it. */
void require_coordinates(const Shape *shape, const Frame *frame, const char *name);

/* Checks that, and unwraps the shape into the frame. */
void shape_enter_frame(Shape *shape, const Frame *frame, const char *name);

/* Goes on to the next element that is not NULL or empty, and enters it into the frame. */
bool geometry_next_place(GeometryCursor *cursor, const Frame *frame, const char *name);

/* A geometry argument, entered into the frame. False for NULL or empty. */
bool arg_shape(FunctionCallInfo fcinfo, int position, const char *name, const Frame *frame,
               Shape *shape);

/* The same for an argument that must be one point. */
bool arg_point(FunctionCallInfo fcinfo, int position, const char *name, const Frame *frame,
               Point *point);

Datum geometry_from_shape(const Shape *shape, WkbType type);

/* Wraps the point back over the antimeridian if need be. */
Datum geometry_from_point(const Frame *frame, Point point);

#endif

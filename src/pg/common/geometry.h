/*
 * PostGIS geometries to and from the core's shapes, by way of WKB.
 */
#ifndef GEOPROF_PG_GEOMETRY_H
#define GEOPROF_PG_GEOMETRY_H

#include "postgres.h"

#include "fmgr.h"

#include "core/geometry/wkb.h"

/* Replaces the contents of `shape`. Curves become lines. Coordinates are not checked. */
void shape_from_geometry(Datum geometry, Shape *shape);
void shape_from_geography(Datum geography, Shape *shape);

/* Fails unless `srid` is the frame's. `name` is the argument, as in "place" or "element 3 of
 * places". */
void require_srid(const Frame *frame, int srid, const char *name);

void require_polygons(const Shape *shape, const char *name);

/* Whether a shape has the frame's SRID, and coordinates that are possible in it. */
bool shape_fits_frame(const Shape *shape, const Frame *frame);
void require_coordinates(const Shape *shape, const Frame *frame, const char *name);

/* Checks that, and unwraps the shape into the frame. */
void shape_enter_frame(Shape *shape, const Frame *frame, const char *name);

/* A geometry argument, entered into the frame. False for NULL or empty. */
bool arg_shape(FunctionCallInfo fcinfo, const char *name, const Frame *frame, Shape *shape);

/* The same for an argument that must be one point. */
bool arg_point(FunctionCallInfo fcinfo, const char *name, const Frame *frame, Point *point);

Datum geometry_from_geography(Datum geography);
Datum geometry_from_shape(const Shape *shape, WkbType type);

/* Wraps the point back over the antimeridian if need be. */
Datum geometry_from_point(const Frame *frame, Point point);

#endif

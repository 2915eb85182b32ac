/*
 * Shapes to and from PostGIS's extended WKB, in this machine's byte order. Z and M are dropped.
 */
#ifndef GEOPROF_WKB_H
#define GEOPROF_WKB_H

#include <stdint.h>

#include "core/geometry/shape.h"

typedef enum
{
    WKB_POINT = 1,
    WKB_LINESTRING = 2,
    WKB_POLYGON = 3,
    WKB_MULTIPOINT = 4,
    WKB_MULTILINESTRING = 5,
    WKB_MULTIPOLYGON = 6
} WkbType;

/* Adds the parts to `shape` and sets its SRID. False if the geometry holds curves. */
bool wkb_read(const uint8_t *bytes, size_t size, Shape *shape);

/* Adds the straightened parts of one curve or curved polygon, which is never empty. */
typedef bool (*CurveReader)(const uint8_t *bytes, size_t size, Shape *shape);

bool wkb_read_curved(const uint8_t *bytes, size_t size, Shape *shape, CurveReader read_curve);

/* Returns the size; with NULL `bytes` it writes nothing. Only a multi type may be empty. */
size_t wkb_write(const Shape *shape, WkbType type, uint8_t *bytes);

#endif

/*
 * Reads band 1 of a raster in PostGIS's WKB, in this machine's byte order, with any pixel type.
 * Whatever the bytes are, it gives a surface that every reader can take, or a clear error.
 */
#ifndef GEOPROF_RASTER_H
#define GEOPROF_RASTER_H

#include "core/geometry/surface.h"

/* `name` is the argument, for messages. A raster with no cells becomes one cell with no data. */
Surface raster_read(const uint8_t *bytes, size_t size, const char *name, Crs (*crs_for)(int srid));

#endif

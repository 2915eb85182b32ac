/*
 * The one raster writer.
 */
#ifndef GEOPROF_RASTER_WRITER_H
#define GEOPROF_RASTER_WRITER_H

#include "postgres.h"

#include "core/geometry/surface.h"

/* One band with nodata -1, so no score may be negative. Frees the surface. */
Datum raster_from_surface(Surface *surface);

/* If a score is negative, nodata is the lowest value of the pixel type. */
Datum raster_from_signed_surface(Surface *surface);

#endif

/*
 * Reads band 1 of a raster in PostGIS's WKB, in this machine's byte order, with any pixel type.
 * Whatever the bytes are, it gives a surface that every reader can take, or a clear error.
 */
#ifndef GEOPROF_RASTER_H
#define GEOPROF_RASTER_H

#include "core/geometry/surface.h"

/* Each band follows as a byte of flags, its nodata value and its pixels. */
typedef struct __attribute__((packed))
{
    uint8_t little_endian;
    uint16_t version, bands;
    double scale_x, scale_y, left, top, skew_x, skew_y;
    int32_t srid;
    uint16_t columns, rows;
} RasterHeader;

/* In the byte that opens a band. */
enum
{
    BAND_OUTSIDE_DATABASE = 0x80,
    BAND_HAS_NODATA = 0x40,
    BAND_ALL_NODATA = 0x20,
    BAND_PIXEL_TYPE = 0x0F
};

/* Types 0 to 2 are unsigned with fewer bits, and also take a byte. */
typedef enum
{
    PIXEL_8BSI = 3,
    PIXEL_8BUI,
    PIXEL_16BSI,
    PIXEL_16BUI,
    PIXEL_32BSI,
    PIXEL_32BUI,
    PIXEL_32BF = 10,
    PIXEL_64BF
} PixelType;

/* `name` is the argument, for messages. A raster with no cells becomes one cell with no data. */
Surface raster_read(const uint8_t *bytes, size_t size, const char *name, Crs (*crs_for)(int srid));

#endif

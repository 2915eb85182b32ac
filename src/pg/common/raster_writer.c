#include "pg/common/raster_writer.h"

#include <float.h>

#include "core/engine/surface_arithmetic.h"
#include "core/readers/raster.h"
#include "pg/common/memory.h"
#include "pg/common/postgis.h"

#define NODATA (-1.0)

static PostgisFunction from_wkb = {.name = "st_rastfromwkb", .types = {"bytea"}};

static char *prepend(char *start, const void *bytes, size_t size)
{
    return memcpy(start - size, bytes, size);
}

static Datum write_raster(Surface *surface, double nodata)
{
    const Grid *grid = &surface->grid;
    RasterHeader header = {.little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                           .bands = 1,
                           .scale_x = grid->cell_width,
                           .scale_y = -grid->cell_height,
                           .left = grid->left,
                           .top = grid->top,
                           .srid = grid->frame.srid,
                           .columns = (uint16)grid->columns,
                           .rows = (uint16)grid->rows};
    uint8 band = BAND_HAS_NODATA | (surface->wide ? PIXEL_64BF : PIXEL_32BF);
    size_t pixel = surface->wide ? sizeof(double) : sizeof(float);
    char *start = surface->wide ? (char *)surface->wide : (char *)surface->narrow;
    const char *end = start + grid_cells(grid) * pixel;
    varattrib_4b length = {0};

    keep_memory_warm((size_t)(end - start));
    surface_mark_gaps(surface, nodata);
    start = prepend(start, surface->wide ? (void *)&nodata : &(float){(float)nodata}, pixel);
    start = prepend(start, &band, 1);
    start = prepend(start, &header, sizeof header);
    SET_VARSIZE(&length, VARHDRSZ + (end - start));
    start = prepend(start, &length, VARHDRSZ);

    Datum raster = POSTGIS_CALL(from_wkb, PointerGetDatum(start));

    surface_free(surface);
    return raster;
}

Datum raster_from_surface(Surface *surface)
{
    return write_raster(surface, NODATA);
}

Datum raster_from_signed_surface(Surface *surface)
{
    double lowest = surface->wide ? -DBL_MAX : (double)-FLT_MAX;

    return write_raster(surface, surface_range(surface).low < 0 ? lowest : NODATA);
}

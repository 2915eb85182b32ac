#include "pg/common/raster_writer.h"

#include "core/engine/passes.h"
#include "pg/common/postgis.h"

#define NODATA (-1.0)

enum
{
    PIXEL_32BF = 10,
    PIXEL_64BF = 11,
    BAND_HAS_NODATA = 0x40
};

/* The WKB of a raster, up to its first band's nodata value. */
typedef struct __attribute__((packed))
{
    uint8 little_endian;
    uint16 version, bands;
    double scale_x, scale_y, left, top, skew_x, skew_y;
    int32 srid;
    uint16 columns, rows;
    uint8 band_type;
} Header;

static PostgisFunction from_wkb = {.name = "st_rastfromwkb", .types = {"bytea"}};

static char *prepend(char *start, const void *bytes, size_t size)
{
    return memcpy(start - size, bytes, size);
}

Datum raster_from_surface(Surface *surface)
{
    const Grid *grid = &surface->grid;
    Header header = {.little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                     .bands = 1,
                     .scale_x = grid->cell_width,
                     .scale_y = -grid->cell_height,
                     .left = grid->left,
                     .top = grid->top,
                     .srid = grid->frame.srid,
                     .columns = (uint16)grid->columns,
                     .rows = (uint16)grid->rows,
                     .band_type = BAND_HAS_NODATA | (surface->wide ? PIXEL_64BF : PIXEL_32BF)};
    size_t pixel = surface->wide ? sizeof(double) : sizeof(float);
    char *start = surface->wide ? (char *)surface->wide : (char *)surface->narrow;
    const char *end = start + grid_cells(grid) * pixel;
    varattrib_4b length = {0};

    surface_mark_gaps(surface, NODATA);
    start = prepend(start, surface->wide ? (void *)&(double){NODATA} : &(float){NODATA}, pixel);
    start = prepend(start, &header, sizeof header);
    SET_VARSIZE(&length, VARHDRSZ + (end - start));
    start = prepend(start, &length, VARHDRSZ);

    Datum raster = POSTGIS_CALL(from_wkb, PointerGetDatum(start));

    surface_free(surface);
    return raster;
}

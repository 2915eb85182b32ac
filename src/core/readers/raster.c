#include "core/readers/raster.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/readers/cells.h"

static const size_t pixel_sizes[BAND_PIXEL_TYPE + 1] = {1, 1, 1, 1, 1, 2, 2, 4, 4, 0, 4, 8};

static void require_whole(bool whole, const char *name)
{
    if (!whole)
        host_fail(FAULT_DATA, NULL, "%s is a damaged raster, or has an unknown pixel type", name);
}

static double pixel_at(const uint8_t *bytes, PixelType type)
{
    union
    {
        int8_t i8;
        int16_t i16;
        uint16_t u16;
        int32_t i32;
        uint32_t u32;
        float f32;
        double f64;
    } pixel;

    switch (type)
    {
    case PIXEL_8BSI:
        memcpy(&pixel, bytes, 1);
        return pixel.i8;
    case PIXEL_16BSI:
    case PIXEL_16BUI:
        memcpy(&pixel, bytes, 2);
        return type == PIXEL_16BSI ? (double)pixel.i16 : (double)pixel.u16;
    case PIXEL_32BSI:
    case PIXEL_32BUI:
        memcpy(&pixel, bytes, 4);
        return type == PIXEL_32BSI ? (double)pixel.i32 : (double)pixel.u32;
    case PIXEL_32BF:
        memcpy(&pixel, bytes, 4);
        return (double)pixel.f32;
    case PIXEL_64BF:
        memcpy(&pixel, bytes, 8);
        return pixel.f64;
    default:
        return *bytes;
    }
}

/* Whether cells of this size can be told apart between two coordinates. */
static bool axis_is_sound(double from, double to, double cell)
{
    return fabs(from) <= MAX_COORDINATE && fabs(to) <= MAX_COORDINATE && cell >= MIN_DISTANCE &&
           cell >= 1e-14 * greater(fabs(from), fabs(to));
}

/* Whole cells may overshoot a pole, or a full turn, by a part of one. */
static bool on_the_earth(const Grid *grid, double turn)
{
    return grid->top - grid->cell_height < turn / 4 &&
           grid->top - (grid->rows - 1) * grid->cell_height > -turn / 4 &&
           fabs(grid->left) <= 2 * turn && (grid->columns - 2) * grid->cell_width <= turn;
}

static Grid grid_of(const RasterHeader *header, const char *name, const Crs *crs)
{
    Grid grid = {.left = header->left,
                 .top = header->top,
                 .cell_width = header->scale_x,
                 .cell_height = -header->scale_y,
                 .columns = header->columns,
                 .rows = header->rows};
    Box extent = grid_extent(&grid);

    if (header->skew_x != 0 || header->skew_y != 0 || header->scale_x < 0 || header->scale_y > 0)
        host_fail(FAULT_ARGUMENT,
                  "It needs no skew, a positive scale in x and a negative one in y. ST_Resample "
                  "can turn it.",
                  "%s is not a north-up raster", name);
    if (grid_cells(&grid) > MAX_CELLS)
        host_fail(FAULT_LIMIT, "Cut it with ST_Clip, or make it coarser with ST_Rescale.",
                  "%s has %d by %d cells, which is past the limit of 64 million", name,
                  grid.columns, grid.rows);
    if (!axis_is_sound(extent.left, extent.right, grid.cell_width) ||
        !axis_is_sound(extent.bottom, extent.top, grid.cell_height))
        host_fail(FAULT_DATA, "Check it with ST_MetaData, and mend it with ST_SetGeoReference.",
                  "%s has an impossible corner (%g, %g) or cell size (%g by %g)", name, grid.left,
                  grid.top, grid.cell_width, grid.cell_height);
    if (crs->ground == GROUND_LONLAT && !on_the_earth(&grid, crs->turn))
        host_fail(FAULT_DATA, "Its axes may be swapped, or its SRID wrong.",
                  "%s runs from (%g, %g) to (%g, %g), which is off the earth", name, extent.left,
                  extent.bottom, extent.right, extent.top);
    grid.frame = frame_over(crs, extent);
    frame_require_measured(&grid.frame, name);
    return grid;
}

static Surface blank_surface(const Grid *grid)
{
    Surface surface = surface_new(grid, false);

    for (size_t cell = 0; cell < grid_cells(grid); cell++)
    {
        surface.narrow[cell] = NAN;
        host_tick_at(cell);
    }
    return surface;
}

static Surface read_pixels(const Grid *grid, const uint8_t *pixels, PixelType type, double nodata,
                           const char *name)
{
    size_t size = pixel_sizes[type];
    Surface surface = surface_new(grid, size >= 4 && type != PIXEL_32BF);

    for (size_t first = 0; first < grid_cells(grid); first += STRETCH_CELLS)
    {
        Stretch stretch = stretch_from(&surface, first);

        if (type >= PIXEL_32BF && !scan_load(stretch, pixels + first * size, nodata))
            host_fail(FAULT_DATA, "Make those cells nodata, or give them finite values.",
                      "%s has an infinite value", name);
        for (size_t cell = first; type < PIXEL_32BF && cell < first + stretch.count; cell++)
        {
            double value = pixel_at(pixels + cell * size, type);

            surface_set(&surface, cell, value == nodata ? (double)NAN : value);
        }
    }
    return surface;
}

Surface raster_read(const uint8_t *bytes, size_t size, const char *name, Crs (*crs_for)(int srid))
{
    RasterHeader header;

    require_whole(size >= sizeof header, name);
    memcpy(&header, bytes, sizeof header);
    require_whole(header.little_endian == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) &&
                      header.version == 0,
                  name);

    Crs crs = crs_for(header.srid);

    if (header.columns == 0 || header.rows == 0)
        return blank_surface(&(Grid){frame_nominal(&crs, (Point){0, 0}), 0, 0, 1, 1, 1, 1});
    if (header.bands == 0)
        host_fail(FAULT_ARGUMENT, "Add one with ST_AddBand.", "%s is a raster with no band", name);

    Grid grid = grid_of(&header, name, &crs);

    require_whole(size > sizeof header, name);

    const uint8_t *band = bytes + sizeof header;
    PixelType type = band[0] & BAND_PIXEL_TYPE;
    size_t pixel_size = pixel_sizes[type];
    bool has_nodata = band[0] & BAND_HAS_NODATA;

    if (band[0] & BAND_OUTSIDE_DATABASE)
        host_fail(FAULT_ARGUMENT, "Load it without raster2pgsql's -R.",
                  "the pixels of %s are outside the database", name);
    require_whole(pixel_size > 0 && size - sizeof header > (grid_cells(&grid) + 1) * pixel_size,
                  name);
    if (has_nodata && band[0] & BAND_ALL_NODATA)
        return blank_surface(&grid);
    return read_pixels(&grid, band + 1 + pixel_size, type,
                       has_nodata ? pixel_at(band + 1, type) : (double)NAN, name);
}

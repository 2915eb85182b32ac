/*
 * The raster parser, and every reader on whatever it lets through.
 */
#include "harness.h"

#include "core/readers/masks.h"
#include "core/readers/outline.h"
#include "core/readers/peaks.h"
#include "core/readers/prior.h"
#include "core/readers/raster.h"
#include "core/readers/ranked_places.h"
#include "core/readers/zones.h"

enum
{
    COLUMNS = 5,
    ROWS = 3,
    VALUES = 1 + COLUMNS * ROWS
};

typedef struct
{
    uint8_t bytes[sizeof(RasterHeader) + 1 + VALUES * sizeof(double)];
    size_t size;
    bool parsed;
} Wkb;

static Crs crs_for(int srid)
{
    return srid == 4326 ? lonlat_crs() : crs_plain();
}

/* Cell i holds i, and nodata is 7. */
static Wkb counting_raster(PixelType type, int srid)
{
    RasterHeader header = {
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, 0, 1, 2, -3, 175, 60, 0, 0, srid, COLUMNS, ROWS};
    Wkb wkb = {.size = sizeof header};

    memcpy(wkb.bytes, &header, sizeof header);
    wkb.bytes[wkb.size++] = (uint8_t)(BAND_HAS_NODATA | type);
    for (int i = -1; i < VALUES - 1; i++)
    {
        int16_t whole = (int16_t)(i < 0 ? 7 : i);
        size_t size = type == PIXEL_16BSI ? 2 : type == PIXEL_32BF ? 4 : 8;

        memcpy(wkb.bytes + wkb.size,
               size == 2   ? (void *)&whole
               : size == 4 ? (void *)&(float){whole}
                           : &(double){whole},
               size);
        wkb.size += size;
    }
    return wkb;
}

static const PixelType types[] = {PIXEL_16BSI, PIXEL_32BF, PIXEL_64BF};

TEST_ALLOCATIONS(reads_pixels_and_nodata)
{
    for (int i = 0; i < 3; i++)
    {
        Wkb wkb = counting_raster(types[i], 0);
        Surface surface = raster_read(wkb.bytes, wkb.size, "surface", crs_for);
        Box extent = grid_extent(&surface.grid);

        CHECK(extent.left == 175 && extent.right == 185 && extent.bottom == 51);
        for (size_t cell = 0; cell < VALUES - 1; cell++)
            CHECK(cell == 7 ? isnan(surface_at(&surface, cell))
                            : surface_at(&surface, cell) == (double)cell);
    }
}

static void check_zones(const Surface *surface, Rule rule)
{
    Levels levels = default_levels(rule);
    Zoning zoning;

    if (!zoning_new(surface, &levels, false, &zoning))
        return;
    for (int index = 0; index < levels.count; index++)
    {
        ZoneRow row = zoning_row(&zoning, index);
        Shape outline = runs_outline(&surface->grid, &row.runs, true);

        CHECK(isfinite(row.zone.area) && row.area_share <= 1 && !(row.score_share > 1));
        CHECK(index > 0 || row.zone.cells > 0);
        for (size_t i = 0; i < outline.point_count; i++)
            CHECK(isfinite(outline.points[i].x) && isfinite(outline.points[i].y));
    }
}

static void read_and_use(void *context)
{
    Wkb *wkb = context;
    uint8_t *exact = NEW(uint8_t, wkb->size); /* so that a sanitizer sees a read past the end */

    memcpy(exact, wkb->bytes, wkb->size);

    Surface surface = raster_read(exact, wkb->size, "surface", crs_for);
    Shape place = shape_of_box(0, (Box){170, 55, 180, 70});
    size_t peaks = 0;

    wkb->parsed = true;
    local_peaks(&surface, &peaks);
    CHECK((peaks == 0) == (surface_peak(&surface) == NO_CELL));
    CHECK(isfinite(place_on_surface(&surface, &place, 1).distance));
    check_zones(&surface, RULE_AREA);
    check_zones(&surface, RULE_MINMAX);
    check_zones(&surface, RULE_MASS);

    Surface factors = prior_factors(&surface, &surface, NULL);

    surface_weight(&surface, &factors);
    surface_rescale(&surface, RESCALE_SHARE);
}

TEST(every_cut_is_refused)
{
    for (Wkb wkb = counting_raster(PIXEL_32BF, 0); wkb.size-- > 0;)
        CHECK(failure_of(read_and_use, &wkb) && !wkb.parsed);
}

TEST(damaged_bytes_give_an_error_or_a_sound_surface)
{
    Random random = random_stream(1, 0);
    int parsed = 0;
    int runs = 6000;

    for (int run = 0; run < runs; run++)
    {
        Wkb wkb = counting_raster(types[run % 3], run % 2 ? 4326 : 0);

        for (int changes = 1 + random_below(&random, 4); changes > 0; changes--)
            wkb.bytes[random_below(&random, (int)wkb.size)] = (uint8_t)random_bits(&random);
        failure_of(read_and_use, &wkb);
        parsed += wkb.parsed;
    }
    CHECK_THAT(parsed > runs / 5 && parsed < runs * 4 / 5, "%d parsed", parsed);
}

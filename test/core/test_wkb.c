#include <string.h>

#include "harness.h"

#include "core/geometry/wkb.h"

typedef struct
{
    uint8_t *bytes;
    size_t size;
} Wkb;

static Shape random_shape(Random *random, WkbType type)
{
    Shape shape = {.srid = 4326 * random_below(random, 2)};
    int parts = type >= WKB_MULTIPOINT ? 1 + random_below(random, 4) : 1;

    for (int part = 0; part < parts; part++)
    {
        PartKind kind = (PartKind)((type - 1) % 3);
        size_t count = kind == PART_POINT ? 1 : 4;
        Point *points = shape_add(&shape, kind == PART_SHELL && part % 2 ? PART_HOLE : kind, count);

        for (size_t i = 0; i < count; i++)
            points[i] = i == 3 ? points[0] : (Point){random_normal(random), random_normal(random)};
    }
    return shape;
}

static Wkb written(const Shape *shape, WkbType type)
{
    Wkb wkb = {NULL, wkb_write(shape, type, NULL)};

    wkb.bytes = NEW(uint8_t, wkb.size);
    wkb_write(shape, type, wkb.bytes);
    return wkb;
}

TEST_ALLOCATIONS(shapes_come_back_as_written)
{
    Random random = random_stream(0, 0);

    for (WkbType type = WKB_POINT; type <= WKB_MULTIPOLYGON; type++)
    {
        Shape shape = random_shape(&random, type);
        Shape read = {0};
        Wkb wkb = written(&shape, type);

        CHECK(wkb_read(wkb.bytes, wkb.size, &read));
        CHECK(read.srid == shape.srid && read.part_count == shape.part_count);
        for (size_t i = 0; i < shape.point_count; i++)
            CHECK(read.points[i].x == shape.points[i].x && read.points[i].y == shape.points[i].y);
        for (size_t i = 0; i < shape.part_count; i++)
            CHECK(read.parts[i].kind == shape.parts[i].kind);
    }
}

static void read_within_bounds(void *context)
{
    const Wkb *wkb = context;
    Shape shape = {0};

    wkb_read(wkb->bytes, wkb->size, &shape);
    CHECK(shape.point_count * sizeof(Point) <= wkb->size);
    for (size_t i = 0; i < shape.part_count; i++)
        CHECK(shape.parts[i].count > 0 &&
              shape.parts[i].first + shape.parts[i].count <= shape.point_count);
}

TEST(damaged_bytes_are_read_or_refused)
{
    int refused = 0;

    for (int seed = 0; seed < 20000; seed++)
    {
        Random random = random_stream(seed, 0);
        WkbType type = (WkbType)(1 + seed % 6);
        Shape shape = random_shape(&random, type);
        Wkb whole = written(&shape, type);
        Wkb cut = {NULL, seed % 5 ? whole.size : (size_t)random_below(&random, (int)whole.size)};

        for (int change = random_below(&random, 3); change >= 0; change--)
            whole.bytes[random_below(&random, (int)lesser((double)whole.size, 40))] =
                (uint8_t)(random_bits(&random) >> (seed % 2 ? 56 : 60));
        /* A block of exactly this size lets a sanitizer see a read past the end. */
        cut.bytes = memcpy(NEW(uint8_t, cut.size), whole.bytes, cut.size);
        refused += failure_of(read_within_bounds, &cut) != NULL;
    }
    CHECK(refused > 2000 && refused < 18000);
}

#include "harness.h"

#include <string.h>

#include "core/geometry/region.h"

static Frame plane(void)
{
    Crs crs = crs_plain();

    return frame_over(&crs, (Box){0, 0, 1, 1});
}

static void add_ring(Shape *shape, PartKind kind, const Point *corners, size_t count)
{
    Point *points = shape_add(shape, kind, count + 1);

    memcpy(points, corners, count * sizeof *corners);
    points[count] = corners[0];
}

/* Jagged, and with `snap` full of level edges and vertices at equal heights. */
static void add_star(Shape *shape, PartKind kind, double least, size_t count, bool snap,
                     Random *random)
{
    Point *points = shape_add(shape, kind, count + 1);
    double sense = random_below(random, 2) ? 1 : -1;

    for (size_t i = 0; i < count; i++)
    {
        double radius = least * (1 + random_uniform(random));
        double angle = sense * 2 * M_PI * (double)i / (double)count;

        points[i] = (Point){radius * cos(angle), radius * sin(angle)};
        if (snap)
            points[i] = (Point){round(points[i].x), round(points[i].y)};
    }
    points[count] = points[0];
}

static bool holds(const Shape *shape, Point at)
{
    bool inside = false;

    for (const Part *part = shape->parts; part < shape->parts + shape->part_count; part++)
        for (size_t i = part->first + 1; i < part->first + part->count; i++)
        {
            Point a = shape->points[i - 1];
            Point b = shape->points[i];

            if ((a.y > at.y) != (b.y > at.y) &&
                at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x))
                inside = !inside;
        }
    return inside;
}

TEST(trapezoids_tile_jagged_polygons_with_holes)
{
    Frame frame = plane();

    for (int seed = 0; seed < 200; seed++)
    {
        Random random = random_stream(seed, 0);
        Shape shape = {0};
        size_t count = 8 + (size_t)random_below(&random, 40);

        add_star(&shape, PART_SHELL, 50, count, seed % 2, &random);
        add_star(&shape, PART_HOLE, 15, count, seed % 2, &random);

        Region region = region_of(&shape, &frame);
        double expected = fabs(ring_area(shape.points, count + 1)) -
                          fabs(ring_area(shape.points + count + 1, count + 1));

        CHECK_NEAR(region.area / expected, 1, 1e-12);
        CHECK(region.count <= 3 * shape.point_count);
        for (int i = 0; i < 100; i++)
            CHECK(holds(&shape, region_draw(&region, &random)));
    }
}

TEST_ALLOCATIONS(a_hole_may_touch_its_shell)
{
    Frame frame = plane();
    Shape shape = {0};

    add_ring(&shape, PART_SHELL, (Point[]){{0, 0}, {9, 3}, {0, 9}}, 3);
    add_ring(&shape, PART_HOLE, (Point[]){{3, 1}, {3, 5}, {0, 5}}, 3);
    CHECK_NEAR(region_of(&shape, &frame).area, 40.5 - 6, 1e-12);
    CHECK_NEAR(shape_perimeter(&shape, &frame), hypot(9, 3) + hypot(9, 6) + 9 + 12, 1e-12);
}

TEST(draws_in_a_triangle_have_its_moments)
{
    Frame frame = plane();
    Shape shape = {0};
    Random random = random_stream(1, 0);
    Point mean = {0, 0};
    double product = 0;
    const int draws = 200000;

    add_ring(&shape, PART_SHELL, (Point[]){{0, 0}, {1, 0}, {0, 1}}, 3);

    Region region = region_of(&shape, &frame);

    for (int i = 0; i < draws; i++)
    {
        Point at = region_draw(&region, &random);

        mean = (Point){mean.x + at.x / draws, mean.y + at.y / draws};
        product += at.x * at.y / draws;
    }
    CHECK_NEAR(mean.x, 1.0 / 3, 0.002);
    CHECK_NEAR(mean.y, 1.0 / 3, 0.002);
    CHECK_NEAR(product, 1.0 / 12, 0.0006);
}

TEST(the_whole_earth_has_its_area_and_half_of_it_in_the_low_latitudes)
{
    Crs crs = lonlat_crs();
    Box world = {-180, -90, 180, 90};
    Frame frame = frame_over(&crs, world);
    Shape shape = shape_of_box(crs.srid, world);
    Region region = region_of(&shape, &frame);
    Random random = random_stream(2, 0);
    int low = 0;

    CHECK_NEAR(region.area / 510065621.724e6, 1, 1e-8);
    for (int i = 0; i < 100000; i++)
        low += fabs(region_draw(&region, &random).y) < 30;
    CHECK_NEAR(low / 100000.0, 0.4983, 0.005);
}

TEST(tangled_rings_are_survived)
{
    Frame frame = plane();

    for (int seed = 0; seed < 300; seed++)
    {
        Random random = random_stream(seed, 1);
        Shape shape = shape_of_box(0, (Box){20, 20, 21, 21});
        Point corners[20];

        for (int i = 0; i < 20; i++)
            corners[i] = (Point){random_below(&random, 6), random_below(&random, 6)};
        add_ring(&shape, PART_SHELL, corners, 20);

        Region region = region_of(&shape, &frame);
        Point at = region_draw(&region, &random);

        CHECK(at.x >= 0 && at.x <= 21 && at.y >= 0 && at.y <= 21);
    }
}

TEST_ALLOCATIONS(sites_on_the_edge_are_inside_and_sites_in_a_hole_are_not)
{
    Shape shape = shape_of_box(0, (Box){0, 0, 10, 10});
    Events events = plain_events((Point[]){{0, 0}, {10, 10}, {10, 3}, {4, 1}, {5, 5}, {4, 10}}, 6);
    Events beyond = plain_events((Point[]){{1, 1}, {10, 11}, {-1, 0}}, 3);

    add_ring(&shape, PART_HOLE, (Point[]){{4, 4}, {6, 4}, {6, 6}, {4, 6}}, 4);
    warn_of_sites_outside(&events, &shape);
    CHECK(
        strstr(harness_last_remark(), "1 of 6 sites lies outside area, the first being element 5"));
    warn_of_sites_outside(&beyond, &shape);
    CHECK(
        strstr(harness_last_remark(), "2 of 3 sites lie outside area, the first being element 2"));
}

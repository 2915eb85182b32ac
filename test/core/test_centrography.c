#include "harness.h"

#include "core/geometry/diameter.h"
#include "core/geometry/moments.h"
#include "core/studies/centrography.h"

static double longest_by_trying_all(const Events *events)
{
    double longest = 0;

    for (int i = 0; i < events->site_count; i++)
        for (int j = 0; j < i; j++)
            longest = greater(longest, frame_distance(&events->frame, METRIC_EUCLIDEAN,
                                                      events->sites[i].at, events->sites[j].at));
    return longest;
}

static Point standardized_in(int layout, Random *random)
{
    double u = random_uniform(random);
    double v = random_uniform(random);

    if (layout == 0)
        return (Point){u, v};
    if (layout == 1)
        return (Point){cos(2 * M_PI * u), sin(2 * M_PI * u)};
    if (layout == 2)
        return (Point){0.3 * u, 0.7 * u};
    return (Point){floor(4 * u) / 4, layout == 3 ? floor(4 * v) / 4 : 0};
}

TEST(the_farthest_pair_is_the_farthest_of_all_pairs)
{
    for (int seed = 0; seed < 2000; seed++)
    {
        Random random = random_stream(seed, 0);
        Crs crs = seed % 2 ? lonlat_crs() : crs_plain();
        int count = 1 + random_below(&random, 30);
        Event items[30];
        Events events;

        for (int i = 0; i < count; i++)
        {
            Point at = standardized_in(seed % 5, &random);

            items[i] = (Event){{at.x + 10, at.y + 50}, 1, i + 1, 0};
        }
        CHECK(events_prepare(&crs, &(RawSeries){.items = items, .count = count}, &events));

        double longest = longest_by_trying_all(&events);

        CHECK_NEAR(farthest_pair(&events, mean_center(&events)).metres, longest,
                   longest * (seed % 2 ? 1e-6 : 1e-12));
    }
}

TEST_ALLOCATIONS(a_tilted_cross_has_its_axes)
{
    /* Arms of 10 along (3, 4) and of 5 along (4, -3). */
    Events events = plain_events((Point[]){{6, 8}, {-6, -8}, {4, -3}, {-4, 3}}, 4);
    Shape area = shape_of_box(0, (Box){-10, -10, 10, 10});
    Centrography result = centrography_of(&events, &area);
    double expected = 0.5 * 10 + (0.0514 + 0.041 / 2) * 80 / 4;

    CHECK_NEAR(result.semi_major, 10, 1e-12);
    CHECK_NEAR(result.semi_minor, 5, 1e-12);
    CHECK_NEAR(result.azimuth, atan2(3, 4) * 180 / M_PI, 1e-10);
    CHECK_NEAR(result.standard_distance, sqrt(62.5), 1e-12);
    CHECK_NEAR(result.radius, 10, 1e-12);
    CHECK_NEAR(result.nn_index, (10 + sqrt(125)) / 2 / expected, 1e-12);
    CHECK_NEAR(fabs(ring_area(result.ellipse.points, result.ellipse.point_count)), 50 * M_PI, 0.05);
}

TEST(the_mean_of_a_ring_around_the_pole_is_the_pole)
{
    Crs crs = lonlat_crs();
    Event items[] = {{{0, 85}, 1, 1, 0}, {{120, 85}, 1, 2, 0}, {{-120, 85}, 1, 3, 0}};
    Events events;

    CHECK(events_prepare(&crs, &(RawSeries){.items = items, .count = 3}, &events));
    CHECK_NEAR(mean_center(&events).y, 90, 1e-6);
}

#include "harness.h"

#include "core/geometry/screening.h"

enum
{
    MOST = 400
};

static Events screened(const Crs *crs, const Point *points, int count)
{
    Event items[MOST];
    Events events;

    for (int i = 0; i < count; i++)
        items[i] = (Event){points[i], 1, i + 1, 0};
    screen_events(crs, items, count, &events);
    return events;
}

/* Sites some 500 m apart, each written `copies` times within a metre, and one in the next town. */
static int dirty_series(Point *points, int sites, int copies, Random *random)
{
    int count = 0;

    for (int i = 1; i <= sites; i++)
        for (int copy = 0; copy < copies; copy++)
            points[count++] =
                (Point){10 + 0.005 * sqrt(i) * cos(2.4 * i) + 1e-5 * random_uniform(random),
                        50 + 0.003 * sqrt(i) * sin(2.4 * i) + 1e-5 * random_uniform(random)};
    points[count++] = (Point){10.9, 50};
    return count;
}

TEST_ALLOCATIONS(copies_merge_and_a_far_site_stands_apart)
{
    Crs crs = lonlat_crs();
    Random random = random_stream(1, 0);
    Point points[MOST];
    int count = dirty_series(points, 60, 3, &random);
    Events events = screened(&crs, points, count);

    CHECK(events.site_count == 61 && events_unmerged(&events).site_count == count);
    CHECK(events_usual(&events).site_count == 60 && events.usual_extent.right < 10.1);
    for (int i = 0; i < count - 1; i++)
        CHECK(events.items[i].site == events.items[i - i % 3].site &&
              events.sites[events.items[i].site].count == 3);
    CHECK(site_standing(&events, events.items[count - 1].site) == SITE_FAR);
}

TEST(the_order_of_the_events_changes_no_site)
{
    Crs crs = lonlat_crs();

    for (int seed = 0; seed < 100; seed++)
    {
        Random random = random_stream(seed, 0);
        Point points[MOST];
        Point reversed[MOST];
        int count = dirty_series(points, 6 + random_below(&random, 60), 1 + seed % 6, &random);

        for (int i = 0; i < count; i++)
            reversed[i] = points[count - 1 - i];

        Events one = screened(&crs, points, count);
        Events other = screened(&crs, reversed, count);

        CHECK(one.site_count == other.site_count);
        for (int i = 0; i < one.site_count; i++)
            CHECK(one.sites[i].at.x == other.sites[i].at.x &&
                  one.sites[i].count == other.sites[i].count &&
                  site_standing(&one, i) == site_standing(&other, i));
    }
}

TEST(a_street_of_doors_does_not_merge_into_one)
{
    Crs crs = crs_plain();
    Point points[MOST];

    for (int i = 0; i < MOST; i++)
        points[i] = i < 300 ? (Point){0, 4.0 * i} : (Point){500.0 * (i % 10), 50.0 * i};
    CHECK(screened(&crs, points, MOST).site_count == MOST);
}

TEST(every_series_keeps_a_usual_site)
{
    const double odd[] = {0, 1, -1, 1e-9, 45.123456, -45.123456, 90, -90, 180, -180, 360};
    Crs crs = lonlat_crs();

    for (int seed = 0; seed < 5000; seed++)
    {
        Random random = random_stream(seed, 0);
        int count = 1 + random_below(&random, 14);
        Point points[14];

        for (int i = 0; i < count; i++)
            points[i] = (Point){odd[random_below(&random, 11)] + 1e-3 * random_below(&random, 2),
                                odd[random_below(&random, 8)]};

        Events events = screened(&crs, points, count);

        CHECK(events.count == 0 || events_usual(&events).site_count > 0);
    }
}

/*
 * Nearest neighbours and the centre of minimum distance, against brute force.
 */
#include "harness.h"

#include "core/geometry/median.h"
#include "core/geometry/neighbours.h"

/* Scattered, on a coarse lattice with repeats, or in a line; on a plane or over the earth. */
static Events random_series(int seed, int most)
{
    Random random = random_stream(seed, 1);
    int count = 2 + random_below(&random, most);
    Event *items = NEW(Event, count);
    Crs crs = seed % 2 ? lonlat_crs() : crs_plain();
    Events events;

    for (int i = 0; i < count; i++)
    {
        Point at = {random_normal(&random), random_normal(&random)};

        if (seed % 3 == 1)
            at = (Point){round(at.x * 2) / 2, round(at.y * 2) / 2};
        if (seed % 5 == 2)
            at.y = at.x;
        items[i] = (Event){{179.9 + at.x / 10, 60 + at.y / 10}, 1 + i % 3, i + 1, 0};
    }
    CHECK(events_prepare(&crs, &(RawSeries){.items = items, .count = count}, &events));
    return events;
}

static double brute_mnnd(const Events *events, Metric metric)
{
    double total = 0;

    for (int i = 0; i < events->count; i++)
    {
        double nearest = INFINITY;

        for (int j = 0; j < events->count; j++)
            if (j != i)
                nearest = fmin(nearest, frame_distance(&events->frame, metric, events->items[i].at,
                                                       events->items[j].at));
        total += nearest;
    }
    return total / events->count;
}

static double total_distance(const Events *events, Metric metric, Point from)
{
    double total = 0;

    for (const Event *event = events->items; event < events->items + events->count; event++)
        total += event->weight * frame_distance(&events->frame, metric, from, event->at);
    return total;
}

static void check_series(int seed, int most)
{
    Events series = random_series(seed, most);
    Events events = events_unmerged(&series);

    for (Metric metric = 0; metric <= METRIC_CHEBYSHEV; metric++)
    {
        double expected = brute_mnnd(&events, metric);
        Point center = center_of_minimum_distance(&events, metric);
        double least = total_distance(&events, metric, center);

        CHECK_NEAR(mean_nearest_distance(&events, metric, false), expected, 1e-8 * expected);
        /* The total is convex, so a point that beats a ring of neighbours is the best. */
        for (int step = 0; step < 32; step++)
        {
            double reach = step % 2 ? 1e-2 : 1e-5;
            Point near = {center.x + reach * cos(step), center.y + reach * sin(step)};

            CHECK_THAT(total_distance(&events, metric, near) >= least * (1 - 1e-9),
                       "seed %d, metric %d", seed, metric);
        }
    }
}

TEST(neighbours_and_centres_agree_with_brute_force)
{
    for (int seed = 0; seed < 150; seed++)
        check_series(seed, seed < 120 ? 12 : 300);
}

TEST_ALLOCATIONS(a_small_series_is_measured)
{
    check_series(3, 40);
}

TEST(the_geometric_median_counts_repeats)
{
    const Point points[] = {{0, 0}, {0, 0}, {0, 0}, {10, 0}, {20, 0}};
    Events events = plain_events(points, 5);

    CHECK_NEAR(center_of_minimum_distance(&events, METRIC_EUCLIDEAN).x, 0, 1e-12);
}

typedef struct
{
    const Events *events;
    Metric metric;
    Point from;
    double radius;
    int visits;
    long item_total;
} RadiusCheck;

static double distance_to_item(const RadiusCheck *check, int item)
{
    const Events *events = check->events;

    return frame_distance(&events->frame, check->metric, check->from, events->items[item].at);
}

static void check_visit(void *context, Neighbour neighbour)
{
    RadiusCheck *check = context;

    CHECK_NEAR(neighbour.distance, distance_to_item(check, neighbour.item), 1e-6);
    check->visits++;
    check->item_total += neighbour.item;
}

static void check_searches(const NeighbourIndex *index, RadiusCheck check, int except)
{
    Neighbour found[50];
    int count = neighbours_nearest(index, check.from, except, 50, found);
    int nearer = 0;
    int within = 0;
    long item_total = 0;

    CHECK(count == (int)lesser(50, check.events->count - 1));
    for (int rank = 0; rank < count; rank++)
    {
        CHECK(found[rank].item != except);
        CHECK(rank == 0 || found[rank].distance >= found[rank - 1].distance);
        CHECK_NEAR(found[rank].distance, distance_to_item(&check, found[rank].item), 1e-6);
        nearer -= found[rank].distance < found[count - 1].distance - 1e-6;
    }
    for (int item = 0; item < check.events->count; item++)
    {
        double distance = distance_to_item(&check, item);

        nearer += item != except && distance < found[count - 1].distance - 1e-6;
        within += distance <= check.radius;
        item_total += distance <= check.radius ? item : 0;
    }
    neighbours_within(index, check.from, check.radius, check_visit, &check);
    CHECK(nearer == 0 && check.visits == within && check.item_total == item_total);
    CHECK(neighbours_count(index, check.from, check.radius) == within);
}

TEST(searches_from_any_place_agree_with_brute_force)
{
    for (int seed = 0; seed < 90; seed++)
    {
        Events events = random_series(seed, seed < 60 ? 100 : 6000);
        Metric metric = (Metric)(seed / 6 % 3);
        NeighbourIndex *index =
            neighbour_index(&events.frame, metric, &events.items->at, sizeof(Event), events.count);

        for (int turn = 0; turn < 8; turn++)
        {
            Point from = events.items[turn % events.count].at;
            double radius = (seed % 2 ? 3217 : 0.0317) * turn;

            from.x += turn % 3 * 0.013;
            check_searches(index, (RadiusCheck){&events, metric, from, radius, 0, 0},
                           turn % events.count);
        }
    }
}

TEST_ALLOCATIONS(the_edge_of_a_radius_is_within_it_and_an_index_may_be_empty)
{
    const Point points[] = {{0.1, 0}, {3.1, 4}, {6.1, 8}};
    Events events = plain_events(points, 3);
    NeighbourIndex *empty = neighbour_index(&events.frame, METRIC_EUCLIDEAN, points, 0, 0);
    Neighbour found;

    CHECK(neighbours_count(neighbour_index_of_sites(&events, METRIC_EUCLIDEAN), points[0], 5) == 2);
    CHECK(neighbours_count(empty, points[0], INFINITY) == 0);
    CHECK(neighbours_nearest(empty, points[0], -1, 1, &found) == 0);
}

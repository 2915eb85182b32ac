#include "harness.h"

#include <string.h>

#include "core/models/network.h"

enum
{
    SIDE = 7,
    CORNERS = SIDE * SIDE,
    MOST_BLOCKS = 2 * CORNERS
};

typedef struct
{
    Point ends[2];
    Street street;
} Block;

typedef struct
{
    Point corners[CORNERS];
    Block blocks[MOST_BLOCKS];
    int count;
} Town;

static void add_line(Streets *streets, const Point *points, size_t count, Street street)
{
    Shape shape = {0};

    memcpy(shape_add(&shape, PART_LINE, count), points, count * sizeof *points);
    streets_add(streets, &shape, street);
}

/* A crooked lattice with random costs, and a third of its directions closed. */
static Town random_town(int seed)
{
    Random random = random_stream(seed, 0);
    Town town = {0};

    for (int i = 0; i < CORNERS; i++)
        town.corners[i] = (Point){100 * (i % SIDE) + 40 * random_uniform(&random),
                                  100 * floor(i / (double)SIDE) + 40 * random_uniform(&random)};
    for (int i = 0; i < MOST_BLOCKS; i++)
    {
        int from = i / 2;
        int to = from + (i % 2 ? SIDE : 1);
        Street street = {.junctions = {from, to}};
        int closed = random_below(&random, 3);

        if (to >= CORNERS || (i % 2 == 0 && to % SIDE == 0))
            continue;
        for (int way = 0; way < 2; way++)
            street.costs[way] = way == closed ? -1 : 5 + 20 * random_uniform(&random);
        town.blocks[town.count++] = (Block){{town.corners[from], town.corners[to]}, street};
    }
    return town;
}

static Town two_way(Town town)
{
    for (int i = 0; i < 2 * town.count; i++)
        town.blocks[i / 2].street.costs[i % 2] = 10;
    return town;
}

static Network town_network(const Town *town, const Frame *frame, bool numbered, bool reversed)
{
    Streets streets = {.frame = *frame, .numbered = numbered, .costed = true};

    for (int i = 0; i < town->count; i++)
    {
        const Block *block = &town->blocks[reversed ? town->count - 1 - i : i];

        add_line(&streets, block->ends, 2, block->street);
    }
    return network_build(&streets);
}

static void floyd_warshall(const Town *town, double costs[CORNERS][CORNERS])
{
    for (int i = 0; i < CORNERS * CORNERS; i++)
        costs[i / CORNERS][i % CORNERS] = i / CORNERS == i % CORNERS ? 0 : (double)INFINITY;
    for (int i = 0; i < 2 * town->count; i++)
    {
        const Street *street = &town->blocks[i / 2].street;

        if (street->costs[i % 2] >= 0)
            costs[street->junctions[i % 2]][street->junctions[1 - i % 2]] = street->costs[i % 2];
    }
    for (int by = 0; by < CORNERS; by++)
        for (int from = 0; from < CORNERS; from++)
            for (int to = 0; to < CORNERS; to++)
                costs[from][to] = lesser(costs[from][to], costs[from][by] + costs[by][to]);
}

TEST(distances_between_junctions_match_floyd_and_warshall)
{
    int compared = 0;

    for (int seed = 0; seed < 20; seed++)
    {
        Town town = random_town(seed);
        Events origins = plain_events(town.corners, CORNERS);
        /* With fewer destinations, the searches run backward. */
        Events destinations = plain_events(town.corners, CORNERS - seed / 2 % 2);
        Network network = town_network(&town, &origins.frame, seed % 2, false);
        const double *table = network_distances(&network, &origins, &destinations);
        double costs[CORNERS][CORNERS];
        int circuits[CORNERS] = {0};

        floyd_warshall(&town, costs);
        for (int i = 0; i < CORNERS * CORNERS; i++)
            circuits[i / CORNERS] +=
                isfinite(costs[i / CORNERS][i % CORNERS] + costs[i % CORNERS][i / CORNERS]);
        for (int from = 0; from < origins.count; from++)
            for (int to = 0; to < destinations.count; to++)
            {
                double found = table[origins.items[from].site * destinations.site_count +
                                     destinations.items[to].site];

                /* A junction that cannot go there and back is put on another street. */
                if (circuits[from] < CORNERS / 2 || circuits[to] < CORNERS / 2)
                    continue;
                compared++;
                CHECK_THAT(found == costs[from][to] || fabs(found - costs[from][to]) < 1e-9,
                           "town %d, %d to %d: %g, not %g", seed, from, to, found, costs[from][to]);
            }
    }
    CHECK(compared > 10 * CORNERS * CORNERS);
}

/* Each round of a front would take one spoke, and look at all the others. */
TEST(costs_too_uneven_for_a_front_give_the_right_distances)
{
    enum
    {
        SPOKES = 3000
    };
    Point *tips = NEW(Point, SPOKES);
    Events origins = plain_events(&(Point){0, 0}, 1);
    Streets streets = {.frame = origins.frame, .costed = true};

    for (int i = 0; i < SPOKES; i++)
    {
        Point spoke[] = {{0, 0}, {1000, i}, {1001, i}, {1002, i}};

        for (int part = 0; part < 3; part++)
        {
            double cost = part ? 1 : 10 * (i + 1);

            add_line(&streets, spoke + part, 2, (Street){.costs = {cost, cost}});
        }
        tips[i] = spoke[3];
    }

    Events destinations = plain_events(tips, SPOKES);
    Network network = network_build(&streets);
    const double *table = network_distances(&network, &origins, &destinations);

    for (int i = 0; i < SPOKES; i++)
        CHECK_NEAR(table[destinations.items[i].site], 10 * (i + 1) + 2, 1e-9);
}

TEST(the_tree_finds_the_nearest_street)
{
    Town town = two_way(random_town(1));
    Events events = plain_events(town.corners, CORNERS);
    Network network = town_network(&town, &events.frame, false, false);
    Random random = random_stream(2, 0);

    for (int trial = 0; trial < 2000; trial++)
    {
        Point place = {300 + 400 * random_normal(&random), 300 + 400 * random_normal(&random)};
        double least = INFINITY;

        for (const Block *block = town.blocks; block < town.blocks + town.count; block++)
        {
            Point run = {block->ends[1].x - block->ends[0].x, block->ends[1].y - block->ends[0].y};
            Point off = {place.x - block->ends[0].x, place.y - block->ends[0].y};
            double share =
                clamped((off.x * run.x + off.y * run.y) / (run.x * run.x + run.y * run.y), 0, 1);

            least = lesser(least, hypot(off.x - share * run.x, off.y - share * run.y));
        }

        Spot spot = nearest_spot(&network.tree, &network.cut, frame_flatten(&events.frame, place),
                                 random_below(&random, town.count));

        CHECK_NEAR(spot.gap, least, 1e-9);
    }
}

TEST(a_group_of_places_gets_the_spots_of_each_alone)
{
    Town town = two_way(random_town(1));
    Events events = plain_events(town.corners, CORNERS);
    Network network = town_network(&town, &events.frame, false, false);
    Random random = random_stream(3, 0);

    for (int trial = 0; trial < 300; trial++)
    {
        Point middle = {400 * random_normal(&random), 400 * random_normal(&random)};
        double spread = pow(10, 3 * random_uniform(&random));
        int count = 1 + random_below(&random, 64);
        Point places[64];
        Spot spots[64];

        for (int i = 0; i < count; i++)
            places[i] = (Point){middle.x + spread * random_normal(&random),
                                middle.y + spread * random_normal(&random)};
        nearest_spots(&network.tree, &network.cut, places, count, 0, spots);
        for (int i = 0; i < count; i++)
        {
            Spot alone = nearest_spot(&network.tree, &network.cut, places[i], 0);

            CHECK(spots[i].edge == alone.edge && spots[i].along == alone.along &&
                  spots[i].gap == alone.gap);
        }
    }
}

TEST(bits_depend_on_neither_threads_nor_the_order_of_streets)
{
    Town town = random_town(3);
    Events events = plain_events(town.corners, CORNERS);
    ProfileOptions options = profile_defaults();
    Surface surfaces[2];

    for (int run = 0; run < 2; run++)
    {
        Network network = town_network(&town, &events.frame, true, run);

        harness_set_threads(1 + 3 * run);
        CHECK(network_surface(&network, &events, &options, &(GridOptions){0}, SCALE_RAW,
                              &surfaces[run]));
    }
    CHECK(grid_cells(&surfaces[0].grid) == grid_cells(&surfaces[1].grid));
    for (size_t cell = 0; cell < grid_cells(&surfaces[0].grid); cell++)
        CHECK(surface_at(&surfaces[0], cell) == surface_at(&surfaces[1], cell));
}

TEST_ALLOCATIONS(a_profile_round_one_corner)
{
    const Point street[] = {{0, 0}, {100, 0}, {100, 100}};
    Events events = plain_events((const Point[]){{20, 0}, {100, 80}}, 2);
    Streets streets = {.frame = events.frame};
    Shape area = shape_of_box(0, (Box){0, 0, 20, 20});
    ProfileOptions options = profile_defaults();
    Surface surface;

    add_line(&streets, street, 3, (Street){0});

    Network network = network_build(&streets);

    CHECK(network_surface(&network, &events, &options,
                          &(GridOptions){.area = &area, .cell_size = 20}, SCALE_RAW, &surface));
    /* The sites are 160 apart, so b is 80. The one cell is 10 + 10 and 10 + 170 from them. */
    CHECK_NEAR(surface_at(&surface, 0) / (pow(160 - 20, -1.2) + pow(180, -1.2)), 1, 1e-6);
}

TEST_ALLOCATIONS(a_line_drawn_from_target_to_source_is_turned)
{
    const Point corners[] = {{0, 0}, {100, 0}, {200, 0}};
    Events origins = plain_events(corners, 1);
    Events destinations = plain_events(&(Point){130, 0}, 1);
    Streets streets = {.frame = origins.frame, .numbered = true};

    add_line(&streets, corners, 2, (Street){.junctions = {1, 2}});
    add_line(&streets, corners + 1, 2, (Street){.junctions = {3, 2}});

    Network network = network_build(&streets);

    CHECK_NEAR(*network_distances(&network, &origins, &destinations), 130, 1e-9);
}

/* Lines on a few shared points: loops, doubles, repeats, and costs of every size. */
static void profile_a_tangle(void *seed)
{
    static const double costs[] = {-1, 0, 1e-300, 1, 7, 1e100, INFINITY};
    Random random = random_stream(*(const int *)seed, 0);
    Events events = plain_events((const Point[]){{0, 0}, {1.5, 2}, {3, 0.5}}, 3);
    Streets streets = {.frame = events.frame};
    ProfileOptions options = profile_defaults();
    Surface surface;

    streets.numbered = random_below(&random, 2);
    streets.costed = random_below(&random, 2);
    options.combine = (Combine)random_below(&random, 3);
    for (int row = random_below(&random, 12); row > 0; row--)
    {
        Street street = {0};
        Shape shape = {0};

        for (int end = 0; end < 2; end++)
        {
            street.junctions[end] = random_below(&random, 5);
            street.costs[end] = costs[random_below(&random, 7)];
        }
        for (int part = random_below(&random, 3); part > 0; part--)
        {
            size_t count = 1 + (size_t)random_below(&random, 5);
            Point *points = shape_add(&shape, PART_LINE, count);

            for (size_t i = 0; i < count; i++)
                points[i] = (Point){random_below(&random, 4), random_below(&random, 3)};
        }
        streets_add(&streets, &shape, street);
    }

    Network network = network_build(&streets);

    if (!network_surface(&network, &events, &options, &(GridOptions){.cells = 60}, SCALE_RELATIVE,
                         &surface))
        return;
    for (size_t cell = 0; cell < grid_cells(&surface.grid); cell++)
        CHECK(surface_at(&surface, cell) >= 0 && surface_at(&surface, cell) <= 1);
}

TEST(tangles_give_scores_or_an_error)
{
    int profiled = 0;

    for (int seed = 0; seed < 600; seed++)
        profiled += !failure_of(profile_a_tangle, &seed);
    CHECK_THAT(profiled > 200, "only %d", profiled);
}

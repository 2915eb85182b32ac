#include "harness.h"

#include <string.h>

#include "core/models/profile.h"
#include "core/studies/scatter.h"
#include "core/studies/significance.h"

static const Point places[] = {{0, 1}, {4, 0}, {9, 3}, {5, 7}, {2, 5}, {2, 5}};

static void run_tests(const GridOptions *grid, int runs, ChanceTest *tests)
{
    Events events = plain_events(places, 6);
    ProfileOptions profile = profile_defaults();
    ChanceOptions options = {.anchor = &(Point){4, 4}, .runs = runs, .seed = 7};
    Fit fit;

    CHECK(model_fit(profile_model(&profile), &events, &fit));

    Map map = fit_plan_map(&fit, grid);

    test_against_chance(&fit, &map, grid, &options, tests);
}

TEST_ALLOCATIONS(observed_statistics_are_those_worked_by_hand)
{
    Shape area = shape_of_box(0, (Box){0, 0, 10, 10});
    ChanceTest tests[STATISTIC_COUNT];

    run_tests(&(GridOptions){.area = &area, .cells = 16}, 2, tests);
    CHECK_NEAR(tests[STATISTIC_MNND].observed, (5 + 5 + 8 + 5 + 5) / 5.0, 1e-12);
    CHECK_NEAR(tests[STATISTIC_CMD_DISTANCE].observed, 1, 1e-12);
    CHECK_NEAR(tests[STATISTIC_MEAN_CENTER_DISTANCE].observed, 1.0 / 3 + 0.5, 1e-12);
    CHECK_NEAR(tests[STATISTIC_ANCHOR_SCORE].observed,
               pow(7, -1.2) + 2 * pow(4, -1.2) + pow(6, -1.2) + 2 * pow(3, -1.2), 1e-7);
}

TEST(samples_depend_on_neither_threads_nor_later_runs)
{
    ChanceTest many[STATISTIC_COUNT];
    ChanceTest few[STATISTIC_COUNT];

    harness_set_threads(4);
    run_tests(&(GridOptions){0}, 60, many);
    harness_set_threads(1);
    run_tests(&(GridOptions){0}, 40, few);
    for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        for (int run = 0; run < 40; run++)
            CHECK(many[statistic].samples[run] == few[statistic].samples[run]);
}

TEST(a_scatter_with_no_area_keeps_the_box_and_the_weights)
{
    Events events = plain_events(places, 6);
    Scatter scatter = scatter_plan(&events, NULL);
    Random random = random_stream(0, 0);

    for (int run = 0; run < 100; run++)
    {
        Events drawn = scatter_draw(&scatter, &random);
        int doubled = 0;

        CHECK(drawn.site_count == 5);
        CHECK(drawn.extent.left == 0 && drawn.extent.right == 9);
        CHECK(drawn.extent.bottom == 0 && drawn.extent.top == 7);
        for (int i = 0; i < drawn.site_count; i++)
            doubled += drawn.sites[i].weight == 2;
        CHECK(doubled == 1);
    }
}

TEST(a_stretched_scatter_is_even_on_the_ground)
{
    Crs crs = lonlat_crs();
    Event items[100];
    Events events;
    Random random = random_stream(0, 0);
    int south = 0;

    for (int i = 0; i < 100; i++)
        items[i] = (Event){{10 + i * 0.3, i * 80.0 / 99}, 1, i + 1, 0};
    CHECK(events_prepare(&crs, &(RawSeries){.items = items, .count = 100}, &events));

    Scatter scatter = scatter_plan(&events, NULL);

    for (int run = 0; run < 500; run++)
    {
        Events drawn = scatter_draw(&scatter, &random);

        for (int i = 0; i < drawn.site_count; i++)
            south += drawn.sites[i].at.y > 0 && drawn.sites[i].at.y < 30;
    }
    CHECK_NEAR(south / (500.0 * 98), 0.5 / sin(80 * M_PI / 180), 0.01);
}

static void ask_too_much(void *context)
{
    run_tests(&(GridOptions){.cells = 2000000}, MAX_RUNS, context);
}

TEST(too_much_work_is_refused)
{
    ChanceTest tests[STATISTIC_COUNT];
    const char *message = failure_of(ask_too_much, tests);

    CHECK(message && strstr(message, "past the limit"));
}

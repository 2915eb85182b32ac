#include "harness.h"

#include "core/studies/sensitivity.h"

/*
 * One event's score is 1 on its ring and falls as (d / b)^-1 outside and (2 - d / b)^-1 inside, so
 * each zone is an annulus whose area follows from the score at the farthest cell.
 */
TEST(the_zones_of_one_event_are_annuli)
{
    Events events = plain_events((Point[]){{0, 0}, {1, 1}}, 2);
    Shape area = shape_of_box(0, (Box){-300, -300, 300, 300});
    ProfileOptions curve = {.b = 100, .f = 1, .g = 1, .metric = METRIC_EUCLIDEAN};
    SensitivityOptions options = sensitivity_defaults();
    ProfilePlan plan;
    int count = 0;

    options.from_event = 1;
    options.anchor = &(Point){30, 40};
    CHECK(profile_plan(&events, &curve, &(GridOptions){.area = &area, .cell_size = 0.5}, &plan));

    const Trial *trials = sensitivity_trials(&events, &plan, &options, &count);

    CHECK(count == 14);
    for (const Trial *trial = trials; trial < trials + 7; trial++)
        for (int zone = 0; zone < SENSITIVITY_ZONES; zone++)
        {
            double b = 100 * trial->factor;
            double least = b / hypot(299.75, 299.75);
            double half_width = b / (least + (0.95 - 0.05 * zone) * (1 - least)) - b;

            CHECK(trial->events == 1);
            CHECK_NEAR(trial->zones[zone].area / (4 * M_PI * b * half_width), 1, 0.02);
            CHECK_NEAR(trial->zones[zone].error_distance, 50, 1e-6);
        }
}

TEST_ALLOCATIONS(errors_run_to_the_whole_series_at_factor_1)
{
    Events events = plain_events((Point[]){{0, 0}, {100, 10}, {30, 90}}, 3);
    ProfileOptions curve = profile_defaults();
    SensitivityOptions options = {(double[]){2, 1}, 2, 2, NULL};
    GridOptions grid = {.cells = 400};
    ProfilePlan plan;
    int count = 0;

    CHECK(profile_plan(&events, &curve, &grid, &plan));
    sensitivity_fit_plan(&events, &grid, &options, &plan);
    CHECK(plan.map.grid.left <= -2 * plan.curve.peak);

    const Trial *both = sensitivity_trials(&events, &plan, &options, &count);

    CHECK(count == 4 && both[3].zones[0].error_distance == 0 && isnan(both[3].hit_score));
    options.factor_count = 1;

    const Trial *one = sensitivity_trials(&events, &plan, &options, &count);

    CHECK(count == 2 && one[1].zones[0].error_distance == both[2].zones[0].error_distance);
}

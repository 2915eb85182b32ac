#include "harness.h"

#include "core/engine/running_sums.h"
#include "core/studies/jackknife.h"
#include "core/studies/event_surfaces.h"

static Events scattered(int count)
{
    Point points[64];
    Random random = random_stream(3, 0);

    for (int i = 0; i < count; i++)
        points[i] = (Point){1000 * random_uniform(&random), 1000 * random_uniform(&random)};
    return plain_events(points, count);
}

static const ZoneChoice best = {RULE_AREA, 0.05};

static Fit fit_for(const Events *events, Metric metric, double exponent, int cells, Map *map)
{
    ProfileOptions *options = NEW(ProfileOptions, 1);
    Fit fit;

    *options = (ProfileOptions){.b = 90, .f = exponent, .g = exponent, .metric = metric};
    CHECK(model_fit(profile_model(options), events, &fit));
    *map = fit_plan_map(&fit, &(GridOptions){.cells = cells});
    return fit;
}

/* At f = 50 the nearest event holds all but 1e-30 of most cells; plain subtraction leaves 0. */
TEST(taking_out_a_dominant_event_leaves_the_exact_rest)
{
    Events events = scattered(6);

    for (Metric metric = METRIC_MANHATTAN; metric <= METRIC_CHEBYSHEV; metric++)
    {
        Map map;
        Fit fit = fit_for(&events, metric, 50, 2500, &map);
        EventSurfaces terms = event_surfaces_of(&events, fit_rossmo_sum(&fit), &map);
        SplitSum sum = {empty_event_sum(&terms), empty_event_sum(&terms)};
        Surface term = surface_new(&map.grid, true);

        for (int i = 0; i < events.count; i++)
        {
            fill_event_surface(&terms, &events.items[i], &term);
            split_sum_add(&sum, &term, 1);
        }
        fill_event_surface(&terms, &events.items[0], &term);
        split_sum_without(&sum, &term);
        for (size_t cell = 0; cell < grid_cells(&term.grid); cell++)
        {
            double expected = 0;

            for (int i = 1; i < events.count; i++)
            {
                double ratio = frame_distance(&events.frame, metric, events.items[i].at,
                                              cell_center(&term.grid, cell)) /
                               90;

                expected += pow(greater(ratio, 2 - ratio), -50) / events.count;
            }
            CHECK_NEAR(log(term.wide[cell]) - terms.field.curve.log_gain, log(expected), 1e-5);
        }
    }
}

TEST(influences_do_not_depend_on_the_thread_count)
{
    Events events = scattered(40);
    Map map;
    Fit fit = fit_for(&events, METRIC_EUCLIDEAN, 1.2, 40000, &map);
    const Influence *shared = jackknife_influences(&fit, &map, best);

    harness_set_threads(1);

    const Influence *alone = jackknife_influences(&fit, &map, best);

    for (int i = 0; i < events.count; i++)
        CHECK(shared[i].peak_shift == alone[i].peak_shift && shared[i].overlap == alone[i].overlap);
}

/* Tasks at this size outgrow their first scratch space and are run again. */
TEST(every_profile_is_tallied_once)
{
    Events events = scattered(FEW_EVENTS + 1);
    Map map;
    Fit fit = fit_for(&events, METRIC_MANHATTAN, 1.2, 200000, &map);
    Surface shares;

    CHECK(jackknife_stability(&fit, &map, (ZoneChoice){RULE_AREA, 1}, &shares));
    for (size_t cell = 0; cell < grid_cells(&shares.grid); cell++)
        CHECK(shares.narrow[cell] == 1);
}

TEST_ALLOCATIONS(twins_share_one_profile)
{
    Point points[FEW_EVENTS + 1] = {{400, 0}};

    for (int count = 3; count <= FEW_EVENTS + 1; count += FEW_EVENTS - 2)
    {
        Events events = plain_events(points, count);
        Map map;
        Fit fit = fit_for(&events, METRIC_EUCLIDEAN, 1.2, 200, &map);
        const Influence *influences = jackknife_influences(&fit, &map, best);
        Surface shares;

        CHECK(jackknife_stability(&fit, &map, (ZoneChoice){RULE_MINMAX, 0.5}, &shares));
        CHECK(influences[1].overlap == influences[2].overlap);
        CHECK(influences[0].overlap <= 1 && influences[0].peak_shift >= 0);
        CHECK(surface_at(&shares, surface_peak(&shares)) == 1);
    }
}

/*
 * The lattice against direct sums, and journeys, types and the back-test under a failing host.
 */
#include "harness.h"

#include "core/engine/binned_density.h"
#include "core/models/bayes.h"
#include "core/models/journey_model.h"
#include "core/studies/backtest.h"

static Point scattered(Random *random, Point center, double sigma)
{
    double x = center.x + sigma * random_normal(random);

    return (Point){x, center.y + sigma * random_normal(random)};
}

TEST(a_lattice_is_the_kernel_density_and_each_source_can_be_left_out)
{
    enum
    {
        COUNT = 200
    };
    Random random = random_stream(1, 0);
    FieldSource sources[COUNT];
    Box box = box_empty();

    for (int i = 0; i < COUNT; i++)
    {
        sources[i] = (FieldSource){scattered(&random, (Point){3, -2}, 1), 1 + i % 3};
        box = box_with(box, sources[i].at);
    }

    Lattice lattice = lattice_density(sources, COUNT, box, 0.5);

    for (int trial = 0; trial < 50; trial++)
    {
        Point place = scattered(&random, (Point){3, -2}, 1.5);
        double exact = 0;
        double parts = 0;

        for (int i = 0; i < COUNT; i++)
        {
            exact += sources[i].weight * exp(-2 * pow(length_of(place, sources[i].at), 2)) * M_2_PI;
            parts += sources[i].weight * lattice_part_from(&lattice, sources[i].at, place);
        }
        CHECK(fabs(lattice_at(&lattice, place) - exact) < 0.03 * exact + 0.3);
        CHECK(fabs(lattice_at(&lattice, place) - parts) < 1e-5 * parts + 1e-6);
    }
    CHECK(lattice_at(&lattice, (Point){1e300, 0}) == 0);
}

TEST_ALLOCATIONS(a_map_with_journeys_equals_the_scores_of_its_places)
{
    Random random = random_stream(2, 0);
    Journey items[40];
    Point sites[] = {{0, 0}, {900, 300}, {200, -700}};
    Events events = plain_events(sites, 3);
    Fit fit;

    for (int i = 0; i < 40; i++)
    {
        items[i].home = scattered(&random, (Point){800, 0}, 500);
        items[i].offence = scattered(&random, items[i].home, 4000);
    }

    Journeys journeys = journeys_prepare(items, 40);
    Map map = {{events.frame, -1000, 1000, 100, 100, 20, 20}, NULL};

    CHECK(model_fit(journey_model(bayes_model(&default_model), &journeys), &events, &fit));

    Surface surface = fit_fill(&fit, &map, SCALE_RAW);

    for (int i = 0; i < 20; i += 7)
        CHECK(fabs(surface_at(&surface, (size_t)i * 21) /
                       fit_score_at(&fit, grid_center(&map.grid, i, i)) -
                   1) < 0.02);
}

static MethodSummary typed_backtest(int threads)
{
    Random random = random_stream(3, 0);
    SolvedSeries series[6];
    Backtest backtest = {.series = series, .count = 6, .folds = 2, .min_sites = 1, .b = NAN};

    harness_set_threads(threads);
    for (int i = 0; i < 6; i++)
    {
        Point anchor = scattered(&random, (Point){0, 0}, 1000);
        Point sites[6];
        const char *type = i % 2 ? "odd" : "even";

        for (int site = 0; site <= i; site++)
            sites[site] = scattered(&random, anchor, 1000);
        series[i] = (SolvedSeries){
            .events = plain_events(sites, i + 1), .anchor = anchor, .type = {type, type}};
    }
    backtest_prepare(&backtest);
    for (int fold = 0; fold < backtest.folds; fold++)
        backtest_fold(&backtest, fold);
    CHECK(backtest_summary(&backtest, METHOD_JOURNEYS).series == 6);
    return backtest_summary(&backtest, METHOD_TYPED);
}

TEST(a_backtest_does_not_depend_on_the_threads)
{
    MethodSummary alone = typed_backtest(1);
    MethodSummary shared = typed_backtest(3);

    CHECK(alone.series >= 5 && alone.ratio == shared.ratio && alone.in_50 == shared.in_50);
}

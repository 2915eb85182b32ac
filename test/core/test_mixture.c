#include "harness.h"

#include "core/engine/normal_sums.h"
#include "core/engine/surface_arithmetic.h"
#include "core/models/sources.h"
#include "core/studies/background_draw.h"

static const Point two_groups[] = {{0, 0}, {20, 10}, {-10, 30}, {1000, 0}, {1020, -30}};

TEST(two_groups_have_two_sources)
{
    Events events = plain_events(two_groups, 5);
    Mixture mixture;

    CHECK(mixture_fit(&events, &(MixtureOptions){.sigma = 30}, &mixture));

    const Attribution *sites = mixture_sources(&mixture);

    CHECK(sites[0].source == 1 && sites[2].source == 1 && sites[4].source == 2);
    CHECK(hypot(sites[4].at.x - 1010, sites[4].at.y + 15) < 2);
}

TEST_ALLOCATIONS(a_lone_site_is_its_own_source)
{
    Events events = plain_events(two_groups + 3, 1);
    Mixture mixture;

    CHECK(mixture_fit(&events, &(MixtureOptions){.sigma = 30}, &mixture));

    Attribution site = *mixture_sources(&mixture);

    CHECK(site.source == 1 && site.probability == 1 && site.at.x == 1000);
}

TEST_ALLOCATIONS(sigma_is_inferred_from_the_sites)
{
    Events events = plain_events(two_groups + 2, 2);
    MixtureOptions options = {.sigma = NAN};
    Surface surface;
    Mixture mixture;

    CHECK(mixture_fit(&events, &options, &mixture));
    CHECK(mixture.sigma * mixture.unit > 500 && mixture.sigma * mixture.unit < 5000);
    CHECK(model_surface(mixture_model(&options), &events, &(GridOptions){.cells = 100},
                        SCALE_RELATIVE, &surface));
    CHECK(surface_range(&surface).high == 1);
}

TEST(a_map_with_a_background_holds_all_the_probability_and_agrees_with_single_places)
{
    Events events = plain_events(two_groups + 1, 2);
    Events traps = plain_events(two_groups, 3);
    Background background = background_pool(&events, &traps);
    MixtureOptions options = {30, 0, &background};
    Fit fit;
    double total = 0;

    CHECK(background.joined == 0 && model_fit(mixture_model(&options), &events, &fit));

    Map map = fit_plan_map(&fit, &(GridOptions){.cell_size = 1});
    Surface surface = fit_fill(&fit, &map, SCALE_RAW);

    for (size_t cell = 0; cell < grid_cells(&map.grid); cell++)
        total += surface_at(&surface, cell);
    CHECK_NEAR(total, 1, 0.03);
    for (int i = 0; i < 180; i += 20)
        CHECK_NEAR(surface_at(&surface, (size_t)(i * map.grid.columns + i)) /
                       fit_score_at(&fit, grid_center(&map.grid, i, i)),
                   1, 0.02);
}

TEST(binned_effort_is_close_to_the_plain_sum)
{
    enum
    {
        COUNT = 5000
    };
    Random random = random_stream(1, 0);
    Component *places = NEW(Component, COUNT);

    for (int i = 0; i < COUNT; i++)
        places[i] = (Component){{0.1 * random_normal(&random), 0.3 * random_uniform(&random)},
                                0,
                                random_uniform(&random)};

    const SurveyEffort *effort = survey_effort(places, COUNT, 0.004, 1);

    for (int trial = 0; trial < 300; trial++)
    {
        double sigma = 0.004 * pow(250, random_uniform(&random));
        Point source = places[trial].mean;
        double exact = 0;

        for (int i = 0; i < COUNT; i++)
            exact +=
                places[i].share * exp(-squared_gap(places[i].mean, source) / 2 / sigma / sigma);
        CHECK_NEAR(effort_near(effort, source, sigma) / exact, 1, 0.01);
    }
}

TEST_ALLOCATIONS(normal_sums_match_the_formula_on_a_plane_and_over_the_earth)
{
    const Crs systems[] = {crs_plain(), lonlat_crs()};

    for (int earth = 0; earth < 2; earth++)
    {
        Frame frame = frame_over(&systems[earth], (Box){10, 50, 10.06, 50.007});
        Grid grid = {frame, 10, 50.007, 1e-4, 1e-4, 600, 70};
        const FieldSource sources[] = {{{10.05, 50.001}, 2}, {{10.01, 50.008}, 0.5}};
        const double widths[] = {0.002 * frame.y_metres, 0.02 * frame.y_metres};
        Field field = {sources, 2, .curve = {.kind = CURVE_NORMAL, .scale = 1},
                       .metric = METRIC_EUCLIDEAN, .widths = widths};
        Surface sums = normal_sums(&field, &grid, 1e-9);

        for (int cell = 0; cell < 600 * 70; cell += 97)
        {
            double exact = 0;

            for (int i = 0; i < 2; i++)
            {
                double gap = frame_distance(&frame, METRIC_EUCLIDEAN, sources[i].at,
                                            grid_center(&grid, cell % 600, cell / 600));

                exact += sources[i].weight * exp(-gap * gap / 2 / widths[i] / widths[i]);
            }
            CHECK_NEAR(sums.wide[cell] / exact, 1, earth ? 2e-3 : 1e-6);
        }
    }
}

/* One place holds nearly all the weight, so the second must come from the pass over all places. */
TEST(places_are_drawn_by_weight_without_replacement)
{
    Events events = plain_events(two_groups, 2);
    Events given = plain_events(two_groups, 3);
    int seconds = 0;

    given.sites[0].weight = 3;
    given.sites[1].weight = 1e9;

    Background background = background_pool(&events, &given);
    BackgroundDraw plan = background_draw_plan(&events, &background, NULL);
    Random random = random_stream(0, 0);

    for (int run = 0; run < 4000; run++)
    {
        Events drawn = background_draw(&plan, &random);

        CHECK(drawn.site_count == 2 && drawn.items[0].at.x == 0);
        seconds += drawn.items[1].at.x == -10;
    }
    CHECK_NEAR(seconds / 4000.0, 0.75, 0.03);
}

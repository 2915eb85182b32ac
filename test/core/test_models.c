#include "harness.h"

#include "core/engine/surface_arithmetic.h"
#include "core/models/bayes.h"
#include "core/models/calibration.h"
#include "core/models/decay.h"
#include "core/models/likelihood_ascent.h"
#include "core/models/simplex.h"

static const Point two_groups[] = {{0, 0}, {30, 10}, {-10, 25}, {1000, 0}, {1020, -30}};

static double valley(const void *context, const double *at)
{
    (void)context;
    return 100 * pow(at[1] - at[0] * at[0], 2) + pow(1 - at[0], 2);
}

TEST(the_simplex_finds_the_end_of_rosenbrocks_valley)
{
    double at[] = {-1.2, 1};

    simplex_minimize(valley, NULL, at, 2, 1e-14);
    CHECK_NEAR(at[0], 1, 1e-5);
    CHECK_NEAR(at[1], 1, 1e-5);
}

TEST_ALLOCATIONS(an_exponential_scale_is_half_the_mean_journey)
{
    const double distances[] = {100, NAN, 300, 0, 800, 800};
    JourneyLengths journeys;

    CHECK(lengths_prepare(distances, 6, &journeys));
    CHECK_NEAR(decay_fit(&journeys, CURVE_EXPONENTIAL).curve.scale, 250, 1e-9);
    CHECK(decay_fit(&journeys, CURVE_TABLE).curve.knots == 3);
}

TEST(the_best_fit_to_normal_steps_is_normal)
{
    Random random = random_stream(1, 0);
    double distances[3000];
    JourneyLengths journeys;

    for (int i = 0; i < 3000; i++)
        distances[i] = 500 * sqrt(-2 * log(random_uniform(&random)));
    CHECK(lengths_prepare(distances, 3000, &journeys));

    Curve curve = decay_fit_best(&journeys).curve;

    CHECK(curve.kind == CURVE_NORMAL && curve.peak < 100 && fabs(curve.scale - 500) < 40);
}

/* On rings of growing radius, which is not how the models find their own volumes. */
static double volume_of(const BayesModel *model, const Events *events)
{
    Fit fit;
    double volume = 0;

    CHECK(model_fit(bayes_model(model), events, &fit));
    for (int ring = -120; ring < 240; ring++)
    {
        double radius = exp(ring * 0.04);
        Point places[150];
        double logs[150];

        for (int ray = 0; ray < 150; ray++)
            places[ray] = (Point){radius * cos(ray * M_PI / 75), radius * sin(ray * M_PI / 75)};
        fit_log_scores(&fit, places, 150, logs);
        for (int ray = 0; ray < 150; ray++)
            volume += radius * radius * 0.04 * M_PI / 75 * exp(logs[ray]);
    }
    return volume;
}

TEST(each_part_of_the_model_has_a_volume_of_one)
{
    Random random = random_stream(2, 0);
    BayesModel models[] = {default_model, default_model, default_model, default_model,
                           default_model};

    models[0].cluster.share = models[1].cluster.share = 0;
    models[1].center = (CenterModel){1, 8, 2.5, 0.2};
    models[2].cluster.share = 1;
    models[3].cluster = (ClusterModel){.share = 1, .width = 0.2, .sharpness = 0.1};
    models[4].cluster = (ClusterModel){.share = 1, .width = 6, .sharpness = 100};
    for (int count = 2; count < 40; count *= 4)
    {
        Point places[40];

        for (int i = 0; i < count; i++)
            places[i] = (Point){random_normal(&random) + i % 2 * 5, random_normal(&random)};

        Events events = plain_events(places, count);

        for (int i = 0; i < 5; i++)
        {
            double volume = volume_of(&models[i], &events);

            CHECK_THAT(fabs(volume - 1) < (i == 1 ? 0.02 : 0.005), "%d sites, model %d: %g", count,
                       i, volume);
        }
    }
}

static void measure_normal(const void *context, const double *unknowns, double *logs,
                           double *slopes)
{
    const double *values = context;

    for (int i = 0; i < 4; i++)
    {
        logs[i] = -pow(values[i] - unknowns[0], 2) / 2;
        if (slopes)
            slopes[i] = values[i] - unknowns[0];
    }
}

TEST_ALLOCATIONS(the_ascent_finds_a_normal_posteriors_mean)
{
    const double values[] = {2, 3, 4, 5};
    const double weights[] = {1, 1, 1, 2};
    double unknowns[MOST_ASCENT_UNKNOWNS] = {0};

    likelihood_ascend(&(Likelihood){4, 1, weights, values, measure_normal}, unknowns);
    CHECK_NEAR(unknowns[0], 19.0 / 6, 0.05);
}

TEST_ALLOCATIONS(a_probability_surface_peaks_at_one)
{
    Events events = plain_events(two_groups, 5);
    Surface surface;

    CHECK(model_surface(bayes_model(&default_model), &events, &(GridOptions){.cells = 100},
                        SCALE_RELATIVE, &surface));
    CHECK(surface_range(&surface).high == 1 && surface_range(&surface).low > 0);
}

TEST_ALLOCATIONS(a_casebook_holds_out_three_sites_of_a_series)
{
    Events events = plain_events(two_groups, 5);
    Casebook casebook = {0};

    casebook_add(&casebook, &events, (Point){5, 5});
    CHECK(casebook.anchors.count == 1 && casebook.next_events.count == 3);
    CHECK(casebook.next_events.items[2].series.count == 4);
}

TEST(anchors_beside_events_calibrate_to_narrow_kernels)
{
    Random random = random_stream(3, 0);
    Casebook casebook = {0};

    for (int series = 0; series < 40; series++)
    {
        Point places[6];

        for (int i = 0; i < 6; i++)
            places[i] = (Point){1000 * random_normal(&random), 1000 * random_normal(&random)};

        Events events = plain_events(places, 6);

        casebook_add(&casebook, &events, (Point){places[0].x + 30, places[0].y});
    }

    BayesModel model = calibrate(&casebook, NULL);

    CHECK(model.series == 40 && model.cluster.share < 0.2 && model.anchor.width < 0.1);
}

TEST_ALLOCATIONS(one_series_leaves_the_model_near_the_default)
{
    Events events = plain_events(two_groups, 3);
    Casebook casebook = {0};

    casebook_add(&casebook, &events, (Point){5, 5});

    BayesModel model = calibrate(&casebook, NULL);

    CHECK(model.series == 1 && fabs(log(model.anchor.width / default_model.anchor.width)) < 1.5);
}

#include "harness.h"

#include "core/engine/surface_arithmetic.h"
#include "core/models/bayes.h"
#include "core/models/calibration.h"
#include "core/models/center_posterior.h"
#include "core/models/decay.h"
#include "core/models/kernel_density.h"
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
TEST(both_parts_of_the_model_have_a_volume_of_one)
{
    Random random = random_stream(2, 0);
    Ladder *ladder = NEW(Ladder, 1);

    for (int count = 2; count < 40; count *= 2)
    {
        Point places[40];
        Point volumes = {0, 0};
        StandardizedSeries layout;

        for (int i = 0; i < count; i++)
            places[i] = (Point){random_normal(&random) + i % 2 * 5, random_normal(&random)};

        Events events = plain_events(places, count);

        CHECK(standardize_series(&events, &layout));

        Cloud cloud = cloud_of(&layout);
        Kernels kernels = kernels_of(&layout, &default_model.anchor, 1);

        ladder_build(ladder, &cloud, &default_model.center, FINE_LATTICE);
        for (int ring = -100; ring < 140; ring++)
            for (int ray = 0; ray < 90; ray++)
            {
                double radius = exp(ring * 0.05);
                double area = radius * radius * 0.05 * M_PI / 45;
                Point place = {radius * cos(ray * M_PI / 45), radius * sin(ray * M_PI / 45)};

                volumes.x += area * ladder_density(ladder, &cloud, place);
                volumes.y += area * kernels_density(&kernels, place);
            }
        CHECK_THAT(fabs(volumes.x - 1) < 0.02 && fabs(volumes.y - 1) < 0.01, "%d sites: %g and %g",
                   count, volumes.x, volumes.y);
    }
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

    CHECK(model.series == 40 && model.center.share < 0.1 && model.anchor.width < 0.1);
}

TEST_ALLOCATIONS(one_series_leaves_the_model_near_the_default)
{
    Events events = plain_events(two_groups, 3);
    Casebook casebook = {0};

    casebook_add(&casebook, &events, (Point){5, 5});

    BayesModel model = calibrate(&casebook, NULL);

    CHECK(model.series == 1 && fabs(log(model.anchor.width / default_model.anchor.width)) < 1.5);
}

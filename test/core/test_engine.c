/*
 * Seeded random profiles against the plain calculation, on every path through the engine.
 */
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "reference.h"

#include "core/engine/instructions.h"
#include "core/models/decay_table.h"

#define TOLERANCE 1e-5

typedef struct
{
    Events events;
    ProfilePlan plan;
    Scale scale;
    Surface surface;
} Case;

static double between(Random *random, double low, double high)
{
    return low + (high - low) * random_uniform(random);
}

static double log_between(Random *random, double low, double high)
{
    return exp(between(random, log(low), log(high)));
}

static double random_exponent(Random *random)
{
    static const double usual[] = {0, 0.33, 1, 1.2, 1.2, 1.2, 2, 4, 50};

    return random_below(random, 4) ? usual[random_below(random, 9)] : between(random, 0, 50);
}

static Grid random_grid(Random *random, int side, bool earth)
{
    Crs crs = earth ? lonlat_crs() : crs_plain();
    double far = random_below(random, 2) ? 5e6 : 0;
    Point corner = earth ? (Point){between(random, -180, 180), between(random, -40, 80)}
                         : (Point){far * random_uniform(random), far * random_uniform(random)};
    double cell = earth ? log_between(random, 1, 3e6 / side) : log_between(random, 0.01, 1000);
    Frame frame = frame_over(&crs, box_at(corner));

    if (!earth && random_below(random, 6) == 0)
        frame.skew = between(random, -0.2, 0.2);
    return (Grid){frame,
                  corner.x,
                  corner.y,
                  cell / frame.x_metres,
                  cell / frame.y_metres,
                  1 + random_below(random, side),
                  1 + random_below(random, side)};
}

/* Spread out, beyond the grid, in a tight cluster, or exactly on cell centres. */
static Events random_events(Random *random, const Grid *grid, int count, bool on_centers)
{
    Event *items = NEW(Event, count);
    int layout = random_below(random, on_centers ? 4 : 3);
    double reach = layout == 1 ? 1.2 : layout == 2 ? 0.01 : 0.5;
    bool weighted = random_below(random, 2);

    for (int i = 0; i < count; i++)
    {
        double column = grid->columns * (0.5 + between(random, -reach, reach));
        double row = grid->rows * (0.5 + between(random, -reach, reach));
        Point at = {grid->left + column * grid->cell_width, grid->top - row * grid->cell_height};

        if (layout == 3)
            at = grid_center(grid, (int)column, (int)row);
        if (grid->frame.ground == GROUND_LONLAT)
            at.y = clamped(at.y, -90, 90);
        items[i] = (Event){at, weighted ? log_between(random, 0.01, 10) : 1, i + 1, 0};
    }
    return events_in_frame(&grid->frame, items, count);
}

static Curve random_decay(Random *random, double cell)
{
    static const double values[] = {0.2, 1, 0.5, 0.6, 0.05};
    double *distances = NEW(double, 5);
    Curve curve = {.kind = (CurveKind)(1 + random_below(random, CURVE_STUDENT)),
                   .scale = cell * log_between(random, 2, 300),
                   .f = random_below(random, 3) ? between(random, 0.5, 6) : 2,
                   .knots = 5,
                   .distances = distances,
                   .values = values};

    for (int i = 0; i < 5; i++)
        distances[i] = curve.scale * (i + 0.3);
    if (curve.kind >= CURVE_NORMAL && curve.kind <= CURVE_TRUNCATED_EXPONENTIAL)
        curve.peak = cell * log_between(random, 1, 100);
    if (curve.kind == CURVE_LOGNORMAL)
        curve.scale = between(random, 0.2, 2);
    return curve;
}

static Case random_case(int seed, int side, int events, bool decay)
{
    Random random = random_stream(seed, (uint64_t)side);
    Case made = {.scale = (Scale)random_below(&random, 2)};
    Grid grid = random_grid(&random, side, random_below(&random, 3) == 0);
    double cell = grid_cell_size(&grid);
    double b = cell * (seed % 4 ? log_between(&random, 1, 100) : log_between(&random, 1e-3, 1e5));
    double f = random_exponent(&random);

    /* At distance 0 some decay curves have no logarithm, so there rounding decides a product. */
    made.events =
        random_events(&random, &grid, 1 + random_below(&random, events), !decay || seed % 3);
    made.plan.curve = decay ? random_decay(&random, cell)
                            : curve_rossmo(b, f, seed % 2 ? f : random_exponent(&random));
    made.plan.metric = (Metric)random_below(&random, 3);
    made.plan.combine = seed % 3 ? COMBINE_SUM : (Combine)(1 + random_below(&random, 2));
    made.plan.map.grid = grid;
    return made;
}

static void compute(void *context)
{
    Case *made = context;

    made->surface = profile_surface(&made->events, &made->plan, made->scale);
}

/* An error is right only if some score really is beyond a double, or all are 0. */
static bool is_out_of_range(const Case *made)
{
    const Grid *grid = &made->plan.map.grid;
    Range logs = {INFINITY, -INFINITY};

    for (int row = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++)
        {
            double score =
                reference_log_score(&made->events, &made->plan, grid_center(grid, column, row));

            logs = (Range){fmin(logs.low, score), fmax(logs.high, score)};
        }
    if (made->plan.curve.kind != CURVE_ROSSMO)
        return logs.high < -650;
    return made->scale == SCALE_RELATIVE ? logs.high - logs.low > 700
                                         : logs.high > 700 || logs.low < -700;
}

/* Multiplies the cases, for a long run. */
static int effort(void)
{
    const char *text = getenv("GEOPROF_EFFORT");

    return text ? (int)strtol(text, NULL, 10) : 1;
}

/* False if the scores are rightly refused. */
static bool check_case(Case *made, int seed, size_t stride)
{
    instructions_cap((Instructions)(seed / 12 % 3));

    const char *failure = failure_of(compute, made);

    CHECK_THAT(!failure || is_out_of_range(made), "seed %d: %s", seed, failure);
    if (failure)
        return false;

    double error = reference_error(&made->events, &made->plan, made->scale, &made->surface, stride);

    CHECK_THAT(error < TOLERANCE, "seed %d, curve %d, metric %d, combine %d: error %g", seed,
               made->plan.curve.kind, made->plan.metric, made->plan.combine, error);
    surface_free(&made->surface);
    return true;
}

static void check_cases(int count, int side, int events, size_t stride, bool decay)
{
    int computed = 0;

    count *= effort();
    for (int seed = 0; seed < count; seed++)
    {
        Case made = random_case(seed, side, events, decay);

        computed += check_case(&made, seed, stride);
    }
    CHECK(computed > count * 2 / 3);
}

TEST(small_profiles_match_the_formula_in_every_cell)
{
    check_cases(720, 70, 12, 1, false);
}

TEST(large_grids_match_the_formula)
{
    check_cases(72, 700, 8, 13, false);
}

TEST(many_events_match_the_formula)
{
    check_cases(36, 200, 1500, 97, false);
}

TEST(decay_curves_match_their_formulas)
{
    check_cases(360, 150, 10, 3, true);
}

TEST(decay_curves_of_many_events_match_their_formulas)
{
    check_cases(48, 200, 1000, 97, true);
}

/* Knots at uneven distances, with values that fall to nearly nothing and then to 0. */
static Curve fitted_table(Random *random, double cell)
{
    int knots = 3 + random_below(random, 40);
    double *distances = NEW_ZEROED(double, knots);
    double *values = NEW_ZEROED(double, knots);
    double step = cell * log_between(random, 50, 600) / knots;

    for (int i = 1; i < knots; i++)
    {
        distances[i] = distances[i - 1] + step * between(random, 0.1, 2);
        values[i - 1] = exp(-8.0 * i / knots) * between(random, 0.5, 1);
    }
    return table_curve(distances, values, knots);
}

/* With this many events, kinks are summed along rows. */
TEST(wide_rings_and_knots_of_many_events_match_the_formula)
{
    for (int seed = 0; seed < 48 * effort(); seed++)
    {
        Random random = random_stream(seed, 1);
        Grid grid = random_grid(&random, 600, seed % 2);
        double cell = grid_cell_size(&grid);
        double peak = cell * log_between(&random, 40, 400);
        Curve curves[] = {curve_rossmo(peak, between(&random, 0.1, 4), between(&random, 0.1, 4)),
                          fitted_table(&random, cell),
                          {.kind = CURVE_LINEAR, .scale = peak},
                          {.kind = CURVE_TRUNCATED_EXPONENTIAL,
                           .peak = peak,
                           .scale = peak * between(&random, 0.2, 3)}};
        Case made = {
            .events = random_events(&random, &grid, 400, true),
            .plan = {.curve = curves[seed / 2 % 4], .metric = METRIC_EUCLIDEAN, .map.grid = grid}};

        check_case(&made, seed, 1 + grid_cells(&grid) / 500);
    }
}

/* On a strip, the sweep interpolates the far sources. */
TEST(thin_grids_match_the_formula)
{
    for (int seed = 0; seed < 72 * effort(); seed++)
    {
        Case made = random_case(seed, 40, 1, seed % 5 < 2);
        Random random = random_stream(seed, 2);
        Grid *grid = &made.plan.map.grid;

        if (grid->frame.ground != GROUND_PLANE)
            continue;
        *(seed % 2 ? &grid->columns : &grid->rows) = 3000 + random_below(&random, 9000);
        made.events = random_events(&random, grid, 300, made.plan.combine == COMBINE_SUM);
        made.plan.metric = seed / 2 % 2 ? METRIC_MANHATTAN : METRIC_CHEBYSHEV;
        check_case(&made, seed, 1 + grid_cells(grid) / 500);
    }
}

/* Its faint middle lies between the places by which the sweep guesses that no cell is faint. */
TEST(a_faint_hollow_among_the_events_is_exact)
{
    Point points[9];

    for (int i = 0; i < 9; i++)
        points[i] = (Point){i % 3 * 50, floor(i / 3.0) * 50};

    Case made = {.events = plain_events(points, 9),
                 .plan.curve = {.kind = CURVE_EXPONENTIAL, .scale = 1.5}};

    made.plan.map.grid = (Grid){made.events.frame, -0.5, 100.5, 1, 1, 101, 101};
    CHECK(check_case(&made, 0, 1));
}

TEST(threads_do_not_change_a_bit)
{
    for (int seed = 1; seed <= 12; seed++)
    {
        Case made = random_case(seed, 500, 300, false);

        made.plan.curve = curve_rossmo(made.plan.curve.peak, 1.2, 1.2);
        made.plan.combine = seed % 3 ? COMBINE_SUM : COMBINE_GEOMETRIC_MEAN;
        harness_set_threads(1);
        compute(&made);

        Surface alone = made.surface;

        harness_set_threads(5);
        compute(&made);
        for (size_t cell = 0; cell < grid_cells(&alone.grid); cell++)
            CHECK(surface_at(&alone, cell) == surface_at(&made.surface, cell));
    }
}

TEST(the_curve_has_its_published_values)
{
    Curve usual = curve_rossmo(5, 1.2, 1.2);
    Curve shallow = curve_rossmo(5, 0.33, 0.666666);

    CHECK_NEAR(exp(curve_log_at(&usual, 3)), 0.097, 5e-4);
    CHECK_NEAR(exp(curve_log_at(&usual, 4)), 0.116, 5e-4);
    CHECK_NEAR(exp(curve_log_at(&shallow, 3)), 0.470, 5e-4);
    CHECK_NEAR(exp(curve_log_at(&shallow, 4)), 0.521, 5e-4);
}

TEST_ALLOCATIONS(a_profile_is_planned_and_scored)
{
    const Point points[] = {{0, 0}, {10, 3}, {4, 8}, {4, 8}, {7, 1}};
    Events events = plain_events(points, 5);
    ProfileOptions options = profile_defaults();
    ProfilePlan plan;

    for (options.metric = 0; options.metric <= METRIC_CHEBYSHEV; options.metric++)
    {
        CHECK(profile_plan(&events, &options, &(GridOptions){.cells = 400}, &plan));

        Surface surface = profile_surface(&events, &plan, SCALE_RAW);

        CHECK(reference_error(&events, &plan, SCALE_RAW, &surface, 7) < TOLERANCE);
    }
}

#include "core/studies/significance.h"

#include <string.h>

#include "core/engine/peak_search.h"
#include "core/engine/surface_arithmetic.h"
#include "core/geometry/median.h"
#include "core/geometry/moments.h"
#include "core/geometry/neighbours.h"
#include "core/host/limits.h"
#include "core/host/parallel.h"
#include "core/models/profile.h"
#include "core/studies/background_draw.h"
#include "core/studies/scatter.h"

#define MAX_RUN_CELLS 1e12
#define MAX_RUN_SITES 1e9

/* Values closer than this share differ only by rounding, and a tie must not count as extreme. */
#define TIE_SHARE 1e-6

enum
{
    MOST_REDRAWS = 1000
};

typedef struct
{
    const Fit *fit;
    const Map *map;
    const GridOptions *grid;
    Metric metric;
    bool derives_buffer;
    double least_buffer; /* to which a profile of its own would raise a run's derived b */
    Scatter scatter;
    BackgroundDraw draw;
    ChanceOptions options;
    ChanceTest *tests;
} ChanceStudy;

const char *statistic_name(Statistic statistic)
{
    static const char *const names[STATISTIC_COUNT] = {"anchor_score", "peak_score", "mnnd",
                                                       "mean_center_distance", "cmd_distance"};

    return names[statistic];
}

/* Only the best cell is put on the raw scale, so the others may be too faint for it. */
static double rossmo_peak_score(const Events *events, const ProfilePlan *plan, const Map *map)
{
    Field field = profile_field(events, plan);
    Scaling scaling =
        scale_field(&field, COMBINE_SUM, SCALE_RAW, engine_distances(&field, &map->grid), false);

    return score_finish(engine_peak_score(&field, map, scaling.wide), &scaling);
}

static double peak_score(const Fit *fit, const Map *map)
{
    if (fit_rossmo_sum(fit))
        return rossmo_peak_score(fit->events, fit_rossmo_sum(fit), map);

    Surface surface = fit_fill(fit, map, SCALE_RAW);

    return surface_range(&surface).high;
}

/* A scatter has no spacing only if its area is too small to hold two distinct points. */
static double spacing_of(const ChanceStudy *study, const Events *events)
{
    Events usual = events_usual(events);
    double spacing = mean_nearest_distance(&usual, study->metric, true);

    return isnan(spacing) ? 0 : spacing;
}

/* All but mnnd. */
static void measure_fit(const ChanceStudy *study, const Fit *fit, const Map *map,
                        double values[STATISTIC_COUNT])
{
    const Events *events = fit->events;
    const Point *anchor = study->options.anchor;

    values[STATISTIC_PEAK_SCORE] = peak_score(fit, map);
    if (!anchor)
        return;
    values[STATISTIC_ANCHOR_SCORE] = fit_score_at(fit, *anchor);
    values[STATISTIC_MEAN_CENTER_DISTANCE] =
        frame_distance(&events->frame, study->metric, *anchor, mean_center(events));
    values[STATISTIC_CMD_DISTANCE] = frame_distance(
        &events->frame, study->metric, *anchor, center_of_minimum_distance(events, study->metric));
}

/* On the series' own map. The observed series goes through the very steps that scatters do. */
static void measure_on_shared_map(const ChanceStudy *study, const Events *events,
                                  double values[STATISTIC_COUNT])
{
    ProfilePlan plan;
    Fit fit;

    values[STATISTIC_MNND] = spacing_of(study, events);
    if (!fit_part(study->fit, events, &fit))
        host_fail(FAULT_ARGUMENT, "Give a larger area.",
                  "area is too small to scatter the sites over");
    if (study->derives_buffer)
    {
        plan = *fit_profile_plan(&fit);
        plan.curve = curve_rossmo(greater(values[STATISTIC_MNND] / 2, study->least_buffer),
                                  plan.curve.f, plan.curve.g);
        fit.state = &plan;
    }
    measure_fit(study, &fit, study->map, values);
}

/* Every event of the series, with its weight and its time, at its site's place in a scatter. */
static Events moved_events(const Events *events, const Events *scatter)
{
    Event *items = NEW(Event, events->count);

    for (int i = 0; i < events->count; i++)
    {
        items[i] = events->items[i];
        items[i].at = scatter->items[items[i].site].at;
        host_tick_at((size_t)i);
    }

    Events moved = events_in_frame(&events->frame, items, events->count);

    moved.particulars = events->particulars;
    return moved;
}

static void measure_scatter(const ChanceStudy *study, Random *random,
                            double values[STATISTIC_COUNT])
{
    Events events = scatter_draw(&study->scatter, random);

    if (!fit_profile_plan(study->fit))
        events = moved_events(study->fit->events, &events);
    scatter_keep_apart(study->fit->events, &events);
    measure_on_shared_map(study, &events, values);
}

/* Judged as the real series was, for near-duplicates and far sites, but never refused. */
static Events drawn_series(const ChanceStudy *study, Random *random)
{
    Events events = background_draw(&study->draw, random);

    if (!fit_profile_plan(study->fit) && study->draw.drawn_events == 0)
        events = moved_events(study->fit->events, &events);

    bool *all = NEW(bool, events.count);

    memset(all, true, (size_t)events.count * sizeof *all);
    events = events_subset(&events, all);
    events.stray = NULL;
    return events;
}

/*
 * A draw from the background may lie anywhere, so it is fitted and mapped as a call of its own
 * would be. One too thin for that is drawn again, since the real series was not.
 */
static void measure_draw(const ChanceStudy *study, Random *random, double values[STATISTIC_COUNT])
{
    for (int trial = 0; trial < MOST_REDRAWS; trial++)
    {
        Events events = drawn_series(study, random);
        Fit fit;

        if (!model_fit(study->fit->model, &events, &fit))
            continue;

        Map map = fit_plan_map(&fit, study->grid);

        values[STATISTIC_MNND] = spacing_of(study, &events);
        measure_fit(study, &fit, &map, values);
        return;
    }
    host_fail(FAULT_DATA, "Check the background's weights.",
              "background is nearly all at one place, so series drawn from it cannot be profiled");
}

static void run_once(void *context, int run)
{
    const ChanceStudy *study = context;
    Random random = random_stream(study->options.seed, (uint64_t)run);
    double values[STATISTIC_COUNT] = {0};

    (study->options.background ? measure_draw : measure_scatter)(study, &random, values);
    for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        if (study->tests[statistic].samples)
            study->tests[statistic].samples[run] = values[statistic];
}

/* Works in shares of the largest sample, since a raw score's square may not fit a double. */
static void describe_samples(ChanceTest *test, int runs)
{
    double unit = 1e-300;
    double mean = 0;
    double squares = 0;

    for (int run = 0; run < runs; run++)
        unit = greater(unit, test->samples[run]);
    for (int run = 0; run < runs; run++)
        mean += test->samples[run] / unit;
    mean /= runs;
    for (int run = 0; run < runs; run++)
        squares += (test->samples[run] / unit - mean) * (test->samples[run] / unit - mean);

    double deviation = runs > 1 ? sqrt(squares / (runs - 1)) : (double)NAN;
    double z = (test->observed / unit - mean) / deviation;

    test->null_mean = mean * unit;
    test->null_sd = deviation * unit;
    test->z = deviation > TIE_SHARE * mean && isfinite(z) ? z : (double)NAN;
}

static void rank_observed(ChanceTest *test, Statistic statistic, int runs)
{
    /* Statistics of very many sites vary little, and then so little is no tie. */
    double tie = isnan(test->z) ? TIE_SHARE * test->observed
                                : lesser(TIE_SHARE * test->observed, 1e-4 * test->null_sd);
    int below = 0;
    int above = 0;

    for (int run = 0; run < runs; run++)
    {
        below += test->samples[run] < test->observed - tie;
        above += test->samples[run] > test->observed + tie;
    }

    double low_tail = (1.0 + runs - above) / (1.0 + runs);
    double high_tail = (1.0 + runs - below) / (1.0 + runs);

    test->percentile = (runs + below - above) / (2.0 * runs);
    if (statistic == STATISTIC_MNND)
        test->p_value = lesser(2 * lesser(low_tail, high_tail), 1);
    else if (statistic == STATISTIC_ANCHOR_SCORE || statistic == STATISTIC_PEAK_SCORE)
        test->p_value = high_tail;
    else
        test->p_value = low_tail;
}

static void require_bounded_work(int runs, double count, double limit, const char *things)
{
    if (runs * count > limit)
        host_fail(FAULT_LIMIT, "Use fewer runs, fewer cells or a smaller series.",
                  "%d runs of %.0f %s are past the limit of %.0e %s in all", runs, count, things,
                  limit, things);
}

/*
 * The shared grid may have been refined to fit the observed b. Raising every smaller b to fit that
 * grid would bias the runs, so the floor is that of the finest grid that they could have had.
 */
static double least_buffer(const Events *events, const ProfilePlan *plan,
                           const GridOptions *options)
{
    const Grid *grid = &plan->map.grid;
    Grid finest = grid_plan(&grid->frame, options, grid_extent(grid), 0);

    if (plan->curve.peak > default_buffer(events, plan->metric))
        return plan->curve.peak;
    return lesser(buffer_on_grid(MIN_DISTANCE, &finest, options), plan->curve.peak);
}

static bool is_made(Statistic statistic, const Events *events, const ChanceOptions *options)
{
    if (statistic == STATISTIC_MNND)
        return events_usual(events).site_count > 1;
    return statistic == STATISTIC_PEAK_SCORE || options->anchor;
}

void chance_require_size(const Events *events, int runs)
{
    require_bounded_work(runs, events->site_count, MAX_RUN_SITES, "sites");
}

/* Each of these plans the runs, and measures the real series. */
static void begin_scatters(ChanceStudy *study, double observed[STATISTIC_COUNT])
{
    const Events *events = study->fit->events;

    study->scatter = scatter_plan(events, study->grid->area);
    if (study->derives_buffer)
        study->least_buffer = least_buffer(events, fit_profile_plan(study->fit), study->grid);
    measure_on_shared_map(study, events, observed);
}

static void begin_draws(ChanceStudy *study, double observed[STATISTIC_COUNT])
{
    const Events *events = study->fit->events;

    study->draw = background_draw_plan(events, study->options.background,
                                       study->grid->area ? study->map : NULL);
    require_bounded_work(study->options.runs, study->draw.drawn_events, MAX_RUN_SITES, "events");
    observed[STATISTIC_MNND] = spacing_of(study, events);
    measure_fit(study, study->fit, study->map, observed);
}

void test_against_chance(const Fit *fit, const Map *map, const GridOptions *grid,
                         const ChanceOptions *options, ChanceTest tests[STATISTIC_COUNT])
{
    const Events *events = fit->events;
    const ProfilePlan *plan = fit_profile_plan(fit);
    ChanceStudy study = {.fit = fit,
                         .map = map,
                         .grid = grid,
                         .metric = plan ? plan->metric : METRIC_EUCLIDEAN,
                         .derives_buffer = plan && plan->derived,
                         .options = *options,
                         .tests = tests};
    int runs = options->runs;
    double observed[STATISTIC_COUNT] = {0};
    double cells = (double)grid_cells(&map->grid);

    require_bounded_work(runs, cells, MAX_RUN_CELLS, "cells");
    if (grid->area)
        warn_of_sites_outside(events, grid->area);
    (options->background ? begin_draws : begin_scatters)(&study, observed);
    for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        tests[statistic] = (ChanceTest){
            .samples = is_made((Statistic)statistic, events, options) ? NEW(double, runs) : NULL,
            .observed = observed[statistic]};
    parallel_for(runs, runs * (cells + 1000.0 * events->site_count), run_once, &study);
    for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++)
    {
        if (!tests[statistic].samples)
            continue;
        describe_samples(&tests[statistic], runs);
        rank_observed(&tests[statistic], (Statistic)statistic, runs);
        host_tick();
    }
}

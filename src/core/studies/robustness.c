#include "core/studies/robustness.h"

#include "core/geometry/neighbours.h"
#include "core/geometry/region.h"
#include "core/models/profile.h"
#include "core/readers/outline.h"
#include "core/readers/places.h"
#include "core/studies/event_surfaces.h"
#include "core/studies/refit.h"

/* Nanoseconds for each study of a series of up to USUAL_EVENTS. Longer ones get up to four times.
 */
#define JACKKNIFE_BUDGET 1.6e8
#define SENSITIVITY_BUDGET 7e7
#define GROWTH_BUDGET 8e7
#define CHANCE_BUDGET 2.2e8
#define LEAST_RUNS_BUDGET 3.6e8 /* the shortest test is worth more than its share */
#define USUAL_EVENTS 30.0

/* An area that leaves out more of the sites is not the ground where events can happen. */
#define MOST_SHARE_OUTSIDE 0.1

enum
{
    LEAST_RUNS = 99,
    LEAST_STEPS = 2,
    LEAST_TRIED = 4,
    SPACING_TEST_CELLS = 64,
    GROUND_SIDE = 128
};

/* Some of the events, each to be left out. */
typedef struct
{
    const VariantStudy *study;
    const Keyed *events;
    Influence *influences;
} LeavingOut;

static double budget_for(const Events *events, double usual)
{
    return usual * clamped(events->count / USUAL_EVENTS, 1, 4);
}

static void leave_one_out(void *context, int task)
{
    const LeavingOut *work = context;
    const Fit *whole = work->study->fit;
    bool *kept = NEW(bool, whole->events->count);
    Fit fit;

    memset(kept, true, (size_t)whole->events->count);
    kept[work->events[task].index] = false;

    Events rest = events_subset(whole->events, kept);

    work->influences[work->events[task].index] = (Influence){NAN, NAN};
    if (!fit_part(&(Fit){model_for_part(whole->model, &rest), &rest, whole->state}, &rest, &fit))
        return;

    Surface surface = fit_fill(&fit, work->study->map, SCALE_RELATIVE);

    work->influences[work->events[task].index] = baseline_compare(&work->study->baseline, &surface);
    surface_free(&surface);
}

/* NaN but for the events that are farthest from any other, which tend to matter most. */
static Influence *influences_of_loneliest(const VariantStudy *study, int count)
{
    const Events *events = study->fit->events;
    double *spacings =
        events->site_count > 1 ? nearest_distances(events, METRIC_EUCLIDEAN, 1) : NULL;
    Keyed *order = NEW(Keyed, events->count);
    LeavingOut work = {study, order, NEW(Influence, events->count)};

    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        int site = events->items[i].site;

        order[i] = (Keyed){spacings && events->sites[site].count == 1 ? -spacings[site] : 0, i};
        work.influences[i] = (Influence){NAN, NAN};
        host_tick_at(i);
    }
    sort_keyed(order, (size_t)events->count);
    study_run(count, 1, &study->map->grid, leave_one_out, &work);
    host_free(order);
    host_free(spacings);
    return work.influences;
}

static void keep_most_influential(const Events *events, Influence *influences, Robustness *result)
{
    Keyed *order = NEW(Keyed, events->count);
    size_t count = 0;

    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        if (!isnan(influences[i].overlap))
            order[count++] = (Keyed){influences[i].overlap, i};
        host_tick_at(i);
    }
    sort_keyed(order, count);
    for (size_t i = 0; i < count && i < LISTED_INFLUENCES; i++)
        result->influences[result->influence_count++] =
            (EventInfluence){events->items[order[i].index].ordinal, influences[order[i].index]};
    if (count == 0)
        result->jackknife = STUDY_NOT_POSSIBLE;
    host_free(order);
    host_free(influences);
}

static void study_influence(const VariantStudy *study, Robustness *result)
{
    const Events *events = study->fit->events;
    const Grid *grid = &study->map->grid;
    double budget = budget_for(events, JACKKNIFE_BUDGET);
    double affordable = budget / (refit_cost(study->fit, grid) + 4 * (double)grid_cells(grid));

    if (events->count < 2)
        return;
    if (jackknife_cost(study->fit, grid) <= budget && !model_background(study->fit->model))
    {
        result->jackknife = STUDY_WHOLE;
        keep_most_influential(
            events, jackknife_influences(study->fit, study->map, study->baseline.zone), result);
    }
    else if (affordable >= LEAST_TRIED)
    {
        result->events_tried = (int)lesser(affordable, lesser(events->count, FEW_EVENTS));
        result->jackknife = result->events_tried < events->count ? STUDY_SHORTENED : STUDY_WHOLE;
        keep_most_influential(events, influences_of_loneliest(study, result->events_tried), result);
    }
    else
        result->jackknife = STUDY_TOO_SLOW;
}

static void study_variants(const VariantStudy *study, Robustness *result)
{
    Variant variants[MAX_VARIANTS];
    int count = list_variants(study->fit, variants);
    double left = budget_for(study->fit->events, SENSITIVITY_BUDGET);
    bool cut = false;

    for (int i = 0; i < count; i++)
    {
        double cost = variant_cost(study, &variants[i]);

        cut |= cost > left;
        if (cost > left)
            continue;
        left -= cost;
        if (measure_variant(study, &variants[i]))
            result->variants[result->variant_count++] = variants[i];
    }
    if (result->variant_count > 0)
        result->sensitivity = cut ? STUDY_SHORTENED : STUDY_WHOLE;
    else if (cut)
        result->sensitivity = STUDY_TOO_SLOW;
}

static void study_steps(const RobustnessRequest *request, Point best, Robustness *result)
{
    const Fit *fit = request->fit;
    int dates = growth_dates(fit->events);
    /* The average step has only part of the series, but fills a second grid. The last needs no new
     * fit. */
    double cost = refit_cost(fit, &request->own->map.grid) + 100.0 * fit->events->count +
                  10 * (double)grid_cells(&request->own->map.grid);
    int steps = (int)lesser(1 + budget_for(fit->events, GROWTH_BUDGET) / (0.7 * cost), dates);

    if (dates < LEAST_STEPS)
        return;
    result->growth = steps < LEAST_STEPS ? STUDY_TOO_SLOW
                     : steps < dates     ? STUDY_SHORTENED
                                         : STUDY_WHOLE;
    if (steps < LEAST_STEPS)
        return;
    result->step_count = study_growth(
        &(GrowthRequest){fit, request->own, request->options, best, request->overview, steps},
        result->steps);
    if (result->step_count < LEAST_STEPS)
        result->growth = STUDY_NOT_POSSIBLE;
}

/* The most runs of 99, 199 and so on that the budget allows. */
static int affordable_runs(const Events *events, double cost)
{
    double a_run = cost + 300.0 * events->site_count;
    double runs = budget_for(events, CHANCE_BUDGET) / a_run;

    if (LEAST_RUNS * a_run > budget_for(events, LEAST_RUNS_BUDGET))
        return 0;
    return (int)clamped(floor((runs + 1) / 100) * 100 - 1, LEAST_RUNS, DEFAULT_RUNS);
}

/* Spacing does not depend on the model, so a token profile on a few cells will do to test it. */
static void test_spacing(const Events *events, const Grid *grid, const Shape *ground,
                         const ChanceOptions *options, Robustness *result)
{
    GridOptions coarse = {.cells = SPACING_TEST_CELLS};
    Map map = {grid_plan(&grid->frame, &coarse, grid_extent(grid), 0), NULL};
    ProfileOptions profile = profile_defaults();
    Fit fit;

    profile.b = grid_cell_size(&map.grid);
    profile.metric = METRIC_EUCLIDEAN;
    model_fit(profile_model(&profile), events, &fit);
    coarse.area = ground;
    test_against_chance(&fit, &map, &coarse, options, result->tests);
    result->tests[STATISTIC_PEAK_SCORE].samples = NULL;
}

/* A site in another town would stretch the random series over empty ground. */
static const Events *without_far_sites(const Events *events)
{
    if (!events->apart)
        return events;

    bool *kept = NEW(bool, events->count);
    Events *usual = NEW(Events, 1);

    for (int i = 0; i < events->count; i++)
    {
        kept[i] = site_is_usual(events, events->items[i].site);
        host_tick_at((size_t)i);
    }
    *usual = events_subset(events, kept);
    host_free(kept);
    return usual;
}

/*
 * The part of the sites' rectangle that is in the area, in cells, so that a bay does not make sites
 * on its shore look clustered. NULL if that is all of it.
 */
static const Shape *ground_among_sites(const Events *events, const Shape *area)
{
    Box box = events->extent;
    /* Random sites fall short of their rectangle's edges by this share, on average. */
    double margin = 1.0 / (events->site_count - 1);
    Point size = {box.right - box.left, box.top - box.bottom};
    Grid grid = {events->frame,
                 box.left - margin * size.x,
                 box.top + margin * size.y,
                 (1 + 2 * margin) * size.x / GROUND_SIDE,
                 (1 + 2 * margin) * size.y / GROUND_SIDE,
                 GROUND_SIDE,
                 GROUND_SIDE};
    int first = 0;

    if (!area || !(size.x > 0 && size.y > 0) || events_polar_span(events) > 0 ||
        count_sites_outside(events, area, &first) > MOST_SHARE_OUTSIDE * events->site_count)
        return NULL;

    uint8_t *inside = grid_cover(&grid, area);
    Runs runs = {0};
    Shape *ground = NULL;

    for (int i = 0; i < events->site_count; i++)
    {
        size_t cell = grid_cell_at(&grid, events->sites[i].at);

        if (cell != NO_CELL)
            inside[cell] = true;
        host_tick_at((size_t)i);
    }
    for (int cell = 0; cell < GROUND_SIDE * GROUND_SIDE; cell++)
        if (inside[cell])
            runs_add(&runs, (Run){cell / GROUND_SIDE, cell % GROUND_SIDE, cell % GROUND_SIDE + 1});
    if (runs_cells(&runs) < grid_cells(&grid))
    {
        ground = NEW(Shape, 1);
        *ground = runs_outline(&grid, &runs, false);
    }
    host_free(runs.items);
    host_free(inside);
    return ground;
}

static void study_chance(const RobustnessRequest *request, Robustness *result)
{
    const Events *events =
        request->background ? request->fit->events : without_far_sites(request->fit->events);
    Map map = {request->own->map.grid, NULL};
    GridOptions grid = {.cell_size = request->options->cell_size, .cells = request->options->cells};
    ChanceOptions options = {.runs = affordable_runs(events, refit_cost(request->fit, &map.grid)),
                             .background = request->background};
    Fit fit = *request->fit;

    /* Every scatter of two sites is the series itself or its mirror image. */
    if (events->site_count < (request->background ? 2 : 3))
        return;
    grid.area = request->background ? NULL : ground_among_sites(events, request->options->area);
    result->within_area = grid.area != NULL;
    if (options.runs >= LEAST_RUNS && !model_background(fit.model) &&
        (events == fit.events || fit_part(request->fit, events, &fit)))
        test_against_chance(&fit, &map, &grid, &options, result->tests);
    else if ((options.runs = affordable_runs(events, 200.0 * events->site_count)) >= LEAST_RUNS)
        test_spacing(events, &map.grid, grid.area, &options, result);
    result->runs = options.runs;
    result->chance_sites = events->site_count;
    result->chance = options.runs < LEAST_RUNS     ? STUDY_TOO_SLOW
                     : options.runs < DEFAULT_RUNS ? STUDY_SHORTENED
                                                   : STUDY_WHOLE;
}

static void study_changes(const RobustnessRequest *request, Robustness *result)
{
    const Map *map = &request->own->map;
    Surface surface = fit_fill(request->fit, map, SCALE_RELATIVE);
    ZoneChoice zone = steadiness_zone(request->fit, map,
                                      request->own->cut ? request->options : &(GridOptions){0});
    VariantStudy study = {request->fit, map, baseline_of(&surface, zone), request->watched};

    result->zone_area = zone_measure(&surface, study.baseline.best).area;
    study_influence(&study, result);
    study_variants(&study, result);
    study_steps(request, study.baseline.peak, result);
    surface_free(&surface);
}

Robustness study_robustness(const RobustnessRequest *request)
{
    const Events *events = request->fit->events;
    Robustness result = {0};

    /* Even the profile to compare with may be too slow to make again. */
    if (refit_cost(request->fit, &request->own->map.grid) <= budget_for(events, SENSITIVITY_BUDGET))
        study_changes(request, &result);
    else
    {
        result.jackknife = result.sensitivity = STUDY_TOO_SLOW;
        result.growth = growth_dates(events) >= LEAST_STEPS ? STUDY_TOO_SLOW : STUDY_NOT_POSSIBLE;
    }
    study_chance(request, &result);
    return result;
}

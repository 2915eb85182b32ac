#include "core/studies/sensitivity.h"

#include "core/engine/running_sums.h"
#include "core/host/limits.h"
#include "core/readers/places.h"
#include "core/readers/ranking.h"
#include "core/readers/zones.h"
#include "core/studies/event_surfaces.h"

#define LARGEST_DEFAULT_FACTOR 1.4

/* How far rounding can move a score between a sum of terms and the same profile made afresh. */
#define ROUNDING 5e-7

typedef struct
{
    const Events *events;
    const ProfilePlan *plan;
    const SensitivityOptions *options;
    int shortest;
    CellWeights weights;
    size_t anchor_cell;
    Trial *trials;
} SensitivityStudy;

SensitivityOptions sensitivity_defaults(void)
{
    static const double factors[] = {0.6, 0.8, 0.9, 1, 1.1, 1.2, LARGEST_DEFAULT_FACTOR};

    return (SensitivityOptions){.factors = factors,
                                .factor_count = sizeof factors / sizeof *factors};
}

void sensitivity_fit_plan(const Events *events, const GridOptions *grid_options,
                          const SensitivityOptions *options, ProfilePlan *plan)
{
    double b = plan->curve.peak;
    Range factors = {INFINITY, 0};

    for (int i = 0; i < options->factor_count; i++)
    {
        double factor = options->factors[i];

        if (!(b * factor >= MIN_DISTANCE && b * factor <= MAX_COORDINATE))
            host_fail(FAULT_RANGE, "Use factors near 1.",
                      "element %d of factors makes b %.6g, which is out of range", i + 1,
                      b * factor);
        factors = (Range){lesser(factors.low, factor), greater(factors.high, factor)};
    }
    if (!grid_options->area && factors.high > LARGEST_DEFAULT_FACTOR)
        plan->map.grid = grid_plan(&events->frame, grid_options,
                                   default_area(events, plan->metric, b * factors.high), b);
    if (b * factors.low < grid_cell_size(&plan->map.grid) / 2)
        host_remark(REMARK_WARNING, "Use factors nearer 1, a smaller area or a smaller cell_size.",
                    "cells of %.6g are too coarse to sample the buffer ring at factor %.6g",
                    grid_cell_size(&plan->map.grid), factors.low);
}

static double weight_near(const SensitivityStudy *study, const Surface *surface, double score)
{
    return band_weight(surface, &study->weights,
                       (Band){score * (1 - ROUNDING), score * (1 + ROUNDING)});
}

/* Whether rounding alone could move a cell into a zone, or past the anchor's. */
static bool is_close_call(const SensitivityStudy *study, const Surface *surface,
                          const double *thresholds)
{
    double score = cell_score(surface, study->anchor_cell);

    for (int zone = 0; zone < SENSITIVITY_ZONES; zone++)
        if (weight_near(study, surface, thresholds[zone]) > 0)
            return true;
    return !isnan(score) &&
           weight_near(study, surface, score) >
               row_weight(&study->weights, cell_row(&surface->grid, study->anchor_cell));
}

/* Fills in all but the error distances. If `wary`, it declines a close call. */
static bool read_trial(const SensitivityStudy *study, const Surface *surface, bool wary,
                       Trial *trial)
{
    Levels levels = default_levels(RULE_MINMAX);
    double thresholds[SENSITIVITY_ZONES];

    zone_thresholds(surface, &levels, thresholds);
    if (wary && is_close_call(study, surface, thresholds))
        return false;
    for (int i = 0; i < SENSITIVITY_ZONES; i++)
    {
        Runs runs = band_runs(surface, zone_band(thresholds, i, true));
        Zone zone = zone_of_runs(&surface->grid, &study->weights, &runs);

        trial->zones[i] = (SensitivityZone){zone.cells, zone.area, zone.barycenter, NAN};
        host_free(runs.items);
    }
    trial->hit_score = study->options->anchor
                           ? surface_hit_score(surface, cell_score(surface, study->anchor_cell))
                           : (double)NAN;
    return true;
}

static void read_afresh(const SensitivityStudy *study, const ProfilePlan *plan, Trial *trial)
{
    Events part = events_of_part(study->events, trial->events, NO_EVENT);
    Surface surface = profile_surface(&part, plan, SCALE_RELATIVE);

    read_trial(study, &surface, false, trial);
    surface_free(&surface);
    events_free(&part);
}

static Trial *begin_trial(const SensitivityStudy *study, const ProfilePlan *plan, int events,
                          int factor)
{
    Trial *trial =
        &study->trials[(events - study->shortest) * study->options->factor_count + factor];

    *trial =
        (Trial){.events = events, .factor = study->options->factors[factor], .b = plan->curve.peak};
    return trial;
}

/* All the trials of one factor but the last, each from the one before. */
static void grow_series(const SensitivityStudy *study, const ProfilePlan *plan, int factor)
{
    const Events *events = study->events;
    EventSurfaces terms = event_surfaces_of(events, plan, &plan->map);
    Surface sum = empty_event_sum(&terms);
    Surface term = surface_new(&sum.grid, true);
    Surface narrow = surface_new(&sum.grid, false);

    for (int count = 1; count < events->count; count++)
    {
        fill_event_surface(&terms, &events->items[count - 1], &term);
        sum_add(&sum, &term);
        if (count < study->shortest)
            continue;

        Trial *trial = begin_trial(study, plan, count, factor);
        const Surface *scores = event_sum_scores(&sum, &narrow);

        if (!scores || !read_trial(study, scores, count <= FEW_EVENTS, trial))
            read_afresh(study, plan, trial);
    }
    surface_free(&narrow);
    surface_free(&term);
    surface_free(&sum);
}

static void try_factor(void *context, int factor)
{
    const SensitivityStudy *study = context;
    ProfilePlan plan = *study->plan;

    plan.curve =
        curve_rossmo(plan.curve.peak * study->options->factors[factor], plan.curve.f, plan.curve.g);
    read_afresh(study, &plan, begin_trial(study, &plan, study->events->count, factor));
    if (study->shortest < study->events->count)
        grow_series(study, &plan, factor);
}

/* All events at factor 1, which the trials need not include. */
static Trial reference_trial(const SensitivityStudy *study, int count)
{
    Trial trial = {.events = study->events->count};

    for (int i = count - study->options->factor_count; i < count; i++)
        if (study->trials[i].factor == 1)
            return study->trials[i];
    read_afresh(study, study->plan, &trial);
    return trial;
}

static void measure_errors(const SensitivityStudy *study, int count)
{
    const Point *anchor = study->options->anchor;
    Trial reference = anchor ? (Trial){0} : reference_trial(study, count);

    for (int i = 0; i < count; i++)
    {
        SensitivityZone *zones = study->trials[i].zones;

        for (int zone = 0; zone < SENSITIVITY_ZONES; zone++)
            zones[zone].error_distance =
                frame_distance(&study->events->frame, METRIC_EUCLIDEAN, zones[zone].barycenter,
                               anchor ? *anchor : reference.zones[zone].barycenter);
        host_tick_at((size_t)i);
    }
}

Trial *sensitivity_trials(const Events *events, const ProfilePlan *plan,
                          const SensitivityOptions *options, int *count)
{
    const Grid *grid = &plan->map.grid;
    SensitivityStudy study = {.events = events,
                              .plan = plan,
                              .options = options,
                              .shortest =
                                  options->from_event > 0 ? options->from_event : events->count};
    int lengths = events->count - study.shortest + 1;

    *count = 0;
    if (lengths < 1 || options->factor_count < 1)
        return NULL;
    /* A growing series passes over the grid for its early events too. */
    study_require_size((double)options->factor_count * (lengths > 1 ? events->count : 1), grid,
                       "Use fewer factors or cells, or leave from_event NULL.");
    *count = lengths * options->factor_count;
    study.weights = cell_weights(grid);
    study.anchor_cell = options->anchor ? grid_cell_at(grid, *options->anchor) : NO_CELL;
    study.trials = NEW(Trial, *count);
    study_run(options->factor_count, lengths, grid, try_factor, &study);
    measure_errors(&study, *count);
    host_free(study.weights.rows);
    return study.trials;
}

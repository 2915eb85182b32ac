#include "core/linkage/targets.h"

#include <float.h>

#include "core/geometry/neighbours.h"
#include "core/host/parallel.h"
#include "core/host/sort.h"
#include "core/linkage/preferences.h"
#include "core/linkage/similarity.h"
#include "core/readers/places.h"

enum
{
    SIDE = 8, /* of the grid that samples a line or a polygon */
    SAMPLED_EVENTS = 256,
    TARGETS_A_TASK = 1024
};

typedef struct
{
    const TraitTable *traits;
    int sets[SAMPLED_EVENTS];
    int set_count;
    Target *targets;
    size_t count;
} LikenessJob;

static void add_point(TargetList *list, Point point)
{
    GROW(list->points, list->point_capacity, list->point_count + 1);
    list->points[list->point_count++] = point;
}

static void mark_cells(void *marks, Run run)
{
    for (int column = run.first; column < run.end; column++)
        ((bool *)marks)[run.row * SIDE + column] = true;
}

static void spread_points(TargetList *list, const Frame *frame, const Shape *place)
{
    Box box = shape_extent(place);
    double least = greater(box.right - box.left, box.top - box.bottom) * 1e-6;
    Grid grid = {*frame,
                 box.left,
                 box.top,
                 greater(box.right - box.left, least) / SIDE,
                 greater(box.top - box.bottom, least) / SIDE,
                 SIDE,
                 SIDE};
    bool marks[SIDE * SIDE] = {0};

    if (grid.cell_width > 0 && grid.cell_height > 0)
        place_visit(&grid, place, false, mark_cells, marks);
    for (int cell = 0; cell < SIDE * SIDE; cell++)
        if (marks[cell])
            add_point(list, grid_center(&grid, cell % SIDE, cell / SIDE));
}

void targets_add(TargetList *list, const Frame *frame, const Shape *place, int ordinal,
                 double weight)
{
    size_t first = list->point_count;
    bool only_points = true;

    for (size_t i = 0; i < place->part_count; i++)
        only_points &= place->parts[i].kind == PART_POINT;
    if (!only_points)
        spread_points(list, frame, place);
    /* A sliver may hold no cell's centre. */
    for (size_t i = 0, none = list->point_count == first; none && i < place->point_count; i++)
        add_point(list, place->points[i]);
    GROW(list->items, list->capacity, list->count + 1);
    list->items[list->count++] =
        (Target){ordinal, 0, first, list->point_count - first, weight, 0, 0};
}

static double last_start(const Events *events)
{
    double last = -INFINITY;

    for (int i = 0; i < events->count; i++)
    {
        last = fmax(last, event_window(events, &events->items[i]).start);
        host_tick_at((size_t)i);
    }
    return last;
}

/* For each target, the logarithm of its weight times the forecast's mean over it. */
static Keyed *forecast_scores(const TargetList *list, const Particulars *places,
                              const Fit *forecast)
{
    double *logs = NEW(double, list->point_count);
    Keyed *scores = NEW(Keyed, list->count);
    double last_day = floor(last_start(forecast->events));

    fit_log_scores(forecast, list->points, list->point_count, logs);
    for (size_t i = 0; i < list->count; i++)
    {
        const Target *target = &list->items[i];
        const double *own = logs + target->first_point;
        bool closed = places && places[target->ordinal - 1].until < last_day;
        double best = -DBL_MAX;
        double total = 0;

        for (size_t point = 0; point < target->point_count; point++)
            best = greater(best, own[point]);
        for (size_t point = 0; point < target->point_count && !closed; point++)
            total += exp(own[point] - best) / (double)target->point_count;
        scores[i] = (Keyed){best + log(total) + log(target->weight), i};
        host_tick();
    }
    host_free(logs);
    return scores;
}

static double best_of(const Keyed *scores, size_t count)
{
    double best = -DBL_MAX;

    for (size_t i = 0; i < count; i++)
    {
        best = greater(best, scores[i].key);
        host_tick_at(i);
    }
    return best;
}

/* A site counts once, however often it was chosen: returning to it shows no new preference. */
static double *chosen_totals(const Events *events, const TraitTable *traits, int event_set)
{
    double *totals = NEW_ZEROED(double, traits->node_count);

    for (const Event *event = events->items; event < events->items + events->count; event++)
    {
        add_trait_shares(trait_set(traits, event_set + event->ordinal - 1),
                         event->weight / events->sites[event->site].weight, totals);
        host_tick();
    }
    return totals;
}

static void weigh_by_preference(const TargetList *list, const Events *events,
                                const TraitTable *traits, int event_set, Keyed *scores)
{
    TraitTotals totals = {chosen_totals(events, traits, event_set),
                          NEW_ZEROED(double, traits->node_count),
                          NEW_ZEROED(double, traits->node_count)};
    NeighbourIndex *sites = neighbour_index_of_sites(events, METRIC_EUCLIDEAN);
    double best = best_of(scores, list->count);

    for (size_t i = 0; i < list->count; i++)
    {
        TraitSet set = trait_set(traits, list->items[i].ordinal - 1);

        add_trait_shares(set, 1, totals.listed);
        /* The forecast peaks at a site because it was chosen, which would hide the preference.
         * Its square root keeps the few places beside the sites from deciding the rest. */
        if (neighbours_count(sites, list->points[list->items[i].first_point], 0) == 0)
            add_trait_shares(set, exp((scores[i].key - best) / 2), totals.reached);
        host_tick();
    }

    const double *preferences = log_preferences(traits, totals);

    for (size_t i = 0; i < list->count; i++)
    {
        scores[i].key +=
            log_preference_for(preferences, trait_set(traits, list->items[i].ordinal - 1));
        host_tick();
    }
}

static void measure_likeness(void *context, int task)
{
    const LikenessJob *job = context;
    size_t first = (size_t)task * TARGETS_A_TASK;

    for (size_t i = first; i < job->count && i < first + TARGETS_A_TASK; i++)
    {
        TraitSet set = trait_set(job->traits, job->targets[i].ordinal - 1);
        SimilarityMean mean = {0};

        for (int event = 0; event < job->set_count && set.first < set.end; event++)
            similarity_add(&mean, job->traits, set, trait_set(job->traits, job->sets[event]));
        job->targets[i].similarity = similarity_mean(mean);
        host_tick();
    }
}

/* Evenly through the events in the order of their traits, which the input's does not change. */
static void sample_events(LikenessJob *job, const Events *events, int event_set)
{
    Keyed *order = NEW(Keyed, events->count);

    for (int i = 0; i < events->count; i++)
    {
        int set = event_set + events->items[i].ordinal - 1;

        order[i] =
            (Keyed){(double)trait_set_hash(job->traits, trait_set(job->traits, set)), (size_t)set};
        host_tick();
    }
    sort_keyed(order, (size_t)events->count);
    job->set_count = (int)lesser(events->count, SAMPLED_EVENTS);
    for (int i = 0; i < job->set_count; i++)
        job->sets[i] = (int)order[(int64_t)i * events->count / job->set_count].index;
}

Target *rank_targets(const TargetList *list, const Particulars *places, const Fit *forecast,
                     const TraitTable *traits, int event_set)
{
    Keyed *scores = forecast_scores(list, places, forecast);
    LikenessJob job = {.traits = traits, .targets = NEW(Target, list->count), .count = list->count};

    if (traits->key_count > 0)
        weigh_by_preference(list, forecast->events, traits, event_set, scores);

    double best = best_of(scores, list->count);

    for (size_t i = 0; i < list->count; i++)
        scores[i].key = best - scores[i].key;
    sort_keyed(scores, list->count);
    for (size_t i = 0; i < list->count; i++)
    {
        Target *target = &job.targets[i];

        *target = list->items[scores[i].index];
        target->score = exp(-scores[i].key);
        target->rank = i > 0 && scores[i].key == scores[i - 1].key ? target[-1].rank : (int)i + 1;
        host_tick_at(i);
    }
    sample_events(&job, forecast->events, event_set);
    parallel_for((int)((job.count + TARGETS_A_TASK - 1) / TARGETS_A_TASK),
                 20.0 * (double)job.count * job.set_count, measure_likeness, &job);
    return job.targets;
}

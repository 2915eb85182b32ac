#include "core/studies/jackknife.h"

#include <stdatomic.h>

#include "core/engine/running_sums.h"
#include "core/host/sort.h"
#include "core/studies/event_surfaces.h"

#define OVERLAP_LEVEL 0.05

/* Events of one site and weight: leaving out any of them gives the same profile. */
typedef struct
{
    int event; /* the first of them */
    int count;
} Twins;

typedef struct Jackknife Jackknife;

/* Reads the profile without one of `twins[index]`. It runs inside a task. */
typedef void (*ProfileReader)(const Jackknife *jackknife, int index, const Surface *profile);

struct Jackknife
{
    const Events *events;
    const ProfilePlan *plan;
    Twins *twins; /* by site, then weight, so that sums do not depend on the input's order */
    int twins_count;
    int *twins_of; /* by event */
    EventSurfaces terms;
    SplitSum sum; /* only for more than FEW_EVENTS */
    ProfileReader read;
    void *reading;
};

typedef struct
{
    Surface full;
    Point peak;
    Band best;
    Influence *influences; /* by twins */
} Comparison;

typedef struct
{
    Rule rule;
    double level;
    atomic_int *steps; /* how many more zones hold each cell than the cell before it */
} Tally;

static Keyed *by_site_and_weight(const Events *events)
{
    size_t count = (size_t)events->count;
    Keyed *order = NEW(Keyed, count);

    for (size_t i = 0; i < count; i++)
        order[i] = (Keyed){events->items[i].weight, i};
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++)
    {
        order[i].key = events->items[order[i].index].site;
        host_tick_at(i);
    }
    sort_keyed(order, count);
    return order;
}

static Jackknife jackknife_new(const Events *events, const ProfilePlan *plan)
{
    static const char hint[] = "Use fewer cells, or snap the events to fewer sites.";

    study_require_size(events->site_count, &plan->map.grid, hint);

    Jackknife jackknife = {.events = events,
                           .plan = plan,
                           .twins = NEW(Twins, events->count),
                           .twins_of = NEW(int, events->count)};
    Keyed *order = by_site_and_weight(events);
    const Event *last = NULL;

    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        const Event *event = &events->items[order[i].index];

        if (!last || event->site != last->site || event->weight != last->weight)
            jackknife.twins[jackknife.twins_count++] = (Twins){(int)order[i].index, 0};
        jackknife.twins[jackknife.twins_count - 1].count++;
        jackknife.twins_of[order[i].index] = jackknife.twins_count - 1;
        last = event;
        host_tick_at(i);
    }
    host_free(order);
    study_require_size(jackknife.twins_count, &plan->map.grid, hint);
    return jackknife;
}

static void jackknife_free(Jackknife *jackknife)
{
    host_free(jackknife->twins);
    host_free(jackknife->twins_of);
}

static void leave_out_afresh(void *context, int index)
{
    const Jackknife *jackknife = context;
    Surface profile = profile_of_part(jackknife->events, jackknife->plan, jackknife->events->count,
                                      jackknife->twins[index].event);

    jackknife->read(jackknife, index, &profile);
    surface_free(&profile);
}

static void leave_out_of_sum(void *context, int index)
{
    const Jackknife *jackknife = context;
    Surface sum = surface_new(&jackknife->plan->map.grid, true);
    Surface narrow = surface_new(&sum.grid, false);

    fill_event_surface(&jackknife->terms, &jackknife->events->items[jackknife->twins[index].event],
                       &sum);
    split_sum_without(&jackknife->sum, &sum);

    const Surface *profile = event_sum_scores(&sum, &narrow);

    if (profile)
        jackknife->read(jackknife, index, profile);
    else
        leave_out_afresh(context, index);
    surface_free(&narrow);
    surface_free(&sum);
}

static void add_all_terms(Jackknife *jackknife)
{
    Surface term = surface_new(&jackknife->plan->map.grid, true);

    jackknife->terms = event_surfaces_of(jackknife->events, jackknife->plan);
    jackknife->sum.largest = empty_event_sum(&jackknife->terms);
    jackknife->sum.rest = empty_event_sum(&jackknife->terms);
    for (const Twins *twins = jackknife->twins; twins < jackknife->twins + jackknife->twins_count;
         twins++)
    {
        fill_event_surface(&jackknife->terms, &jackknife->events->items[twins->event], &term);
        split_sum_add(&jackknife->sum, &term, twins->count);
    }
    surface_free(&term);
}

static void read_all(Jackknife *jackknife, ProfileReader read, void *reading)
{
    const Grid *grid = &jackknife->plan->map.grid;

    jackknife->read = read;
    jackknife->reading = reading;
    if (jackknife->events->count <= FEW_EVENTS)
    {
        study_run(jackknife->twins_count, 1, grid, leave_out_afresh, jackknife);
        return;
    }
    add_all_terms(jackknife);
    study_run(jackknife->twins_count, 1, grid, leave_out_of_sum, jackknife);
    surface_free(&jackknife->sum.largest);
    surface_free(&jackknife->sum.rest);
}

static Point peak_of(const Surface *profile)
{
    return cell_center(&profile->grid, surface_peak(profile));
}

static Band best_of(const Surface *profile)
{
    return band_from(zone_threshold(profile, RULE_AREA, OVERLAP_LEVEL));
}

static void compare_profile(const Jackknife *jackknife, int index, const Surface *profile)
{
    const Comparison *comparison = jackknife->reading;

    comparison->influences[index] = (Influence){
        frame_distance(&profile->grid.frame, METRIC_EUCLIDEAN, comparison->peak, peak_of(profile)),
        zone_overlap(&comparison->full, comparison->best, profile, best_of(profile))};
}

Influence *jackknife_influences(const Events *events, const ProfilePlan *plan)
{
    Jackknife jackknife = jackknife_new(events, plan);
    Comparison comparison = {.full = profile_surface(events, plan, SCALE_RELATIVE),
                             .influences = NEW(Influence, jackknife.twins_count)};
    Influence *influences = NEW(Influence, events->count);

    comparison.peak = peak_of(&comparison.full);
    comparison.best = best_of(&comparison.full);
    read_all(&jackknife, compare_profile, &comparison);
    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        influences[i] = comparison.influences[jackknife.twins_of[i]];
        host_tick_at(i);
    }
    host_free(comparison.influences);
    surface_free(&comparison.full);
    jackknife_free(&jackknife);
    return influences;
}

/* Counts only after its last allocation, so a task that is run again never counts twice. */
static void tally_zone(const Jackknife *jackknife, int index, const Surface *profile)
{
    const Tally *tally = jackknife->reading;
    int count = jackknife->twins[index].count;
    Runs runs = band_runs(profile, band_from(zone_threshold(profile, tally->rule, tally->level)));

    for (size_t i = 0; i < runs.count; i++)
    {
        Run run = runs.items[i];

        atomic_fetch_add(&tally->steps[cell_index(&profile->grid, run.first, run.row)], count);
        atomic_fetch_sub(&tally->steps[cell_index(&profile->grid, run.end, run.row)], count);
    }
    host_free(runs.items);
}

Surface jackknife_stability(const Events *events, const ProfilePlan *plan, Rule rule, double level)
{
    size_t cells = grid_cells(&plan->map.grid);
    Jackknife jackknife = jackknife_new(events, plan);
    Tally tally = {rule, level, NEW_ZEROED(atomic_int, cells + 1)};

    read_all(&jackknife, tally_zone, &tally);

    Surface shares = surface_new(&plan->map.grid, false);
    int zones = 0;

    for (size_t cell = 0; cell < cells; cell++)
    {
        zones += atomic_load(&tally.steps[cell]);
        shares.narrow[cell] = (float)((double)zones / events->count);
        host_tick_at(cell);
    }
    shares.complete = true;
    surface_keep(&shares, plan->map.inside);
    host_free((void *)tally.steps);
    jackknife_free(&jackknife);
    return shares;
}

#include "core/studies/jackknife.h"

#include <stdatomic.h>

#include "core/engine/running_sums.h"
#include "core/host/sort.h"
#include "core/studies/event_surfaces.h"

#define STEADINESS_SHARE 0.05

/* A zone that filled a small map would always overlap itself. */
#define MOST_OF_THE_MAP 0.5

/* Events of one site, weight and time: leaving out any of them gives the same profile. */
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
    const Fit *fit;
    const Map *map;
    Twins *twins; /* by site, then weight, so that sums do not depend on the input's order */
    int twins_count;
    int *twins_of; /* by event */
    EventSurfaces terms;
    SplitSum sum; /* only for more than FEW_EVENTS under Rossmo's sum */
    ProfileReader read;
    void *reading;
};

typedef struct
{
    Baseline baseline;
    Influence *influences; /* by twins */
} Comparison;

typedef struct
{
    ZoneChoice zone;
    atomic_int profiles;
    atomic_int *steps; /* how many more zones hold each cell than the cell before it */
} ZoneTally;

static Keyed *by_point_and_weight(const Events *events)
{
    size_t count = (size_t)events->count;
    Keyed *order = NEW(Keyed, count);

    for (size_t i = 0; i < count; i++)
        order[i] = (Keyed){events->items[i].weight, i};
    sort_keyed(order, count);
    /* By their own coordinates, since the events of one site may be near-duplicates. */
    for (int by_x = 0; by_x < 2; by_x++)
    {
        for (size_t i = 0; i < count; i++)
        {
            Point at = events->items[order[i].index].at;

            order[i].key = by_x ? at.x : at.y;
            host_tick_at(i);
        }
        sort_keyed(order, count);
    }
    return order;
}

static bool same_number(double one, double other)
{
    return one == other || (isnan(one) && isnan(other));
}

static bool are_twins(const Fit *fit, const Event *one, const Event *other)
{
    const Particulars *all = fit->events->particulars;

    if (one->at.x != other->at.x || one->at.y != other->at.y || one->weight != other->weight)
        return false;
    return !all || fit_profile_plan(fit) ||
           (same_number(all[one->ordinal - 1].occurred, all[other->ordinal - 1].occurred) &&
            same_number(all[one->ordinal - 1].until, all[other->ordinal - 1].until));
}

static Jackknife jackknife_new(const Fit *fit, const Map *map)
{
    const Events *events = fit->events;
    static const char hint[] = "Use fewer cells, or snap the events to fewer sites.";

    study_require_size(events->site_count, &map->grid, hint);

    Jackknife jackknife = {.events = events,
                           .fit = fit,
                           .map = map,
                           .twins = NEW(Twins, events->count),
                           .twins_of = NEW(int, events->count)};
    Keyed *order = by_point_and_weight(events);
    const Event *last = NULL;

    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        const Event *event = &events->items[order[i].index];

        if (!last || !are_twins(fit, last, event))
            jackknife.twins[jackknife.twins_count++] = (Twins){(int)order[i].index, 0};
        jackknife.twins[jackknife.twins_count - 1].count++;
        jackknife.twins_of[order[i].index] = jackknife.twins_count - 1;
        last = event;
        host_tick_at(i);
    }
    host_free(order);
    study_require_size(jackknife.twins_count, &map->grid, hint);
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
    Events rest =
        events_of_part(jackknife->events, jackknife->events->count, jackknife->twins[index].event);
    Fit fit;

    if (fit_part(jackknife->fit, &rest, &fit))
    {
        Surface profile = fit_fill(&fit, jackknife->map, SCALE_RELATIVE);

        jackknife->read(jackknife, index, &profile);
        surface_free(&profile);
    }
    events_free(&rest);
}

static void leave_out_of_sum(void *context, int index)
{
    const Jackknife *jackknife = context;
    Surface sum = surface_new(&jackknife->map->grid, true);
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
    Surface term = surface_new(&jackknife->map->grid, true);

    jackknife->terms =
        event_surfaces_of(jackknife->events, fit_rossmo_sum(jackknife->fit), jackknife->map);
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
    const Grid *grid = &jackknife->map->grid;

    jackknife->read = read;
    jackknife->reading = reading;
    if (!fit_profile_plan(jackknife->fit))
    {
        /* As tasks whatever the map's size, since only a task gives a fit's memory back. */
        parallel_for(jackknife->twins_count, 1e6 * jackknife->twins_count, leave_out_afresh,
                     jackknife);
        return;
    }
    if (jackknife->events->count <= FEW_EVENTS || !fit_rossmo_sum(jackknife->fit))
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

static Band best_of(const Surface *profile, ZoneChoice zone)
{
    return band_from(zone_threshold(profile, zone.rule, zone.level));
}

static double mapped_area(const Map *map)
{
    double area = 0;

    for (int row = 0; row < map->grid.rows; row++)
    {
        int cells = map->inside ? 0 : map->grid.columns;

        for (int column = 0; map->inside && column < map->grid.columns; column++)
            cells += map->inside[cell_index(&map->grid, column, row)];
        area += cells * grid_cell_area(&map->grid, row);
        host_tick();
    }
    return area;
}

ZoneChoice steadiness_zone(const Fit *fit, const Map *map, const GridOptions *options)
{
    const ProfilePlan *plan = fit_profile_plan(fit);
    double own = plan && !options->area
                     ? 0
                     : series_own_area(fit->events, plan && plan->curve.kind == CURVE_ROSSMO
                                                        ? plan->curve.peak
                                                        : (double)NAN);

    if (!(own > 0))
        return (ZoneChoice){RULE_AREA, STEADINESS_SHARE};
    return (ZoneChoice){RULE_SIZE,
                        lesser(STEADINESS_SHARE * own, MOST_OF_THE_MAP * mapped_area(map))};
}

Baseline baseline_of(const Surface *surface, ZoneChoice zone)
{
    return (Baseline){surface, zone, peak_of(surface), best_of(surface, zone)};
}

Influence baseline_compare(const Baseline *baseline, const Surface *other)
{
    return (Influence){
        frame_distance(&other->grid.frame, METRIC_EUCLIDEAN, baseline->peak, peak_of(other)),
        zone_overlap(baseline->surface, baseline->best, other, best_of(other, baseline->zone))};
}

static void compare_profile(const Jackknife *jackknife, int index, const Surface *profile)
{
    const Comparison *comparison = jackknife->reading;

    comparison->influences[index] = baseline_compare(&comparison->baseline, profile);
}

Influence *jackknife_influences(const Fit *fit, const Map *map, ZoneChoice zone)
{
    const Events *events = fit->events;
    Jackknife jackknife = jackknife_new(fit, map);
    Surface full = fit_fill(fit, map, SCALE_RELATIVE);
    Comparison comparison = {baseline_of(&full, zone), NEW(Influence, jackknife.twins_count)};
    Influence *influences = NEW(Influence, events->count);

    for (int i = 0; i < jackknife.twins_count; i++)
        comparison.influences[i] = (Influence){NAN, NAN};
    read_all(&jackknife, compare_profile, &comparison);
    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        influences[i] = comparison.influences[jackknife.twins_of[i]];
        host_tick_at(i);
    }
    host_free(comparison.influences);
    surface_free(&full);
    jackknife_free(&jackknife);
    return influences;
}

/* Counts only after its last allocation, so a task that is run again never counts twice. */
static void tally_zone(const Jackknife *jackknife, int index, const Surface *profile)
{
    ZoneTally *tally = jackknife->reading;
    int count = jackknife->twins[index].count;
    Runs runs = band_runs(profile, best_of(profile, tally->zone));

    for (size_t i = 0; i < runs.count; i++)
    {
        Run run = runs.items[i];

        atomic_fetch_add(&tally->steps[cell_index(&profile->grid, run.first, run.row)], count);
        atomic_fetch_sub(&tally->steps[cell_index(&profile->grid, run.end, run.row)], count);
    }
    atomic_fetch_add(&tally->profiles, count);
    host_free(runs.items);
}

bool jackknife_stability(const Fit *fit, const Map *map, ZoneChoice zone, Surface *shares)
{
    size_t cells = grid_cells(&map->grid);
    Jackknife jackknife = jackknife_new(fit, map);
    ZoneTally tally = {zone, 0, NEW_ZEROED(atomic_int, cells + 1)};

    read_all(&jackknife, tally_zone, &tally);

    int profiles = atomic_load(&tally.profiles);
    int zones = 0;

    if (profiles == 0)
        return false;
    *shares = surface_new(&map->grid, false);
    for (size_t cell = 0; cell < cells; cell++)
    {
        zones += atomic_load(&tally.steps[cell]);
        shares->narrow[cell] = (float)((double)zones / profiles);
        host_tick_at(cell);
    }
    shares->complete = true;
    surface_keep(shares, map->inside);
    host_free((void *)tally.steps);
    jackknife_free(&jackknife);
    return true;
}

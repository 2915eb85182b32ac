#include "core/studies/growth.h"

#include "core/host/parallel.h"
#include "core/readers/cells.h"
#include "core/studies/refit.h"

enum
{
    LEAST_EVENTS = 3,
    PICTURE_CELLS = 12000
};

/* The dated events, in the order in which their windows close. */
typedef struct
{
    Keyed *events;
    size_t *cuts; /* the numbers of them that were known at some time, rising */
    size_t cut_count;
} Chronology;

typedef struct
{
    const GrowthRequest *request;
    const Map *picture_map;
    GrowthStep *step;
    bool made;
} StepWork;

static Chronology chronology_of(const Events *events)
{
    Chronology order = {NEW(Keyed, events->count), NEW(size_t, events->count), 0};
    size_t dated = 0;

    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        TimeWindow window = event_window(events, &events->items[i]);

        if (window_is_known(window))
            order.events[dated++] = (Keyed){window_close(window), i};
        host_tick_at(i);
    }
    sort_keyed(order.events, dated);
    for (size_t count = LEAST_EVENTS; count <= dated; count++)
        if (count == dated || order.events[count].key > order.events[count - 1].key)
            order.cuts[order.cut_count++] = count;
    return order;
}

static void chronology_free(Chronology *order)
{
    host_free(order->events);
    host_free(order->cuts);
}

int growth_dates(const Events *events)
{
    if (!events->particulars)
        return 0;

    Chronology order = chronology_of(events);

    chronology_free(&order);
    return (int)lesser((double)order.cut_count, MAX_GROWTH_STEPS);
}

static GrowthStep begin_step(const Events *events, const Chronology *order, size_t count,
                             const Grid *picture)
{
    bool *known = NEW_ZEROED(bool, events->count);

    for (size_t i = 0; i < count; i++)
    {
        known[order->events[i].index] = true;
        host_tick_at(i);
    }

    GrowthStep step = {.events = events_subset(events, known),
                       .latest =
                           event_window(events, &events->items[order->events[count - 1].index]),
                       .picture = surface_new(picture, true)};

    host_free(known);
    return step;
}

/* As a task, so that an early part of the series neither raises notices nor fails the report. */
static void profile_step(void *context, int task)
{
    StepWork *work = context;
    const GrowthRequest *request = work->request;
    GrowthStep *step = work->step;
    Fit fit = *request->fit;
    bool whole = step->events.count == fit.events->count;

    (void)task;
    if (!whole &&
        !model_fit(model_for_part(request->fit->model, &step->events), &step->events, &fit))
        return;

    SeriesMap own = whole ? *request->own : plan_series_map(&fit, request->options);
    Surface surface = fit_fill(&fit, &own.map, SCALE_RELATIVE);
    Surface picture = fit_fill(&fit, work->picture_map, SCALE_RELATIVE);

    step->best = cell_center(&surface.grid, surface_peak(&surface));
    step->distance =
        frame_distance(&step->events.frame, METRIC_EUCLIDEAN, step->best, request->best);
    step->zones = size_search_zones(&surface, fit.model.kind->meaning, own.ground);
    for (size_t cell = 0; cell < grid_cells(&picture.grid); cell++)
        step->picture.wide[cell] = surface_at(&picture, cell);
    work->made = place_search_zones(&step->picture, &step->zones);
}

int study_growth(const GrowthRequest *request, GrowthStep steps[MAX_GROWTH_STEPS])
{
    const Events *events = request->fit->events;
    Chronology order = chronology_of(events);
    size_t wanted = (size_t)lesser((double)order.cut_count, request->most_steps);
    Grid picture = grid_plan(&events->frame, &(GridOptions){.cells = PICTURE_CELLS},
                             box_for_map(&events->frame, request->shown), 0);
    Map picture_map = map_within(&picture, request->options->area);
    int count = 0;

    for (size_t i = 0; i < wanted; i++)
    {
        size_t cut = wanted > 1 ? i * (order.cut_count - 1) / (wanted - 1) : order.cut_count - 1;
        StepWork work = {request, &picture_map, &steps[count], false};
        Failure failure;

        steps[count] = begin_step(events, &order, order.cuts[cut], &picture);
        count += task_succeeds(profile_step, &work, &failure) && work.made;
    }
    host_free((void *)picture_map.inside);
    chronology_free(&order);
    return count;
}

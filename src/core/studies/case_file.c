#include "core/studies/case_file.h"

#include <stdlib.h>

#include "core/geometry/region.h"
#include "core/host/host.h"
#include "core/host/sort.h"
#include "core/models/profile.h"
#include "core/studies/refit.h"

/* Events times base map parts, past which the events are not located by street. */
#define MOST_LOCATING 3e7

static void map_series(const CaseRequest *request, CaseFile *file)
{
    const Events *events = request->events;

    if (request->surface)
        file->map = search_map_of_surface(*request->surface, events, request->prior);
    else if (events && model_fit(model_with_background(request->model, request->background), events,
                                 &file->fit))
    {
        file->fitted = true;
        file->several_sources = fitted_mixture(&file->fit) != NULL;
        file->own = plan_series_map(&file->fit, &request->grid);
        file->map = search_map_of_fit(&file->fit, &file->own, request->grid.area, request->prior);
        file->cells_are_coarse = fit_has_rossmo_curve(&file->fit) &&
                                 grid_is_coarse(fit_profile_plan(&file->fit)->curve.peak,
                                                &file->own.map.grid, &request->grid);
        if (request->grid.area)
            file->sites_outside =
                count_sites_outside(events, request->grid.area, &file->first_site_outside);
    }
    file->mapped = file->map.start_count > 0;
}

/* An element that is left out on purpose may hold any times. */
static TimeWindow listed_window(const RawSeries *series, int ordinal)
{
    bool unused = series->elements[ordinal - 1].kind != ELEMENT_POINTS;

    if (unused && series->particulars && time_is_reversed(&series->particulars[ordinal - 1]))
        return time_window(NULL, ordinal);
    return time_window(series->particulars, ordinal);
}

static Keyed *elements_by_date(const RawSeries *series)
{
    Keyed *order = NEW(Keyed, series->element_count);

    for (size_t i = 0; i < (size_t)series->element_count; i++)
    {
        TimeWindow window = listed_window(series, (int)i + 1);

        order[i] = (Keyed){window_is_known(window) ? window.start : (double)INFINITY, i};
        host_tick_at(i);
    }
    sort_keyed(order, (size_t)series->element_count);
    return order;
}

static int compare_ordinal(const void *ordinal, const void *event)
{
    return *(const int *)ordinal - ((const Event *)event)->ordinal;
}

static const Event *event_of_element(const Events *events, int ordinal)
{
    const Event *event = events ? bsearch(&ordinal, events->items, (size_t)events->count,
                                          sizeof(Event), compare_ordinal)
                                : NULL;

    while (event && event > events->items && event[-1].ordinal == ordinal)
        event--;
    return event;
}

static void list_events(const CaseRequest *request, CaseFile *file)
{
    const RawSeries *series = request->series;
    Keyed *order = elements_by_date(series);

    file->listed_count = (int)lesser(series->element_count, MAX_LISTED_EVENTS);
    file->listed = NEW_ZEROED(ListedEvent, file->listed_count);

    bool locates = file->listed_count * (double)request->basemap->shape.part_count <= MOST_LOCATING;

    for (int i = 0; i < file->listed_count; i++)
    {
        ListedEvent *listed = &file->listed[i];

        listed->ordinal = (int)order[i].index + 1;
        listed->window = listed_window(series, listed->ordinal);
        listed->event = event_of_element(request->events, listed->ordinal);
        if (listed->event && locates)
            listed->whereabouts = gazetteer_locate(request->basemap, request->frame,
                                                   frame_unwrap(request->frame, listed->event->at));
        host_tick();
    }
    host_free(order);
}

static void locate_starts(const CaseRequest *request, CaseFile *file)
{
    const Events *events = request->events;

    for (int i = 0; i < file->map.start_count; i++)
        file->starts[i] = gazetteer_locate(request->basemap, request->frame, file->map.starts[i]);
    file->nearest_event_distance = INFINITY;
    for (int i = 0; events && i < events->site_count; i++)
    {
        double distance = frame_distance(request->frame, METRIC_EUCLIDEAN, file->map.starts[0],
                                         frame_unwrap(request->frame, events->sites[i].at));

        if (distance < file->nearest_event_distance)
        {
            file->nearest_event = events->sites[i].ordinal;
            file->nearest_event_distance = distance;
        }
        host_tick_at((size_t)i);
    }
}

void study_case(const CaseRequest *request, CaseFile *file)
{
    *file = (CaseFile){.request = request};
    list_events(request, file);
    if (request->events)
        file->times = study_times(request->events);
    map_series(request, file);
    if (!file->mapped)
        return;
    locate_starts(request, file);
    file->people = rank_case_people(request->addresses, file->fitted ? &file->fit : NULL,
                                    request->events, &file->map);
    if (!file->fitted)
        return;

    const CaseAddress *first = file->people.count > 0 ? file->people.addresses : NULL;

    file->robustness = study_robustness(&(RobustnessRequest){
        &file->fit, &file->own, &request->grid, file->map.overview,
        first && address_counts(first) ? &first->at : NULL, request->background});
}

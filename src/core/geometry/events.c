#include "core/geometry/events.h"

#include <stdio.h>

#include "core/geometry/far_sites.h"
#include "core/geometry/near_duplicates.h"
#include "core/host/host.h"
#include "core/host/sort.h"

/* Beyond this latitude, 45 degrees, a series may surround the pole. */
#define POLAR_TURNS 0.125

typedef enum
{
    BY_X,
    BY_Y,
    BY_WEIGHT
} SortField;

/* Sorts by `field`, and its ties by the later ones: even a site's weights add up in one order. */
static void sort_events(const Event *items, Keyed *order, size_t count, SortField field)
{
    for (size_t i = 0; i < count; i++)
    {
        const Event *event = &items[order[i].index];

        order[i].key = field == BY_X ? event->at.x : field == BY_Y ? event->at.y : event->weight;
        host_tick_at(i);
    }
    sort_keyed(order, count);
    for (size_t start = 0, end = 1; field != BY_WEIGHT && end <= count; end++)
    {
        host_tick_at(end);
        if (end < count && order[end].key == order[start].key)
            continue;
        if (end - start > 1)
            sort_events(items, order + start, end - start, field + 1);
        start = end;
    }
}

Events events_in_frame(const Frame *frame, Event *items, int count)
{
    Events events = {.frame = *frame, .items = items, .count = count, .extent = box_empty()};
    Site *site = NULL;

    events.sites = NEW(Site, count);

    Keyed *order = NEW(Keyed, count);

    for (size_t i = 0; i < (size_t)count; i++)
    {
        order[i].index = i;
        host_tick_at(i);
    }
    sort_events(items, order, (size_t)count, BY_X);
    for (size_t i = 0; i < (size_t)count; i++)
    {
        Event *event = &items[order[i].index];

        if (!site || site->at.x != event->at.x || site->at.y != event->at.y)
        {
            site = &events.sites[events.site_count++];
            /* Adding 0 turns -0 into 0. */
            *site = (Site){{event->at.x + 0.0, event->at.y + 0.0}, 0, 0, event->ordinal};
            events.extent = box_with(events.extent, site->at);
        }
        site->weight += event->weight;
        site->count++;
        site->ordinal = event->ordinal < site->ordinal ? event->ordinal : site->ordinal;
        event->site = events.site_count - 1;
        host_tick_at(i);
    }
    host_free(order);
    events.usual_extent = events.extent;
    return events;
}

Events events_subset(const Events *events, const bool *kept)
{
    Event *items = NEW(Event, events->count);
    int count = 0;

    for (int i = 0; i < events->count; i++)
    {
        if (kept[i])
            items[count++] = events->items[i];
        host_tick_at((size_t)i);
    }

    Events part = events_in_frame(&events->frame, items, count);

    part.particulars = events->particulars;
    merge_near_duplicates(&part);
    mark_far_sites(&part);
    if (part.apart)
        part.apart->announced = true;
    return part;
}

void events_free(Events *events)
{
    if (events->apart)
    {
        host_free(events->apart->standings);
        host_free(events->apart->usual_sites);
    }
    host_free(events->apart);
    host_free(events->points);
    host_free(events->sites);
    host_free(events->items);
}

static Events view_of(const Events *events, Site *sites, int count, Box extent)
{
    Events view = *events;

    view.sites = sites;
    view.site_count = count;
    view.extent = view.usual_extent = extent;
    view.points = NULL;
    view.apart = NULL;
    view.stray = NULL;
    return view;
}

Events events_usual(const Events *events)
{
    const SitesApart *apart = events->apart;

    return apart ? view_of(events, apart->usual_sites, apart->usual_count, events->usual_extent)
                 : *events;
}

Events events_unmerged(const Events *events)
{
    return events->points ? view_of(events, events->points, events->point_count, events->extent)
                          : *events;
}

double events_polar_span(const Events *events)
{
    const Frame *frame = &events->frame;
    Box box = events->usual_extent;

    if (frame->ground != GROUND_LONLAT || greater(box.bottom, -box.top) < POLAR_TURNS * frame->turn)
        return 0;
    return (box.right - box.left) / frame->turn;
}

Box events_range(const Events *events)
{
    Box box = events->usual_extent;
    double turn = events->frame.turn;
    double span = events_polar_span(events);

    if (span <= 0.25)
        return box;

    /* The straight way between two far-flung sites passes nearer the pole than either. */
    double highest = greater(box.top, -box.bottom) * events->frame.y_radians;
    double apex =
        span >= 0.5 ? turn / 4 : atan(tan(highest) / cos(M_PI * span)) / events->frame.y_radians;

    if (span >= 0.5)
    {
        box.left = box_middle(box).x - turn / 2;
        box.right = box.left + turn;
    }
    return box_with(box, (Point){box.left, copysign(apex, box.top)});
}

Box events_area(const Events *events, Metric metric, double margin)
{
    return frame_widen(&events->frame, metric, events_range(events), margin, margin);
}

ElementName length_name(const Frame *frame, double metres)
{
    ElementName name;
    bool far = frame->srid != 0 && metres >= 1e4;
    double number = far ? metres / 1e3 : metres;
    const char *unit = frame->srid == 0 ? "" : far ? " km" : " m";

    (void)snprintf(name.text, sizeof name.text, "%.*g%s", number < 9999 ? 4 : 7,
                   number < 9999 ? number : round(number), unit);
    return name;
}

Point sites_median_center(const Frame *frame, const Site *sites, int count, double *median_distance)
{
    size_t size = (size_t)count;
    double *values = NEW(double, count);
    Point center = {(sites[(count - 1) / 2].at.x + sites[count / 2].at.x) / 2, 0};

    for (size_t i = 0; i < size; i++)
    {
        values[i] = sites[i].at.y;
        host_tick_at(i);
    }
    center.y = select_median(values, size);
    if (median_distance)
    {
        for (size_t i = 0; i < size; i++)
        {
            values[i] = frame_distance(frame, METRIC_EUCLIDEAN, center, sites[i].at);
            host_tick_at(i);
        }
        *median_distance = select_median(values, size);
    }
    host_free(values);
    return center;
}

#include "core/geometry/events.h"

#include "core/geometry/raw_series.h"
#include "core/geometry/screening.h"
#include "core/host/host.h"
#include "core/host/sort.h"

#define MAX_PLANE_ERROR 0.03
#define MAX_AXIS_ERROR 0.10

#define STRAY_HINT                                                                                 \
    "Its axes may be swapped, or its geocode may have failed. Pass geoprof_clean(events) to "      \
    "leave it out, or give "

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
    return part;
}

void events_free(Events *events)
{
    host_free(events->sites);
    host_free(events->items);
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

static void refuse_coordinate(const Crs *crs, const RawSeries *series, const Event *event)
{
    host_fail(FAULT_DATA,
              "Check for swapped axes (x is longitude, y is latitude) or a wrong SRID. "
              "geoprof_clean(events) sets such events to NULL.",
              "%s has impossible coordinates (%.10g, %.10g) for SRID %d",
              element_name(series->particulars, event->ordinal, "events").text, event->at.x,
              event->at.y, crs->srid);
}

static void report_flaws(const Crs *crs, const RawSeries *series, const unsigned char *flaws)
{
    const Event *items = series->items;
    int failed = 0;
    int first_failed = 0;

    for (int i = 0; i < series->count; i++)
    {
        if (flaws[i] == FLAW_BAD_COORDINATE)
            refuse_coordinate(crs, series, &items[i]);
        if (flaws[i] == FLAW_FAILED_GEOCODE && failed++ == 0)
            first_failed = items[i].ordinal;
    }
    if (failed == 1)
        host_remark(REMARK_NOTICE, NULL, "skipped %s at (0, 0) as a failed geocode",
                    element_name(series->particulars, first_failed, NULL).text);
    else if (failed > 1)
        host_remark(REMARK_NOTICE, NULL,
                    "skipped %d events at (0, 0) as failed geocodes, the first being %s", failed,
                    element_name(series->particulars, first_failed, NULL).text);
}

void events_require_usable(const Events *events)
{
    double total_weight = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        total_weight += events->sites[i].weight;
        host_tick_at((size_t)i);
    }
    if (!isfinite(total_weight))
        host_fail(FAULT_RANGE, "Divide the weights by a common factor.",
                  "weights add up to more than a float8 holds");
    if (events->frame.plane_error > MAX_PLANE_ERROR)
        host_fail(FAULT_DATA,
                  "Use ST_Transform(geom, 4326) with metric => 'euclidean', or a projection made "
                  "for the region.",
                  "SRID %d distorts distances by up to %.0f%% across these events",
                  events->frame.srid, 100 * events->frame.plane_error);
}

bool events_prepare(const Crs *crs, const RawSeries *series, Events *events)
{
    unsigned char *flaws = screen_events(crs, series->items, series->count, events);

    events->particulars = series->particulars;
    report_flaws(crs, series, flaws);
    host_free(flaws);
    events_require_usable(events);
    return events->count > 0;
}

void events_refuse_strays(const Events *events, bool has_b)
{
    if (!events->stray)
        return;

    Point at = frame_wrap(&events->frame, events->stray->at);
    Point center = sites_median_center(&events->frame, events->sites, events->site_count, NULL);

    host_fail(FAULT_DATA,
              has_b ? STRAY_HINT "both b and area to keep it." : STRAY_HINT "an area to keep it.",
              "%s, at (%.10g, %.10g), is a stray %.0f km from the others",
              event_name(events, events->stray->ordinal).text, at.x, at.y,
              frame_distance(&events->frame, METRIC_EUCLIDEAN, center, at) / 1000);
}

void events_require_metric(const Events *events, Metric metric, bool with_strays)
{
    const Frame *frame = &events->frame;
    Box extent = with_strays ? events->extent : events->usual_extent;

    if (metric == METRIC_EUCLIDEAN || frame->ground == GROUND_PLANE)
        return;
    for (int edge = 0; edge < 2; edge++)
    {
        double y = edge ? extent.bottom : extent.top;

        if (fabs(frame->x_metres / frame_scale_at(frame, y).x - 1) <= MAX_AXIS_ERROR)
            continue;
        for (const Event *event = events->items; event < events->items + events->count; event++)
            if (event->at.y == y)
                host_fail(FAULT_DATA,
                          events->stray ? "Use metric => 'euclidean', or leave strays out with "
                                          "geoprof_clean(events)."
                                        : "Use metric => 'euclidean', which is true at any range.",
                          "the events span too much latitude for the %s metric: east-west "
                          "distances at %s would be over 10%% wrong",
                          metric == METRIC_MANHATTAN ? "manhattan" : "chebyshev",
                          element_name(events->particulars, event->ordinal, NULL).text);
    }
}

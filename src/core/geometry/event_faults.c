/*
 * The errors and notices that a series draws. screening.c finds the faults.
 */
#include "core/geometry/events.h"

#include <string.h>

#include "core/geometry/raw_series.h"
#include "core/geometry/screening.h"
#include "core/host/host.h"

#define MAX_PLANE_ERROR 0.03
#define MAX_AXIS_ERROR 0.10

/* Systems from this SRID up are the user's own, and may be the plane of a small plot. */
#define FIRST_OWN_SRID 900000

#define STRAY_HINT                                                                                 \
    "Its axes may be swapped, or its geocode may have failed. Pass geoprof_clean(events) to "      \
    "leave it out, or give "

static void refuse_coordinate(const Crs *crs, const RawSeries *series, const Event *event)
{
    host_fail(
        FAULT_DATA,
        "Check for swapped axes (x is longitude, y is latitude) or a wrong SRID. "
        "geoprof_clean(events) sets such events to NULL.",
        "%s has impossible coordinates (%.10g, %.10g) for SRID %d",
        element_name(series->particulars, event->ordinal, series->name ? series->name : "events")
            .text,
        event->at.x, event->at.y, crs->srid);
}

static void report_flaws(const Crs *crs, const RawSeries *series, const unsigned char *flaws)
{
    const Event *items = series->items;
    int failed = 0;
    int first_failed = 0;
    /* A call's other arrays are named, lest their rows be taken for the events'. */
    const char *array = series->name && strcmp(series->name, "events") != 0 ? series->name : NULL;

    for (int i = 0; i < series->count; i++)
    {
        if (flaws[i] == FLAW_BAD_COORDINATE)
            refuse_coordinate(crs, series, &items[i]);
        if (flaws[i] == FLAW_FAILED_GEOCODE && failed++ == 0)
            first_failed = items[i].ordinal;
    }
    if (failed == 1)
        host_remark(REMARK_NOTICE, NULL, "skipped %s at (0, 0) as a failed geocode",
                    element_name(series->particulars, first_failed, array).text);
    else if (failed > 1)
        host_remark(REMARK_NOTICE, NULL,
                    "skipped %d events at (0, 0) as failed geocodes, the first being %s", failed,
                    element_name(series->particulars, first_failed, array).text);
}

static bool could_be_degrees(Box box)
{
    double x = greater(-box.left, box.right);
    double y = greater(-box.bottom, box.top);

    return (x <= 360 && y <= 90) || (x <= 90 && y <= 180);
}

/* Small fractions far from the origin, where a real plane would have whole units to spare. */
bool events_look_like_degrees(const Events *events)
{
    if (events->frame.ground == GROUND_LONLAT || !could_be_degrees(events->usual_extent))
        return false;

    Events exact = events_unmerged(events);
    Frame plain = frame_nominal(&(Crs){.unit = 1}, (Point){0, 0});
    double spread = 0;
    int fractions = 0;

    for (int i = 0; i < exact.site_count; i++)
    {
        Point at = exact.sites[i].at;

        fractions += 4 * at.x != round(4 * at.x) || 4 * at.y != round(4 * at.y);
        host_tick_at((size_t)i);
    }
    if (2 * fractions <= exact.site_count || events->frame.y_metres > 1e4) /* a unit is a degree */
        return false;

    Point center = sites_median_center(&plain, exact.sites, exact.site_count, &spread);
    double offset = hypot(center.x, center.y);

    if (events->frame.srid >= FIRST_OWN_SRID)
        return spread < 0.3 && offset > 2;
    return spread < 2 ? offset > greater(5 * spread, 2)
                      : events->frame.srid != 0 && spread < 15 && offset > 10 * spread;
}

void events_require_usable(const Events *events)
{
    double total_weight = 0;

    if (events->frame.srid != 0 && events_look_like_degrees(events))
        host_fail(FAULT_DATA,
                  "If they are longitude and latitude, label them with ST_SetSRID(geom, 4326). "
                  "For a small local plane, use SRID 0.",
                  "the coordinates look like degrees, but SRID %d measures in metres or feet",
                  events->frame.srid);

    for (int i = 0; i < events->site_count; i++)
    {
        total_weight += events->sites[i].weight;
        host_tick_at((size_t)i);
    }
    if (!isfinite(total_weight))
        host_fail(FAULT_RANGE, "Divide the weights by a common factor.",
                  "weights add up to more than a float8 holds");
    if (events->count > 0)
        frame_require_measured(&events->frame, "events");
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

static double metres_from_usual(const Events *events, Point at)
{
    Events usual = events_usual(events);
    Point center = sites_median_center(&usual.frame, usual.sites, usual.site_count, NULL);

    return frame_distance(&usual.frame, METRIC_EUCLIDEAN, center, at);
}

static void announce_far_sites(const Events *events)
{
    const Event *far[2] = {NULL, NULL};
    int count = 0;

    events->apart->announced = true;
    for (int i = 0; i < events->count; i++)
    {
        if (!site_is_usual(events, events->items[i].site) && count++ < 2)
            far[count - 1] = &events->items[i];
        host_tick_at((size_t)i);
    }
    if (!far[0])
        return;

    ElementName distance = length_name(&events->frame, metres_from_usual(events, far[0]->at));

    if (!far[1])
        host_remark(REMARK_NOTICE, "Check its address. To map the ground around it, give an area.",
                    "%s is %s from the others: it counts, but sets neither the scale nor the area",
                    event_name(events, far[0]->ordinal).text, distance.text);
    else
        host_remark(
            REMARK_NOTICE, "geoprof_check lists them. To map the ground around them, give an area.",
            "%d events, %s%s and %s, are far from the others (the first by %s): they count, "
            "but set neither the scale nor the area",
            count, count > 2 ? "among them " : "",
            element_name(events->particulars, far[0]->ordinal, NULL).text,
            element_name(events->particulars, far[1]->ordinal, NULL).text, distance.text);
}

void events_refuse_strays(const Events *events, bool has_b)
{
    if (events->stray)
    {
        Point at = frame_wrap(&events->frame, events->stray->at);

        host_fail(FAULT_DATA,
                  has_b ? STRAY_HINT "both b and area to keep it."
                        : STRAY_HINT "an area to keep it.",
                  "%s, at (%.10g, %.10g), is a stray %.0f km from the others",
                  event_name(events, events->stray->ordinal).text, at.x, at.y,
                  metres_from_usual(events, at) / 1000);
    }
    if (events->apart && !events->apart->announced)
        announce_far_sites(events);
}

void events_note_strays(const Events *events)
{
    if (events->stray)
        host_remark(REMARK_NOTICE, "Pass geoprof_clean(events) to leave it out.",
                    "%s is a stray %.0f km from the others, and counts in this result",
                    event_name(events, events->stray->ordinal).text,
                    metres_from_usual(events, events->stray->at) / 1000);
}

void events_note_apart(const Events *events)
{
    if (!events->apart || events->apart->announced)
        return;
    events_note_strays(events);
    if (!events->stray)
        announce_far_sites(events);
    events->apart->announced = true;
}

/* An event at which east and north metres cannot stand for the ground, or NULL. */
static const Event *unmeasurable_event(const Events *events, Metric metric, bool with_strays)
{
    const Frame *frame = &events->frame;
    Box extent = with_strays ? events->extent : events->usual_extent;

    if (metric == METRIC_EUCLIDEAN || frame->ground == GROUND_PLANE)
        return NULL;
    for (int edge = 0; edge < 2; edge++)
    {
        double y = edge ? extent.bottom : extent.top;

        if (fabs(frame->x_metres / frame_scale_at(frame, y).x - 1) <= MAX_AXIS_ERROR)
            continue;
        for (const Event *event = events->items; event < events->items + events->count; event++)
            if (event->at.y == y)
                return event;
    }
    return events_polar_span(events) >= 0.5 ? events->items : NULL;
}

bool events_allow_metric(const Events *events, Metric metric)
{
    return !unmeasurable_event(events, metric, false);
}

void events_require_metric(const Events *events, Metric metric, bool with_strays)
{
    const Event *event = unmeasurable_event(events, metric, with_strays);

    if (event)
        host_fail(FAULT_DATA,
                  events->stray
                      ? "Use metric => 'euclidean', or leave strays out with geoprof_clean(events)."
                      : "Use metric => 'euclidean', which is true at any range.",
                  "the events span too much %s for the %s metric: east-west distances at %s would "
                  "be over 10%% wrong",
                  events_polar_span(events) >= 0.5 ? "longitude" : "latitude",
                  metric == METRIC_MANHATTAN ? "manhattan" : "chebyshev",
                  element_name(events->particulars, event->ordinal, NULL).text);
}

Metric events_metric(const Events *events, Metric metric, bool asked, bool with_strays)
{
    if (asked)
        events_require_metric(events, metric, with_strays);
    else if (unmeasurable_event(events, metric, with_strays))
    {
        host_remark(REMARK_NOTICE, NULL,
                    "using the euclidean metric: the events span too much of the earth for the "
                    "manhattan metric");
        return METRIC_EUCLIDEAN;
    }
    return metric;
}

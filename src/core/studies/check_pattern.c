/*
 * The part of the check that looks at the usable events as a whole.
 */
#include "core/studies/check_findings.h"

#include <ctype.h>
#include <stdio.h>

#include "core/geometry/moments.h"
#include "core/geometry/neighbours.h"
#include "core/host/parallel.h"

/* Width over length. Five random sites are narrower than this once in 400 series. */
#define LINE_RATIO 0.05

/* Among few sites any corner can double the area; a far one is also this many spacings away. */
#define FAR_SPACINGS 3

#define ANTARCTIC_RADIANS (-M_PI / 3)

enum
{
    ENOUGH_SITES = 5
};

typedef struct
{
    char text[48];
} Phrase;

/* SRID 0 has no unit to name. */
static Phrase length_phrase(const Frame *frame, double metres)
{
    Phrase phrase;
    bool far = frame->srid != 0 && metres >= 1e4;
    const char *unit = frame->srid == 0 ? "" : far ? " km" : " m";

    (void)snprintf(phrase.text, sizeof phrase.text, "%.4g%s", far ? metres / 1e3 : metres, unit);
    return phrase;
}

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static void try_frame(void *context, int task)
{
    (void)task;
    events_require_usable(&((const SeriesOutline *)context)->events);
}

static void try_metric(void *context, int task)
{
    (void)task;
    events_require_metric(&((const SeriesOutline *)context)->events, METRIC_MANHATTAN, true);
}

static void try_grid(void *context, int task)
{
    SeriesOutline *pattern = context;

    (void)task;
    pattern->buffer_in_use = pattern->buffer;
    pattern->grid = profile_map(&pattern->events, METRIC_MANHATTAN, &(GridOptions){0},
                                &pattern->buffer_in_use, true, 0)
                        .grid;
}

/* Runs a step of the real planner, so that the check cannot disagree with it. */
static bool passes(Task step, SeriesOutline *pattern, const char *code, FindingSink sink)
{
    Failure failure;

    if (task_succeeds(step, pattern, &failure))
        return true;
    add_finding(sink, SEVERITY_ERROR, code, 0, "%c%s. %s", toupper(failure.message[0]),
                failure.message + 1, failure.hint);
    return false;
}

static double total_spacing(const SeriesOutline *pattern)
{
    double total = 0;

    for (int i = 0; i < pattern->events.site_count; i++)
        total += pattern->spacings[i];
    return total;
}

SeriesOutline plan_pattern(const Events *events, FindingSink sink)
{
    SeriesOutline pattern = {.events = *events, .buffer = NAN};

    if (events->count == 0 || !passes(try_frame, &pattern, "wrong_srid", sink) ||
        !passes(try_metric, &pattern, "too_wide", sink))
        return pattern;
    pattern.buffer = default_buffer(events, METRIC_MANHATTAN);
    if (!isnan(pattern.buffer) && passes(try_grid, &pattern, "no_grid", sink))
        pattern.spacings = nearest_distances(events, METRIC_MANHATTAN, 1);
    return pattern;
}

/* Its sites are to be freed. It has no items. */
static Events without_site(const Events *events, int left_out)
{
    Events rest = {
        .frame = events->frame, .sites = NEW(Site, events->site_count), .extent = box_empty()};

    for (int i = 0; i < events->site_count; i++)
    {
        host_tick_at((size_t)i);
        if (i == left_out)
            continue;
        rest.sites[rest.site_count++] = events->sites[i];
        rest.extent = box_with(rest.extent, events->sites[i].at);
    }
    return rest;
}

static double area_to_map(const Events *events, double buffer)
{
    return frame_area(&events->frame, default_area(events, METRIC_MANHATTAN, buffer));
}

static bool warn_if_far(const SeriesOutline *pattern, int index, FindingSink sink)
{
    const Events *events = &pattern->events;
    const Site *site = &events->sites[index];
    double spacing = pattern->spacings[index];

    /* Taking a site away only lengthens the others' spacings, so this spares most searches. */
    if (spacing * (events->site_count - 1) < FAR_SPACINGS * (total_spacing(pattern) - spacing))
        return false;

    Events rest = without_site(events, index);
    double buffer = mean_nearest_distance(&rest, METRIC_MANHATTAN, true) / 2;
    double buffer_growth = pattern->buffer / buffer;
    double area_growth = area_to_map(events, pattern->buffer) / area_to_map(&rest, buffer);
    Point at = frame_wrap(&events->frame, site->at);

    host_free(rest.sites);
    if (spacing < FAR_SPACINGS * 2 * buffer || greater(buffer_growth, area_growth) < 2)
        return false;
    add_finding(sink, SEVERITY_WARNING, "far_site", site->ordinal,
                "Event %d, at (%.10g, %.10g), is %s from the nearest other site. It alone makes b "
                "%.3g times and the area %.3g times as large. Check its address and that it "
                "belongs to the series, or give b and area yourself.",
                site->ordinal, at.x, at.y, length_phrase(&events->frame, spacing).text,
                lesser(buffer_growth, 1e99), lesser(area_growth, 1e99));
    return true;
}

/* Only the loneliest site can double b, and only an outermost one the area. */
static bool warn_of_far_sites(const SeriesOutline *pattern, FindingSink sink)
{
    const Site *sites = pattern->events.sites;
    int suspects[] = {0, pattern->events.site_count - 1, 0, 0, 0};
    bool found = false;

    for (int i = 0; i < pattern->events.site_count; i++)
    {
        suspects[2] = sites[i].at.y < sites[suspects[2]].at.y ? i : suspects[2];
        suspects[3] = sites[i].at.y > sites[suspects[3]].at.y ? i : suspects[3];
        suspects[4] = pattern->spacings[i] > pattern->spacings[suspects[4]] ? i : suspects[4];
        host_tick_at((size_t)i);
    }
    for (size_t i = 0; i < sizeof suspects / sizeof *suspects; i++)
    {
        size_t first = 0;

        while (suspects[first] != suspects[i])
            first++;
        if (first == i && warn_if_far(pattern, suspects[i], sink))
            found = true;
    }
    return found;
}

static void warn_if_collinear(const Events *events, FindingSink sink)
{
    Spread spread = spread_around(events, mean_center(events));

    if (spread.minor < LINE_RATIO * spread.major)
        add_finding(sink, SEVERITY_WARNING, "collinear", 0,
                    "The sites lie almost on one line, so a profile cannot tell one side of it "
                    "from the other. If they follow a road or a railway, search along it; if they "
                    "form two distant groups, profile each.");
}

/* Small fractions far from the origin, where a real plane would have whole units to spare. */
static bool looks_like_degrees(const Events *events)
{
    Frame plain = frame_nominal(&(Crs){.unit = 1}, (Point){0, 0});
    double spread = 0;
    int fractions = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        Point at = events->sites[i].at;

        if (fabs(at.x) > 360 || fabs(at.y) > 90)
            return false;
        fractions += 4 * at.x != round(4 * at.x) || 4 * at.y != round(4 * at.y);
        host_tick_at((size_t)i);
    }

    Point center = sites_median_center(&plain, events->sites, events->site_count, &spread);

    return 2 * fractions > events->site_count && spread < 2 &&
           hypot(center.x, center.y) > greater(5 * spread, 2);
}

static void warn_of_labels(const Events *events, const Crs *crs, FindingSink sink)
{
    if (crs->ground == GROUND_LONLAT)
    {
        if (events->extent.top * crs->unit < ANTARCTIC_RADIANS &&
            greater(-events->extent.left, events->extent.right) <= crs->turn / 4)
            add_finding(sink, SEVERITY_WARNING, "swapped_axes", 0,
                        "Every event is in the Antarctic, so x probably holds the latitude and y "
                        "the longitude. If so, correct them with ST_FlipCoordinates(geom).");
    }
    else if (looks_like_degrees(events))
        add_finding(sink, SEVERITY_WARNING, crs->srid == 0 ? "no_srid" : "wrong_srid", 0,
                    "The coordinates look like degrees, but with SRID %d they are taken for "
                    "lengths on a plane. If they are longitude and latitude, label them with "
                    "ST_SetSRID(geom, 4326).",
                    crs->srid);
}

void warn_of_pattern(const SeriesOutline *pattern, const Crs *crs, FindingSink sink)
{
    const Events *events = &pattern->events;
    int sites = events->site_count;

    if (sites > 0)
        warn_of_labels(events, crs, sink);

    /* A far site makes any series look like a line. */
    bool far = pattern->spacings && sites > 3 && warn_of_far_sites(pattern, sink);

    if (!far && sites > 2)
        warn_if_collinear(events, sink);
    if (pattern->spacings && pattern->buffer_in_use > pattern->buffer)
        add_finding(sink, SEVERITY_WARNING, "raised_buffer", 0,
                    "The sites are so close together for their extent that b is raised from %s to "
                    "%s to fit the grid. Give a smaller area or a cell_size to keep it.",
                    length_phrase(&events->frame, pattern->buffer).text,
                    length_phrase(&events->frame, pattern->buffer_in_use).text);
    if (sites < ENOUGH_SITES)
        add_finding(sink, SEVERITY_WARNING, "few_sites", 0,
                    "The series has %d usable site%s, and a profile of fewer than five says "
                    "little. Look for more linked events.",
                    sites, plural(sites));
}

static void note_repeats(const Events *events, FindingSink sink)
{
    bool *seen = NEW_ZEROED(bool, events->site_count);

    for (int i = 0; i < events->count; i++)
    {
        const Event *event = &events->items[i];
        const Site *site = &events->sites[event->site];

        if (seen[event->site])
            add_finding(sink, SEVERITY_INFO, "repeated_site", event->ordinal,
                        "Event %d is at the same place as event %d; each of the %d there counts. "
                        "If it is a duplicate or a geocoder's default address, remove it, or count "
                        "each site once with array_agg(DISTINCT geom).",
                        event->ordinal, site->ordinal, site->count);
        seen[event->site] = true;
        host_tick_at((size_t)i);
    }
    host_free(seen);
}

void describe_pattern(const SeriesOutline *pattern, FindingSink sink)
{
    const Events *events = &pattern->events;
    const Frame *frame = &events->frame;
    char defaults[HOST_MESSAGE_BYTES] = "The defaults give no profile.";

    note_repeats(events, sink);
    if (pattern->spacings)
    {
        double area = area_to_map(events, pattern->buffer_in_use);

        (void)snprintf(defaults, sizeof defaults,
                       "By default b is %s, the area is %.*g %s and cells are %s wide (%d by %d).",
                       length_phrase(frame, pattern->buffer_in_use).text, area < 1e10 ? 4 : 8,
                       frame->srid == 0 ? area : area / 1e6,
                       frame->srid == 0 ? "square units" : "square km",
                       length_phrase(frame, grid_cell_size(&pattern->grid)).text,
                       pattern->grid.columns, pattern->grid.rows);
    }
    add_finding(sink, SEVERITY_INFO, "summary", 0, "%d usable event%s at %d site%s. %s",
                events->count, plural(events->count), events->site_count,
                plural(events->site_count), defaults);
}

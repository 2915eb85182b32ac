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

/* A site is busy with this share of the events, or in a large table with the smaller one. */
#define BUSY_SHARE 0.2
#define BUSY_TABLE_SHARE 0.02

#define ANTARCTIC_RADIANS (-M_PI / 3)

enum
{
    ENOUGH_SITES = 5,
    BUSY_EVENTS = 4,
    BUSY_TABLE_EVENTS = 20
};

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static void try_frame(void *context, int task)
{
    (void)task;
    events_require_usable(&((const SeriesOutline *)context)->events);
}

/* A step only so that its notices are dropped: the check has rows for them. */
static void try_scale(void *context, int task)
{
    SeriesOutline *pattern = context;

    (void)task;
    pattern->metric = events_metric(&pattern->events, METRIC_MANHATTAN, false, true);
    pattern->buffer = default_buffer(&pattern->events, pattern->metric);
}

static void try_grid(void *context, int task)
{
    SeriesOutline *pattern = context;

    (void)task;
    pattern->buffer_in_use = pattern->buffer;
    pattern->grid = profile_map(&pattern->events, pattern->metric, &(GridOptions){0},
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

SeriesOutline plan_pattern(const Events *events, FindingSink sink)
{
    SeriesOutline pattern = {.events = *events, .buffer = NAN};
    Events usual = events_usual(events);

    if (events->count > 0 && passes(try_frame, &pattern, "wrong_srid", sink) &&
        passes(try_scale, &pattern, "no_grid", sink) && !isnan(pattern.buffer) &&
        passes(try_grid, &pattern, "no_grid", sink))
        pattern.spacings = nearest_distances(&usual, pattern.metric, 1);
    return pattern;
}

/* Unlike events_subset, it judges the rest no further. Its sites are to be freed. */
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
    rest.usual_extent = rest.extent;
    return rest;
}

static double area_to_map(const Events *events, Metric metric, double buffer)
{
    return frame_area(&events->frame, default_area(events, metric, buffer));
}

/* A site that is not far enough to be set apart may still stretch the defaults. */
static bool warn_if_stretching(const SeriesOutline *pattern, const Events *usual, int index,
                               FindingSink sink)
{
    const Site *site = &usual->sites[index];
    double spacing = pattern->spacings[index];
    double total_spacing = 2 * pattern->buffer * usual->site_count;

    /* Taking a site away only lengthens the others' spacings, so this spares most searches. */
    if (spacing * (usual->site_count - 1) < FAR_SPACINGS * (total_spacing - spacing))
        return false;

    Events rest = without_site(usual, index);
    double buffer = mean_nearest_distance(&rest, pattern->metric, true) / 2;
    double buffer_growth = pattern->buffer / buffer;
    double area_growth = area_to_map(usual, pattern->metric, pattern->buffer) /
                         area_to_map(&rest, pattern->metric, buffer);
    Point at = frame_wrap(&usual->frame, site->at);

    host_free(rest.sites);
    if (spacing < FAR_SPACINGS * 2 * buffer || greater(buffer_growth, area_growth) < 2)
        return false;
    add_finding(sink, SEVERITY_WARNING, "far_site", site->ordinal,
                "Event %s, at (%.10g, %.10g), is %s from the nearest other site. It alone makes b "
                "%.3g times and the area %.3g times as large. Check its address and that it "
                "belongs to the series, or give b and area yourself.",
                finding_name(usual->particulars, site->ordinal).text, at.x, at.y,
                length_name(&usual->frame, spacing).text, lesser(buffer_growth, 1e99),
                lesser(area_growth, 1e99));
    return true;
}

/* Only the loneliest site can double b, and only an outermost one the area. */
static bool warn_of_stretching_sites(const SeriesOutline *pattern, const Events *usual,
                                     FindingSink sink)
{
    const Site *sites = usual->sites;
    int suspects[] = {0, usual->site_count - 1, 0, 0, 0};
    bool found = false;

    for (int i = 0; i < usual->site_count; i++)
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
        if (first == i && warn_if_stretching(pattern, usual, suspects[i], sink))
            found = true;
    }
    return found;
}

static void warn_of_far_events(const Events *events, const Events *usual, FindingSink sink)
{
    const Frame *frame = &events->frame;
    Point center = sites_median_center(frame, usual->sites, usual->site_count, NULL);

    for (const Event *event = events->items; event < events->items + events->count; event++)
    {
        Point at = frame_wrap(frame, event->at);

        if (!site_is_usual(events, event->site))
            add_finding(
                sink, SEVERITY_WARNING, "far_site", event->ordinal,
                "Event %s, at (%.10g, %.10g), is %s from the others. It counts, but b and "
                "the area are derived without it. Check its address and that it belongs "
                "to the series.",
                finding_name(events->particulars, event->ordinal).text, at.x, at.y,
                length_name(frame, frame_distance(frame, METRIC_EUCLIDEAN, center, event->at))
                    .text);
        host_tick_at((size_t)(event - events->items));
    }
}

static bool is_busy(const Events *events, const Site *site)
{
    double share = (double)site->count / events->count;
    double others = (events->count - site->count) / greater(events->site_count - 1, 1);

    return (site->count >= BUSY_EVENTS && share >= BUSY_SHARE && site->count > 2 * others) ||
           (site->count >= BUSY_TABLE_EVENTS && share >= BUSY_TABLE_SHARE &&
            site->count > 10 * others);
}

static void warn_of_busy_sites(const Events *events, FindingSink sink)
{
    for (const Site *site = events->sites; site < events->sites + events->site_count; site++)
    {
        Point at = frame_wrap(&events->frame, site->at);

        if (is_busy(events, site))
            add_finding(sink, SEVERITY_WARNING, "busy_site", site->ordinal,
                        "Event %s is one of %d at (%.10g, %.10g), which is %.0f%% of the events, "
                        "and they pull the profile there. If that is a default address, such as a "
                        "police station, leave them out.",
                        finding_name(events->particulars, site->ordinal).text, site->count, at.x,
                        at.y, 100.0 * site->count / events->count);
        host_tick_at((size_t)(site - events->sites));
    }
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
    else if (crs->srid == 0 && events_look_like_degrees(events))
        add_finding(sink, SEVERITY_WARNING, "no_srid", 0,
                    "The coordinates look like degrees, but with SRID 0 they are taken for "
                    "lengths on a plane. If they are longitude and latitude, label them with "
                    "ST_SetSRID(geom, 4326).");
}

void warn_of_pattern(const SeriesOutline *pattern, const Crs *crs, FindingSink sink)
{
    const Events *events = &pattern->events;
    Events usual = events_usual(events);
    int sites = events->site_count;

    if (sites > 0)
        warn_of_labels(events, crs, sink);
    if (events->apart)
        warn_of_far_events(events, &usual, sink);

    /* A far site makes any series look like a line. */
    bool far = pattern->spacings && usual.site_count > 3 &&
               warn_of_stretching_sites(pattern, &usual, sink);

    warn_of_busy_sites(events, sink);
    if (!far && !events->apart && sites > 2)
        warn_if_collinear(events, sink);
    if (pattern->spacings && pattern->buffer_in_use > pattern->buffer)
        add_finding(sink, SEVERITY_WARNING, "raised_buffer", 0,
                    "The sites are so close together for their extent that b is raised from %s to "
                    "%s to fit the grid. Give a smaller area or a cell_size to keep it.",
                    length_name(&events->frame, pattern->buffer).text,
                    length_name(&events->frame, pattern->buffer_in_use).text);
    if (sites < ENOUGH_SITES)
        add_finding(sink, SEVERITY_WARNING, "few_sites", 0,
                    "The series has %d usable site%s, and a profile of fewer than five says "
                    "little. Look for more linked events.",
                    sites, plural(sites));
}

static void note_repeats(const Events *events, FindingSink sink)
{
    int *seen = NEW_ZEROED(int, events->site_count); /* the first item at each site, from 1 */

    for (int i = 0; i < events->count; i++)
    {
        const Event *event = &events->items[i];
        const Site *site = &events->sites[event->site];

        if (seen[event->site] == 0)
            seen[event->site] = i + 1;

        const Event *first = &events->items[seen[event->site] - 1];

        if (first != event)
            add_finding(sink, SEVERITY_INFO, "repeated_site", event->ordinal,
                        "Event %s is at %s place as event %s; each of the %d there counts. "
                        "If it is a duplicate or a geocoder's default address, remove it, or count "
                        "each site once with array_agg(DISTINCT geom).",
                        finding_name(events->particulars, event->ordinal).text,
                        event->at.x == first->at.x && event->at.y == first->at.y
                            ? "the same"
                            : "nearly the same",
                        finding_name(events->particulars, site->ordinal).text, site->count);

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
    if (pattern->metric != METRIC_MANHATTAN)
        add_finding(sink, SEVERITY_INFO, "too_wide", 0,
                    "The events span too much of the earth for the manhattan metric, so distances "
                    "are euclidean by default.");
    if (pattern->spacings)
    {
        double area = area_to_map(events, pattern->metric, pattern->buffer_in_use);

        (void)snprintf(defaults, sizeof defaults,
                       "By default b is %s, the area is %.*g %s and cells are %s wide (%d by %d).",
                       length_name(frame, pattern->buffer_in_use).text, area < 1e10 ? 4 : 8,
                       frame->srid == 0 ? area : area / 1e6,
                       frame->srid == 0 ? "square units" : "square km",
                       length_name(frame, grid_cell_size(&pattern->grid)).text,
                       pattern->grid.columns, pattern->grid.rows);
    }
    add_finding(sink, SEVERITY_INFO, "summary", 0, "%d usable event%s at %d site%s. %s",
                events->count, plural(events->count), events->site_count,
                plural(events->site_count), defaults);
}

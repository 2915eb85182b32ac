#include "core/studies/check.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/geometry/screening.h"
#include "core/geometry/strays.h"
#include "core/host/host.h"
#include "core/host/sort.h"
#include "core/studies/check_findings.h"

/* The items of a series with their verdicts. */
typedef struct
{
    const RawSeries *series;
    const Crs *crs;
    const unsigned char *flaws;
    Events usable;
    Point center;  /* of the usable sites */
    double spread; /* their median distance from it */
    FindingSink sink;
} Verdicts;

const char *severity_name(Severity severity)
{
    return severity == SEVERITY_ERROR ? "error" : severity == SEVERITY_WARNING ? "warning" : "info";
}

void add_finding(FindingSink sink, Severity severity, const char *code, int ordinal,
                 const char *format, ...)
{
    char message[2 * HOST_MESSAGE_BYTES];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sink.take(sink.context, &(Finding){severity, code, ordinal, message});
    host_tick();
}

ElementName finding_name(const Particulars *all, int ordinal)
{
    ElementName name = element_name(all, ordinal, NULL);
    const char *number = strchr(name.text, ' ') + 1;

    memmove(name.text, number, strlen(number) + 1);
    return name;
}

int commonest_srid(const RawSeries *series)
{
    Keyed *order = NEW(Keyed, series->element_count);
    size_t count = 0;
    size_t best = 0;
    size_t most = 0;

    for (size_t i = 0; i < (size_t)series->element_count; i++)
    {
        if (series->elements[i].kind == ELEMENT_POINTS)
            order[count++] = (Keyed){series->elements[i].srid, i};
        host_tick_at(i);
    }
    sort_keyed(order, count);
    for (size_t start = 0, end = 1; end <= count; end++)
    {
        host_tick_at(end);
        if (end < count && order[end].key == order[start].key)
            continue;
        if (end - start > most || (end - start == most && order[start].index < best))
        {
            most = end - start;
            best = order[start].index;
        }
        start = end;
    }
    host_free(order);
    return count > 0 ? series->elements[best].srid : 0;
}

static void refuse_elements(const RawSeries *series, int srid, FindingSink sink)
{
    for (int ordinal = 1; ordinal <= series->element_count; ordinal++)
    {
        const Element *element = &series->elements[ordinal - 1];

        if (element->kind == ELEMENT_LINE || element->kind == ELEMENT_POLYGON)
            add_finding(sink, SEVERITY_ERROR, "not_a_point", ordinal,
                        "Event %s is a %s, not a point. Replace it with ST_PointOnSurface(geom), "
                        "or with the address itself.",
                        finding_name(series->particulars, ordinal).text,
                        element->kind == ELEMENT_LINE ? "line" : "polygon");
        else if (element->kind == ELEMENT_BAD_WEIGHT)
            add_finding(sink, SEVERITY_ERROR, "bad_weight", ordinal,
                        "Event %s has a weight that is NULL, negative or not finite. Give it a "
                        "number of 0 or more; coalesce(weight, 1) fills gaps.",
                        finding_name(series->particulars, ordinal).text);
        else if (element->kind == ELEMENT_POINTS && element->srid != srid)
            add_finding(
                sink, SEVERITY_ERROR, "mixed_srid", ordinal,
                "Event %s has SRID %d, but the series has SRID %d. Convert it with "
                "ST_Transform, or if only its label is wrong, correct that with ST_SetSRID.",
                finding_name(series->particulars, ordinal).text, element->srid, srid);
        host_tick_at((size_t)ordinal);
    }
}

static void warn_of_missing(const RawSeries *series, FindingSink sink)
{
    for (int ordinal = 1; ordinal <= series->element_count; ordinal++)
    {
        ElementKind kind = series->elements[ordinal - 1].kind;

        if (kind == ELEMENT_NULL || kind == ELEMENT_EMPTY)
            add_finding(sink, SEVERITY_WARNING, "missing", ordinal,
                        "Event %s has no location (it is %s), so it is left out. Geocode it if "
                        "its address is known.",
                        finding_name(series->particulars, ordinal).text,
                        kind == ELEMENT_NULL ? "NULL" : "empty");
        host_tick_at((size_t)ordinal);
    }
}

static double metres_from_others(const Verdicts *verdicts, Point at)
{
    return frame_distance(&verdicts->usable.frame, METRIC_EUCLIDEAN, verdicts->center, at);
}

static Slip slip_of(const Verdicts *verdicts, Point at)
{
    const Events *usable = &verdicts->usable;

    if (usable->count == 0 || !isfinite(at.x + at.y))
        return SLIP_NONE;
    return find_slip(&usable->frame, usable->usual_extent, verdicts->spread, at);
}

static void refuse_item(const Verdicts *verdicts, const Event *item, Flaw flaw)
{
    Point at = item->at;
    ElementName name = finding_name(verdicts->series->particulars, item->ordinal);
    Slip slip = slip_of(verdicts, at);

    if (slip == SLIP_SWAPPED)
        add_finding(verdicts->sink, SEVERITY_ERROR, "swapped_axes", item->ordinal,
                    "Event %s, at (%.10g, %.10g), has its x and y the wrong way round: swapped, it "
                    "lies among the others. Correct it with ST_FlipCoordinates(geom).",
                    name.text, at.x, at.y);
    else if (flaw == FLAW_STRAY)
        add_finding(verdicts->sink, SEVERITY_ERROR, "stray", item->ordinal,
                    "Event %s, at (%.10g, %.10g), is %.6g km from the others. %s, "
                    "or leave it out with geoprof_clean(events).",
                    name.text, at.x, at.y, round(metres_from_others(verdicts, at) / 1000),
                    slip == SLIP_SIGN ? "A coordinate seems to have the wrong sign. Correct it"
                    : slip == SLIP_ZERO
                        ? "One coordinate is 0, and was probably missing. Fill it in"
                        : "Check its geocode");
    else
        add_finding(verdicts->sink, SEVERITY_ERROR, "bad_coordinate", item->ordinal,
                    "Event %s, at (%.10g, %.10g), is no place in SRID %d. %s, or leave it out with "
                    "geoprof_clean(events).",
                    name.text, at.x, at.y, verdicts->crs->srid,
                    verdicts->crs->ground == GROUND_LONLAT && isfinite(at.x + at.y)
                        ? "Check the SRID and that x is the longitude"
                        : "Geocode it again");
}

/* With no sound event to compare them with, the sign is that every one could be swapped. */
static void refuse_items(const Verdicts *verdicts)
{
    int flawed = 0;
    int swappable = 0;

    for (int i = 0; i < verdicts->series->count; i++)
    {
        const Event *item = &verdicts->series->items[i];

        host_tick_at((size_t)i);
        if (verdicts->flaws[i] != FLAW_BAD_COORDINATE && verdicts->flaws[i] != FLAW_STRAY)
            continue;
        refuse_item(verdicts, item, verdicts->flaws[i]);
        flawed++;
        swappable += crs_allows(verdicts->crs, (Point){item->at.y, item->at.x});
    }
    if (verdicts->usable.count == 0 && flawed > 1 && swappable == flawed)
        add_finding(verdicts->sink, SEVERITY_ERROR, "swapped_axes", 0,
                    "Every event seems to have its latitude in x and its longitude in y. Correct "
                    "them with ST_FlipCoordinates(geom).");
}

static void warn_of_failed_geocodes(const Verdicts *verdicts)
{
    for (int i = 0; i < verdicts->series->count; i++)
    {
        int ordinal = verdicts->series->items[i].ordinal;

        if (verdicts->flaws[i] == FLAW_FAILED_GEOCODE)
            add_finding(verdicts->sink, SEVERITY_WARNING, "failed_geocode", ordinal,
                        "Event %s is at (0, 0), where geocoders put what they cannot find, so it "
                        "is left out. Geocode it again.",
                        finding_name(verdicts->series->particulars, ordinal).text);
        host_tick_at((size_t)i);
    }
}

/* Screening keeps the strays among the events; the pattern is judged without them. */
static void drop_strays(Events *usable)
{
    Events all = *usable;
    bool *sound = NEW(bool, all.count);

    for (int i = 0; i < all.count; i++)
    {
        sound[i] = site_standing(&all, all.items[i].site) != SITE_STRAY;
        host_tick_at((size_t)i);
    }
    *usable = events_subset(&all, sound);
    events_free(&all);
    host_free(sound);
}

static Verdicts judge_items(const RawSeries *series, const Crs *crs, FindingSink sink)
{
    Verdicts verdicts = {.series = series, .crs = crs, .sink = sink};
    Events *usable = &verdicts.usable;

    verdicts.flaws = screen_events(crs, series->items, series->count, usable);
    usable->particulars = series->particulars;
    if (usable->stray)
        drop_strays(usable);
    if (usable->count > 0 && usable->count < series->count)
        verdicts.center = sites_median_center(&usable->frame, usable->sites, usable->site_count,
                                              &verdicts.spread);
    return verdicts;
}

void check_series(RawSeries *series, const Crs *crs, FindingSink sink)
{
    int srid = crs ? crs->srid : commonest_srid(series);

    refuse_elements(series, srid, sink);
    refuse_reversed_times(series, sink);
    if (!crs)
    {
        add_finding(sink, SEVERITY_ERROR, "wrong_srid", 0,
                    "SRID %d is not in spatial_ref_sys, or is no map of the ground. Give the "
                    "events their true SRID with ST_SetSRID.",
                    srid);
        warn_of_missing(series, sink);
        add_finding(sink, SEVERITY_INFO, "summary", 0, "No event can be placed on the ground.");
        return;
    }
    for (int i = 0; i < series->count; i++)
    {
        if (series->elements[series->items[i].ordinal - 1].srid != srid)
            series->items[i].weight = 0;
        host_tick_at((size_t)i);
    }

    Verdicts verdicts = judge_items(series, crs, sink);

    refuse_items(&verdicts);

    SeriesOutline pattern = plan_pattern(&verdicts.usable, sink);

    warn_of_missing(series, sink);
    warn_of_failed_geocodes(&verdicts);
    warn_of_particulars(series, sink);
    warn_of_pattern(&pattern, crs, sink);
    describe_pattern(&pattern, sink);
}

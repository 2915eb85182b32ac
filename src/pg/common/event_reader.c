#include "pg/common/event_reader.h"

#include "core/host/host.h"
#include "pg/common/arguments.h"
#include "pg/common/array_cursor.h"
#include "pg/common/crs.h"
#include "pg/common/geometry.h"

RawSeries read_raw_series(Datum array, const char *name, Datum weights)
{
    Datum plain = array ? PointerGetDatum(DatumGetArrayTypeP(array)) : 0;
    ArrayCursor cursor = array_cursor(plain, name);
    int count = cursor.count;
    const double *numbers = weights ? array_numbers(DatumGetArrayTypeP(weights), &count) : NULL;

    if (count != cursor.count)
        host_fail(FAULT_ARGUMENT, "Build both arrays from the same rows, in the same order.",
                  "weights has %d elements but %s has %d", count, name, cursor.count);

    RawSeries series = {
        .name = name, .elements = NEW(Element, count), .particulars = cursor.particulars};

    GROW(series.items, series.capacity, count);
    for (int i = 0; cursor_next(&cursor); i++)
        series.elements[i] = raw_series_add(&series, cursor.datum ? &cursor.shape : NULL,
                                            numbers ? numbers[i] : cursor.weight);
    if (plain != array && !cursor.particulars)
        pfree(DatumGetPointer(plain));
    return series;
}

void check_raw_series(RawSeries *series, FindingSink sink)
{
    Crs crs;

    check_series(series, crs_find(commonest_srid(series), &crs) ? &crs : NULL, sink);
}

void require_sound_element(const RawSeries *series, Element element, int ordinal, const char *name)
{
    if (element.kind == ELEMENT_BAD_WEIGHT)
        refuse_weight(element_name(series->particulars, ordinal, name), series->bad_weight);
    if (element.kind == ELEMENT_LINE || element.kind == ELEMENT_POLYGON)
        host_fail(FAULT_DATA, "Use ST_PointOnSurface to turn it into a point.",
                  "%s is a %s, not a point", element_name(series->particulars, ordinal, name).text,
                  element.kind == ELEMENT_LINE ? "line" : "polygon");
    if (element.kind == ELEMENT_POINTS && element.srid != series->srid)
        require_srid(&(Frame){.srid = series->srid}, element.srid,
                     element_name(series->particulars, ordinal, name).text);
}

void require_sound_elements(const RawSeries *series, const char *name)
{
    for (int i = 0; i < series->element_count; i++)
    {
        require_sound_element(series, series->elements[i], i + 1, name);
        host_tick_at((size_t)i);
    }
}

bool raw_series_prepare(const RawSeries *series, Events *events)
{
    if (series->count == 0)
        return false;

    Crs crs = crs_for_srid(series->srid);

    return events_prepare(&crs, series, events);
}

bool read_events(Datum array, const char *name, Datum weights, Events *events)
{
    if (!array)
        return false;

    RawSeries series = read_raw_series(array, name, weights);

    require_sound_elements(&series, name);
    host_free(series.elements);

    bool usable = raw_series_prepare(&series, events);

    host_free(series.items);
    return usable;
}

bool arg_events(FunctionCallInfo fcinfo, Events *events)
{
    return read_events(arg_datum(fcinfo, "events"), "events", arg_datum(fcinfo, "weights"), events);
}

Metric arg_metric_for(FunctionCallInfo fcinfo, const Events *events, bool with_strays)
{
    return events_metric(events, arg_metric(fcinfo), !arg_missing(fcinfo, "metric"), with_strays);
}

#include "pg/check.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "pg/common/crs.h"
#include "pg/common/function.h"
#include "pg/common/geometry.h"
#include "pg/common/rows.h"

static ElementKind kind_of(const GeometryCursor *cursor)
{
    const Shape *shape = &cursor->shape;

    if (shape->part_count == 0)
        return cursor->datum ? ELEMENT_EMPTY : ELEMENT_NULL;
    for (size_t i = 0; i < shape->part_count; i++)
        if (shape->parts[i].kind != PART_POINT)
            return shape->parts[i].kind == PART_LINE ? ELEMENT_LINE : ELEMENT_POLYGON;
    return ELEMENT_POINTS;
}

RawSeries read_raw_series(Datum events, const double *weights)
{
    ArrayType *array = DatumGetArrayTypeP(events);
    GeometryCursor cursor = geometry_cursor(PointerGetDatum(array), "events");
    RawSeries series = {NEW(Element, cursor.count), cursor.count, NULL, 0};
    size_t capacity = 0;

    GROW(series.items, capacity, cursor.count);
    while (geometry_next(&cursor))
    {
        const Shape *shape = &cursor.shape;
        Element element = {weights && weights[cursor.ordinal - 1] == 0 ? ELEMENT_WEIGHTLESS
                                                                       : kind_of(&cursor),
                           shape->srid};
        size_t needed = (size_t)series.count + shape->point_count;

        series.elements[cursor.ordinal - 1] = element;
        if (element.kind != ELEMENT_POINTS)
            continue;
        if (needed > MAX_EVENTS)
            host_fail(FAULT_LIMIT, "Split the events into series.",
                      "events holds more than the limit of 10 million points");
        GROW(series.items, capacity, needed);
        for (size_t i = 0; i < shape->point_count; i++)
            series.items[series.count++] = (Event){shape->points[i], 1, cursor.ordinal, 0};
    }
    if (PointerGetDatum(array) != events)
        pfree(array);
    return series;
}

void check_raw_series(RawSeries *series, FindingSink sink)
{
    Crs crs;

    check_series(series, crs_find(commonest_srid(series), &crs) ? &crs : NULL, sink);
}

static void add_row(void *context, const Finding *finding)
{
    Rows *rows = context;

    row_text(rows, severity_name(finding->severity));
    row_text(rows, finding->code);
    if (finding->ordinal > 0)
        row_int(rows, finding->ordinal);
    else
        row_null(rows);
    row_text(rows, finding->message);
    row_end(rows);
}

SQL_FUNCTION(geoprof_check)
{
    Rows rows = rows_begin(fcinfo);

    if (PG_ARGISNULL(0))
        return rows_result(&rows);

    RawSeries series = read_raw_series(PG_GETARG_DATUM(0), NULL);

    check_raw_series(&series, (FindingSink){add_row, &rows});
    return rows_result(&rows);
}

#include "core/geometry/raw_series.h"

#include "core/host/host.h"
#include "core/host/limits.h"

void raw_series_reserve(RawSeries *series, size_t more, int srid)
{
    if ((size_t)series->count + more > MAX_EVENTS)
        host_fail(FAULT_LIMIT, "Split the series, or merge repeated places and give them weights.",
                  "the series is past the limit of 10 million events");
    if (series->count == 0)
        series->srid = srid;
    GROW(series->items, series->capacity, (size_t)series->count + more);
}

static ElementKind kind_of(const Shape *shape, double weight)
{
    if (weight == 0)
        return ELEMENT_WEIGHTLESS;
    if (!shape || shape->part_count == 0)
        return shape ? ELEMENT_EMPTY : ELEMENT_NULL;
    if (!(weight > 0 && isfinite(weight)))
        return ELEMENT_BAD_WEIGHT;
    for (size_t i = 0; i < shape->part_count; i++)
        if (shape->parts[i].kind != PART_POINT)
            return shape->parts[i].kind == PART_LINE ? ELEMENT_LINE : ELEMENT_POLYGON;
    return ELEMENT_POINTS;
}

Element raw_series_add(RawSeries *series, const Shape *shape, double weight)
{
    Element element = {kind_of(shape, weight), shape ? shape->srid : 0};
    int ordinal = series->element_count += series->element_count < INT32_MAX;

    if (element.kind == ELEMENT_BAD_WEIGHT && series->bad_weight == 0)
        series->bad_weight = weight;
    if (!shape || element.kind != ELEMENT_POINTS)
        return element;
    raw_series_reserve(series, shape->point_count, shape->srid);
    for (size_t i = 0; i < shape->point_count; i++)
    {
        series->items[series->count++] = (Event){shape->points[i], weight, ordinal, 0};
        host_tick_at(i);
    }
    return element;
}

#include "pg/common/event_reader.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "pg/common/arguments.h"
#include "pg/common/crs.h"

void event_list_reserve(EventList *list, size_t more, int srid)
{
    if (list->count > 0 && srid != list->srid)
        require_srid(&(Frame){.srid = list->srid}, srid,
                     psprintf("element %d of events", list->elements));
    if (list->count + more > MAX_EVENTS)
        host_fail(FAULT_LIMIT, "Split the series, or merge repeated places and give them weights.",
                  "the series is past the limit of 10 million events");
    list->srid = srid;
    GROW(list->items, list->capacity, list->count + more);
}

void event_list_add(EventList *list, const Shape *shape, double weight)
{
    int ordinal = list->elements += list->elements < PG_INT32_MAX;

    if (shape->part_count == 0 || weight == 0)
        return;
    if (!(weight > 0 && isfinite(weight)))
        host_fail(FAULT_ARGUMENT,
                  "A weight is a finite number, 0 or more; coalesce(weight, 1) fills gaps.",
                  "the weight of element %d of events is %s", ordinal,
                  isnan(weight) ? "NULL or NaN"
                  : weight < 0  ? "negative"
                                : "infinite");
    event_list_reserve(list, shape->part_count, shape->srid);
    for (size_t i = 0; i < shape->part_count; i++)
    {
        if (shape->parts[i].kind != PART_POINT)
            host_fail(FAULT_DATA, "Use ST_PointOnSurface to turn it into a point.",
                      "element %d of events is a %s, not a point", ordinal,
                      shape->parts[i].kind == PART_LINE ? "line" : "polygon");
        list->items[list->count++] = (Event){shape->points[i], weight, ordinal, 0};
        host_tick_at(i);
    }
}

bool event_list_prepare(const EventList *list, Events *events)
{
    if (list->count == 0)
        return false;

    Crs crs = crs_for_srid(list->srid);

    return events_prepare(&crs, list->items, (int)list->count, events);
}

bool arg_events(FunctionCallInfo fcinfo, int position, int weights_position, Events *events)
{
    if (arg_missing(fcinfo, position))
        return false;

    ArrayType *array = PG_GETARG_ARRAYTYPE_P(position);
    GeometryCursor cursor = geometry_cursor(PointerGetDatum(array), "events");
    int weight_count = 0;
    const double *weights = arg_numbers(fcinfo, weights_position, &weight_count);
    EventList list = {0};

    if (weights && weight_count != cursor.count)
        host_fail(FAULT_ARGUMENT, "Build both arrays from the same rows, in the same order.",
                  "weights has %d elements but events has %d", weight_count, cursor.count);
    GROW(list.items, list.capacity, cursor.count);
    while (geometry_next(&cursor))
        event_list_add(&list, &cursor.shape, weights ? weights[cursor.ordinal - 1] : 1);
    PG_FREE_IF_COPY(array, position);

    bool usable = event_list_prepare(&list, events);

    host_free(list.items);
    return usable;
}

#include "core/timing/dated_events.h"

#include "core/host/sort.h"

/* A mistyped year moves an event by about this much, or more. */
#define FAR_DAYS 300

/* In median distances from the median. */
#define FAR_SPREADS 10

enum
{
    LEAST_DATED = 4
};

DatedEvents dated_events(const Events *events)
{
    DatedEvents dated = {events, NEW(DatedEvent, events->count), 0};

    for (int i = 0; i < events->count; i++)
    {
        TimeWindow window = event_window(events, &events->items[i]);

        if (window_is_known(window))
            dated.items[dated.count++] = (DatedEvent){&events->items[i], window};
        host_tick_at((size_t)i);
    }
    return dated;
}

Event *events_by_time(const Events *events)
{
    DatedEvents dated = dated_events(events);

    if (dated.count < events->count)
        return events->items;

    Keyed *order = NEW(Keyed, dated.count);
    Event *items = NEW(Event, dated.count);

    for (int i = 0; i < dated.count; i++)
        order[i] = (Keyed){window_close(dated.items[i].window), (size_t)i};
    sort_keyed(order, (size_t)dated.count);
    for (int i = 0; i < dated.count; i++)
    {
        items[i] = events->items[order[i].index];
        host_tick_at((size_t)i);
    }
    return items;
}

void remark_on_undated(const DatedEvents *dated)
{
    const Events *events = dated->events;
    int first = 0;

    if (dated->count == events->count)
        return;
    while (first < dated->count && dated->items[first].event == &events->items[first])
        first++;
    host_remark(REMARK_NOTICE, "Give times with geoprof_event(geom, id, occurred).",
                "skipped %d of %d events for having no time, the first being %s",
                events->count - dated->count, events->count,
                element_name(events->particulars, events->items[first].ordinal, NULL).text);
}

UsualPeriod usual_period(double *starts, size_t count)
{
    if (count < LEAST_DATED)
        return (UsualPeriod){count, 0, INFINITY};

    double middle = select_median(starts, count);

    for (size_t i = 0; i < count; i++)
    {
        starts[i] = fabs(starts[i] - middle);
        host_tick_at(i);
    }
    return (UsualPeriod){count, middle,
                         greater(FAR_DAYS, FAR_SPREADS * select_median(starts, count))};
}

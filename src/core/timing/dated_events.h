/*
 * The events of a series that have a time, for the studies of when.
 */
#ifndef GEOPROF_DATED_EVENTS_H
#define GEOPROF_DATED_EVENTS_H

#include "core/geometry/events.h"
#include "core/host/host.h"

/* Whole microseconds are exact where fractions of a day are not, as on the edge of a band. */
#define MICROSECONDS_A_DAY 86400e6

typedef struct
{
    const Event *event;
    TimeWindow window;
} DatedEvent;

typedef struct
{
    const Events *events;
    DatedEvent *items; /* in the order given */
    int count;
} DatedEvents;

/* Fails on a reversed time. */
DatedEvents dated_events(const Events *events);

/* The events in the order in which their windows close, if all are dated; otherwise as given. */
Event *events_by_time(const Events *events);

/* Raises a notice if any event was left out for having no time. */
void remark_on_undated(const DatedEvents *dated);

/* An event that is more than `reach` days from the middle probably has a wrong date. */
typedef struct
{
    size_t count;
    double middle, reach;
} UsualPeriod;

/* From the events' starts, which it overwrites. */
UsualPeriod usual_period(double *starts, size_t count);

static inline double microseconds_of(double days)
{
    return rint(days * MICROSECONDS_A_DAY);
}

#endif

/*
 * The rhythm of a series, for a report: its span, its week, and the windows for its next event.
 */
#ifndef GEOPROF_CASE_TIMES_H
#define GEOPROF_CASE_TIMES_H

#include "core/geometry/events.h"

enum
{
    BUSY_HOURS = 6,
    TIMELINE_BINS = 100,
    NEXT_WINDOWS = 2
};

typedef struct
{
    double level;
    TimeWindow window;
} NextWindow;

typedef struct
{
    int dated;               /* events with a time; if 0, nothing else is set */
    int timed;               /* those that also have an hour */
    TimeWindow span;         /* from the first to the last */
    double timeline_start;   /* that of the first event that is not early */
    int early;               /* events too long before the rest for the timeline */
    int bins[TIMELINE_BINS]; /* events that start in each equal part of it */
    double week[7][24];      /* shares of the events, from Monday */
    double days[7];          /* the same by weekday */
    int busy_hour;           /* the first of the busiest BUSY_HOURS in a row */
    double busy_share;       /* of the events, in those hours */
    NextWindow next[NEXT_WINDOWS];
    bool has_next;
} CaseTimes;

CaseTimes study_times(const Events *events);

#endif

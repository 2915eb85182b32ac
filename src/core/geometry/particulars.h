/*
 * What the user tells of an event or a place besides where it is. They are kept in an array by
 * ordinal, less one, which is NULL where only geometries were given.
 */
#ifndef GEOPROF_PARTICULARS_H
#define GEOPROF_PARTICULARS_H

#include <stdbool.h>

typedef struct
{
    const char *id, *label; /* NULL if unknown; only a place has a label */
    /* Wall-clock days since Saturday 2000-01-01, or NaN. A place's `since` is `occurred`. */
    double occurred, until;
    const void *traits; /* the host's own value, or NULL */
} Particulars;

/* When an event happened, in the days of Particulars. */
typedef struct
{
    double start, end; /* equal for an instant; NaN if the event is undated */
    bool whole_days;   /* it has no hours, and `end` is the start of its last day */
} TimeWindow;

typedef struct
{
    char text[96];
} ElementName;

/* NULL if there is none. */
static inline const char *id_of(const Particulars *all, int ordinal)
{
    return all ? all[ordinal - 1].id : 0;
}

/* The id, cut short if it is long, or else the ordinal. */
ElementName id_or_ordinal(const Particulars *all, int ordinal);

/* For messages: `element 3 of events`, or `element 3 (id A-17) of events`. `array` may be NULL. */
ElementName element_name(const Particulars *all, int ordinal, const char *array);

bool time_is_reversed(const Particulars *particulars);

/* An event with no finite start, or with an infinite end, is undated. Fails on a reversed time. */
TimeWindow time_window(const Particulars *all, int ordinal);

static inline bool window_is_known(TimeWindow window)
{
    return window.start == window.start;
}

/* The moment at which the window closes, which for whole days is the end of the last. */
static inline double window_close(TimeWindow window)
{
    return window.end + window.whole_days;
}

/* The days between two known windows: 0 if they meet, and for two dates their difference. */
double window_gap(TimeWindow one, TimeWindow other);

#endif

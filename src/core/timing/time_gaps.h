/*
 * Private to Knox's test: counts the pairs of events whose times are within each of some gaps.
 * Times and gaps are whole microseconds. The gap between two windows is that of window_gap.
 */
#ifndef GEOPROF_TIME_GAPS_H
#define GEOPROF_TIME_GAPS_H

#include "core/timing/distance_bands.h"

enum
{
    DEALS = 8 /* of the times to the events, counted side by side in vector lanes */
};

typedef struct
{
    double start, close;
    double slack; /* a day for whole days, which is added to a gap between two such windows */
} ExactWindow;

/* One event's window in each deal. */
typedef double DealtTimes[DEALS];

typedef struct
{
    DealtTimes *starts;
    DealtTimes *closes, *slacks; /* NULL if a gap is always the difference of two starts */
} Deals;

/* Adds to `within[band][deal]` the listed pairs whose gap is at most that band's upper edge. */
void count_listed_gaps(const Deals *deals, const EventPairs *pairs, BandEdges gaps,
                       DealtTimes *within);

/* Starts and closes in order, for the windows with hours and for those of whole days. */
typedef struct
{
    double *starts[2], *closes[2];
    int counts[2];
} SortedWindows;

SortedWindows sorted_windows(const ExactWindow *windows, int count);
void sorted_windows_free(SortedWindows *sorted);

/* The pairs of one from each with a gap of at most `gap`. With `other` the same, those within it.
 */
double count_sorted_gaps(const SortedWindows *one, const SortedWindows *other, double gap);

#endif

/*
 * Private to Knox's test: counts the pairs of events whose times are within each of some gaps.
 * Times and gaps are whole microseconds. The gap between two spans is that of window_gap.
 */
#ifndef GEOPROF_TIME_GAPS_H
#define GEOPROF_TIME_GAPS_H

#include "core/timing/close_pairs.h"

enum
{
    DEALS = 8 /* of the times to the events, counted side by side in vector lanes */
};

typedef struct
{
    double start, close;
    double slack; /* a day for whole days, which is added to a gap between two such spans */
} Span;

/* One event's span in each deal. */
typedef double DealtTimes[DEALS];

typedef struct
{
    DealtTimes *starts;
    DealtTimes *closes, *slacks; /* NULL if a gap is always the difference of two starts */
} Deals;

/* Adds to `within[band][deal]` the listed pairs whose gap is at most that band's upper edge. */
void count_listed_gaps(const Deals *deals, const EventPairs *pairs, BandEdges gaps,
                       DealtTimes *within);

/* Starts and closes in order, for the spans with hours and for those of whole days. */
typedef struct
{
    double *starts[2], *closes[2];
    int counts[2];
} SortedSpans;

SortedSpans sorted_spans(const Span *spans, int count);
void sorted_spans_free(SortedSpans *sorted);

/* The pairs of one from each with a gap of at most `gap`. With `other` the same, those within it.
 */
double count_sorted_gaps(const SortedSpans *one, const SortedSpans *other, double gap);

#endif

/*
 * When a series' next event is due, if there is one.
 *
 * The gaps between events are taken to follow one Weibull law. Its shape k is 1 for events at
 * random, lower for bursts, and higher for a routine. With the prior 1 / scale, n gaps g leave the
 * next one longer than t with the probability
 *
 *     (1 + t^k / sum of g^k) ^ -n
 *
 * and that is averaged over the posterior of k. In a series of dates without hours, a further event
 * on the same day has a chance of its own.
 */
#ifndef GEOPROF_NEXT_DATE_H
#define GEOPROF_NEXT_DATE_H

#include "core/timing/dated_events.h"

enum
{
    GAP_SHAPES = 48
};

typedef struct
{
    double last;     /* the latest event, in the days of Particulars */
    bool whole_days; /* no event has hours */
    double same_day; /* the chance of a gap of 0 */
    int gaps;        /* above 0 */
    int far_ordinal; /* of an event whose date is so far from the rest that its gap was not used */
    double longest;
    double log_weights[GAP_SHAPES];
    double power_sums[GAP_SHAPES]; /* of gap / longest */
} GapModel;

/* In the days of Particulars. A window of whole days ends on the last second of its last day. */
typedef struct
{
    double earliest, latest;
} DateWindow;

/* False below two dated events. */
bool fit_gaps(const DatedEvents *given, GapModel *model);

/*
 * The shortest window that holds the next event with the probability `level`, given that there was
 * none before `after`, which may be NaN.
 */
DateWindow next_date_window(const GapModel *model, double level, double after);

#endif

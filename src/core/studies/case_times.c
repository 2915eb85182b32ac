#include "core/studies/case_times.h"

#include "core/host/sort.h"
#include "core/timing/aoristic.h"
#include "core/timing/next_date.h"

/* An event is early if it is a year, and this many times the rest's span, before most others. */
#define EARLY_SPANS 10
#define DAYS_A_YEAR 365.25

static void measure_span(const DatedEvents *dated, CaseTimes *times)
{
    TimeWindow *span = &times->span;

    *span = dated->items[0].window;
    for (int i = 0; i < dated->count; i++)
    {
        TimeWindow window = dated->items[i].window;

        *span = (TimeWindow){lesser(span->start, window.start), greater(span->end, window.end),
                             span->whole_days && window.whole_days};
        times->timed += !window.whole_days;
        host_tick_at((size_t)i);
    }
}

/* One mistyped year would squeeze the whole series into a corner of the timeline. */
static void plan_timeline(const DatedEvents *dated, CaseTimes *times)
{
    size_t count = (size_t)dated->count;
    double *starts = NEW(double, count);

    for (size_t i = 0; i < count; i++)
        starts[i] = dated->items[i].window.start;

    double quartile = select_rank(starts, count, count / 4);
    double fence = quartile - greater(DAYS_A_YEAR, EARLY_SPANS * (times->span.end - quartile));

    times->timeline_start = quartile;
    for (size_t i = 0; i < count; i++)
    {
        times->early += starts[i] < fence;
        times->timeline_start =
            lesser(times->timeline_start, starts[i] < fence ? quartile : starts[i]);
    }

    double length = greater(window_close(times->span) - times->timeline_start, 1e-9);

    for (size_t i = 0; i < count; i++)
    {
        double share = (starts[i] - times->timeline_start) / length;

        times->bins[(int)clamped(share * TIMELINE_BINS, 0, TIMELINE_BINS - 1)] += share >= 0;
        host_tick_at(i);
    }
    host_free(starts);
}

static void measure_week(const DatedEvents *dated, CaseTimes *times)
{
    double shares[HOURS_A_WEEK];
    double by_hour[HOURS_A_DAY] = {0};

    aoristic_shares(dated, shares);
    for (int hour = 0; hour < HOURS_A_WEEK; hour++)
    {
        times->week[hour / HOURS_A_DAY][hour % HOURS_A_DAY] = shares[hour];
        times->days[hour / HOURS_A_DAY] += shares[hour];
        by_hour[hour % HOURS_A_DAY] += shares[hour];
    }
    for (int first = 0; first < HOURS_A_DAY; first++)
    {
        double share = 0;

        for (int hour = first; hour < first + BUSY_HOURS; hour++)
            share += by_hour[hour % HOURS_A_DAY];
        if (share > times->busy_share + 1e-9)
        {
            times->busy_hour = first;
            times->busy_share = share;
        }
    }
}

static void find_next_windows(const DatedEvents *dated, CaseTimes *times)
{
    static const double levels[NEXT_WINDOWS] = {0.5, 0.9};
    GapModel model;

    times->has_next = fit_gaps(dated, &model);
    for (int i = 0; times->has_next && i < NEXT_WINDOWS; i++)
    {
        DateWindow dates = next_date_window(&model, levels[i], NAN);

        times->next[i] = (NextWindow){
            levels[i], model.whole_days
                           ? (TimeWindow){floor(dates.earliest), floor(dates.latest), true}
                           : (TimeWindow){dates.earliest, dates.latest, false}};
    }
}

CaseTimes study_times(const Events *events)
{
    DatedEvents dated = dated_events(events);
    CaseTimes times = {.dated = dated.count};

    if (dated.count > 0)
    {
        measure_span(&dated, &times);
        plan_timeline(&dated, &times);
        measure_week(&dated, &times);
        find_next_windows(&dated, &times);
    }
    host_free(dated.items);
    return times;
}

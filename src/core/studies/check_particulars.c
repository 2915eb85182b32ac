/*
 * The part of the check that looks at ids and times.
 */
#include "core/studies/check_findings.h"

#include "core/host/host.h"
#include "core/host/sort.h"

/* A mistyped year moves an event by about this much, or more. */
#define FAR_DAYS 300
#define FAR_SPREADS 10

#define DAYS_A_YEAR 365.25

enum
{
    LEAST_DATED = 4
};

static bool is_judged(const RawSeries *series, int index)
{
    host_tick_at((size_t)index);
    return series->particulars && series->elements[index].kind != ELEMENT_WEIGHTLESS &&
           (series->elements[index].kind != ELEMENT_NULL || series->particulars[index].id);
}

void refuse_reversed_times(const RawSeries *series, FindingSink sink)
{
    for (int i = 0; i < series->element_count; i++)
        if (is_judged(series, i) && time_is_reversed(&series->particulars[i]))
            add_finding(sink, SEVERITY_ERROR, "reversed_time", i + 1,
                        "Event %s ends before it begins. Check whether occurred and until have "
                        "changed places.",
                        finding_name(series->particulars, i + 1).text);
}

/* FNV-1a, cut to the bits that a double holds. */
static double hash_of(const char *text)
{
    uint64_t hash = 14695981039346656037U;

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 1099511628211U;
    return (double)(hash >> 11);
}

/* For each element, the ordinal of the first with the same id, or 0 if it is that one. */
static int *find_repeated_ids(const RawSeries *series)
{
    const Particulars *all = series->particulars;
    Keyed *order = NEW(Keyed, series->element_count);
    int *firsts = NEW_ZEROED(int, series->element_count);
    size_t count = 0;

    for (int i = 0; i < series->element_count; i++)
        if (is_judged(series, i) && all[i].id)
            order[count++] = (Keyed){hash_of(all[i].id), (size_t)i};
    sort_keyed(order, count);
    for (size_t start = 0, i = 1; i < count; i++)
    {
        start = order[i].key == order[start].key ? start : i;

        size_t same = start;

        while (strcmp(all[order[same].index].id, all[order[i].index].id) != 0)
            same++;
        if (same < i)
            firsts[order[i].index] = (int)order[same].index + 1;
        host_tick_at(i);
    }
    host_free(order);
    return firsts;
}

static void warn_of_repeated_ids(const RawSeries *series, FindingSink sink)
{
    int *firsts = find_repeated_ids(series);

    for (int i = 0; i < series->element_count; i++)
        if (is_judged(series, i) && firsts[i] > 0)
            add_finding(sink, SEVERITY_WARNING, "repeated_id", i + 1,
                        "Event %s has the same id as event %d, and both count. If a join has "
                        "repeated the row, keep one with DISTINCT ON.",
                        finding_name(series->particulars, i + 1).text, firsts[i]);
    host_free(firsts);
}

/* The dated events' median time, and their median distance from it, in days. */
typedef struct
{
    size_t count;
    double middle, spread;
} Period;

static bool has_sound_time(const RawSeries *series, int index)
{
    return is_judged(series, index) && !time_is_reversed(&series->particulars[index]) &&
           window_is_known(time_window(series->particulars, index + 1));
}

static Period period_of(const RawSeries *series)
{
    double *days = NEW(double, series->element_count);
    Period period = {0};

    for (int i = 0; i < series->element_count; i++)
        if (has_sound_time(series, i))
            days[period.count++] = time_window(series->particulars, i + 1).start;
    if (period.count > 0)
    {
        period.middle = select_median(days, period.count);
        for (size_t i = 0; i < period.count; i++)
        {
            days[i] = fabs(days[i] - period.middle);
            host_tick_at(i);
        }
        period.spread = select_median(days, period.count);
    }
    host_free(days);
    return period;
}

static void warn_if_far_in_time(const RawSeries *series, int ordinal, Period period,
                                FindingSink sink)
{
    TimeWindow window = time_window(series->particulars, ordinal);
    double early = period.middle - window.start;
    double late = window.end - period.middle;

    if (period.count >= LEAST_DATED &&
        greater(early, late) > greater(FAR_DAYS, FAR_SPREADS * period.spread))
        add_finding(sink, SEVERITY_WARNING, "far_time", ordinal,
                    "Event %s is dated %.1f years %s the middle of the series. Check its year, and "
                    "that it is not a default date.",
                    finding_name(series->particulars, ordinal).text,
                    greater(early, late) / DAYS_A_YEAR, early > late ? "before" : "after");
}

void warn_of_particulars(const RawSeries *series, FindingSink sink)
{
    if (!series->particulars)
        return;
    warn_of_repeated_ids(series, sink);

    Period period = period_of(series);

    for (int i = 0; period.count > 0 && i < series->element_count; i++)
        if (has_sound_time(series, i))
            warn_if_far_in_time(series, i + 1, period, sink);
        else if (is_judged(series, i) && !time_is_reversed(&series->particulars[i]))
            add_finding(sink, SEVERITY_WARNING, "missing_time", i + 1,
                        "Event %s has no usable time, though others have. Fill in occurred, or "
                        "give the window in which it happened.",
                        finding_name(series->particulars, i + 1).text);
}

/*
 * The part of the check that looks at ids and times.
 */
#include "core/studies/check_findings.h"

#include "core/geometry/ids.h"
#include "core/timing/dated_events.h"

#define DAYS_A_YEAR 365.25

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

static void warn_of_repeated_ids(const RawSeries *series, FindingSink sink)
{
    int *firsts = first_with_id(series->particulars, series->element_count);

    for (int i = 0; i < series->element_count; i++)
        if (is_judged(series, i) && firsts[i] != i && is_judged(series, firsts[i]))
            add_finding(sink, SEVERITY_WARNING, "repeated_id", i + 1,
                        "Event %s has the same id as event %d, and both count. If a join has "
                        "repeated the row, keep one with DISTINCT ON.",
                        finding_name(series->particulars, i + 1).text, firsts[i] + 1);
    host_free(firsts);
}

static bool has_sound_time(const RawSeries *series, int index)
{
    return is_judged(series, index) && !time_is_reversed(&series->particulars[index]) &&
           window_is_known(time_window(series->particulars, index + 1));
}

static UsualPeriod period_of(const RawSeries *series)
{
    double *days = NEW(double, series->element_count);
    size_t count = 0;

    for (int i = 0; i < series->element_count; i++)
        if (has_sound_time(series, i))
            days[count++] = time_window(series->particulars, i + 1).start;

    UsualPeriod period = usual_period(days, count);

    host_free(days);
    return period;
}

static void warn_if_far_in_time(const RawSeries *series, int ordinal, UsualPeriod period,
                                FindingSink sink)
{
    TimeWindow window = time_window(series->particulars, ordinal);
    double early = period.middle - window.start;
    double late = window.end - period.middle;

    if (greater(early, late) > period.reach)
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

    UsualPeriod period = period_of(series);

    for (int i = 0; period.count > 0 && i < series->element_count; i++)
        if (has_sound_time(series, i))
            warn_if_far_in_time(series, i + 1, period, sink);
        else if (is_judged(series, i) && !time_is_reversed(&series->particulars[i]))
            add_finding(sink, SEVERITY_WARNING, "missing_time", i + 1,
                        "Event %s has no usable time, though others have. Fill in occurred, or "
                        "give the window in which it happened.",
                        finding_name(series->particulars, i + 1).text);
}

#include "core/timing/next_date.h"

#include "core/geometry/copies.h"
#include "core/host/host.h"
#include "core/host/sort.h"

#define LEAST_SHAPE 0.15
#define MOST_SHAPE 40.0

/* The prior on log k is Student's, with 3 degrees of freedom: offences come a little in bursts. */
#define USUAL_SHAPE 0.85
#define SHAPE_SPREAD 0.3

/* The prior on a gap of 0 days is worth two gaps, a tenth of which are that. */
#define PRIOR_GAPS 2.0
#define PRIOR_SAME_DAY 0.1

/* In days. It stands in where all the events so far were at one time. */
#define USUAL_GAP 7.0

/* In days: a second, and far past any date. */
#define SHORTEST_WAIT (1.0 / 86400)
#define LONGEST_WAIT 1e9

enum
{
    RECENT_GAPS = 1000, /* older ones would add nothing but time */
    WINDOW_STARTS = 16,
    HALVINGS = 32
};

static double shape_at(int index)
{
    return LEAST_SHAPE * pow(MOST_SHAPE / LEAST_SHAPE, index / (GAP_SHAPES - 1.0));
}

static void weigh_shapes(GapModel *model, const double *gaps)
{
    double log_sum = 0;

    for (int i = 0; i < model->gaps; i++)
        model->longest = greater(model->longest, gaps[i]);
    for (int i = 0; i < model->gaps; i++)
        log_sum += log(gaps[i] / model->longest);
    for (int index = 0; index < GAP_SHAPES; index++)
    {
        double shape = shape_at(index);
        double z = log(shape / USUAL_SHAPE) / SHAPE_SPREAD;
        double sum = 0;

        for (int i = 0; i < model->gaps; i++)
            sum += pow(gaps[i] / model->longest, shape);
        model->power_sums[index] = sum;
        model->log_weights[index] = (model->gaps - 1) * log(shape) + (shape - 1) * log_sum -
                                    model->gaps * log(sum) - 2 * log1p(z * z / 3);
    }
}

/* The middle of each event's window, in order, with its index. */
static Keyed *sorted_times(const DatedEvents *dated, bool whole_days)
{
    Keyed *times = NEW(Keyed, dated->count);

    for (int i = 0; i < dated->count; i++)
    {
        TimeWindow window = dated->items[i].window;
        double middle = (window.start + window_close(window)) / 2;

        times[i] = (Keyed){whole_days ? floor(middle) : middle, (size_t)i};
        host_tick_at((size_t)i);
    }
    sort_keyed(times, (size_t)dated->count);
    return times;
}

static UsualPeriod period_of_times(const Keyed *times, size_t count)
{
    double *days = NEW(double, count);

    for (size_t i = 0; i < count; i++)
        days[i] = times[i].key;

    UsualPeriod period = usual_period(days, count);

    host_free(days);
    return period;
}

/* The recent gaps above 0. That between the usual period and a date far from it tells no rhythm. */
static void collect_gaps(const DatedEvents *dated, const Keyed *times, GapModel *model,
                         double *gaps)
{
    UsualPeriod period = period_of_times(times, (size_t)dated->count);
    int zeros = 0;

    for (int i = dated->count - 1; i > 0 && model->gaps + zeros < RECENT_GAPS; i--)
    {
        double gap = times[i].key - times[i - 1].key;
        Keyed outer = times[i].key - period.middle > period.middle - times[i - 1].key
                          ? times[i]
                          : times[i - 1];

        if (gap > period.reach / 2 && fabs(outer.key - period.middle) > period.reach)
            model->far_ordinal =
                model->far_ordinal ? model->far_ordinal : dated->items[outer.index].event->ordinal;
        else if (gap < SHORTEST_WAIT / 2)
            zeros++;
        else /* a gap of d whole days stands for a wait between d - 1 and d */
            gaps[model->gaps++] = gap - (model->whole_days ? 0.5 : 0);
    }
    if (model->whole_days)
        model->same_day =
            (zeros + PRIOR_GAPS * PRIOR_SAME_DAY) / (model->gaps + zeros + PRIOR_GAPS);
}

/* A row that was given twice is no second event on the same day. */
static DatedEvents without_copies(const DatedEvents *given)
{
    const Events *events = given->events;
    int *originals = find_originals(events, NULL);
    DatedEvents kept = {events, NEW(DatedEvent, given->count), 0};

    for (int i = 0; i < given->count; i++)
    {
        if (!originals || &events->items[originals[given->items[i].event - events->items]] ==
                              given->items[i].event)
            kept.items[kept.count++] = given->items[i];
        host_tick_at((size_t)i);
    }
    host_free(originals);
    return kept;
}

bool fit_gaps(const DatedEvents *given, GapModel *model)
{
    DatedEvents distinct = without_copies(given);
    const DatedEvents *dated = &distinct;
    double gaps[RECENT_GAPS] = {USUAL_GAP};

    if (dated->count < 2)
        return false;
    *model = (GapModel){.whole_days = true};
    for (int i = 0; i < dated->count; i++)
        model->whole_days &= dated->items[i].window.whole_days;

    Keyed *times = sorted_times(dated, model->whole_days);

    collect_gaps(dated, times, model, gaps);
    model->gaps += model->gaps == 0;
    model->last = times[dated->count - 1].key;
    host_free(times);
    weigh_shapes(model, gaps);
    return true;
}

/* The wait for the next event, given how long it has been already. */
typedef struct
{
    const GapModel *model;
    double shapes[GAP_SHAPES];
    double elapsed;    /* negative while the last event's own day is not over */
    double log_so_far; /* log_outlasting(elapsed) */
} Wait;

/* The logarithm of the chance that a gap is longer than `days`, less a constant. */
static double log_outlasting(const Wait *wait, double days)
{
    const GapModel *model = wait->model;
    double terms[GAP_SHAPES];
    double most = -INFINITY;
    double total = 0;

    for (int i = 0; i < GAP_SHAPES; i++)
    {
        double ratio =
            pow(greater(days, 0) / model->longest, wait->shapes[i]) / model->power_sums[i];

        terms[i] = model->log_weights[i] - model->gaps * log1p(ratio);
        most = greater(most, terms[i]);
    }
    for (int i = 0; i < GAP_SHAPES; i++)
        total += exp(terms[i] - most);
    return most + log(total) + (days < 0 ? 0 : log1p(-model->same_day));
}

static double chance_within(const Wait *wait, double days)
{
    return -expm1(log_outlasting(wait, days) - wait->log_so_far);
}

/* The wait that `chance` of the next events do not outlast; in whole days, the first such day. */
static double wait_at(const Wait *wait, double chance)
{
    double from = greater(wait->elapsed, 0);
    double low = SHORTEST_WAIT;
    double high = LONGEST_WAIT;

    if (chance_within(wait, from) >= chance)
        return from;
    for (int i = 0; i < HALVINGS; i++)
    {
        double middle = sqrt(low * high);

        *(chance_within(wait, from + middle) < chance ? &low : &high) = middle;
    }
    return wait->model->whole_days ? ceil(from + high) : from + high;
}

/* The waits above `from`, up to `to`. */
typedef struct
{
    double from, to, chance;
} WaitRange;

static WaitRange range_of(const Wait *wait, double from, double to)
{
    return (WaitRange){from, to, chance_within(wait, to) - chance_within(wait, from)};
}

/* Of those that hold at least `level`; of equally short ones, the likeliest. */
static WaitRange shortest_range(const Wait *wait, double level)
{
    WaitRange best = range_of(wait, wait->elapsed, wait_at(wait, level));

    for (int i = 1; i < WINDOW_STARTS; i++)
    {
        double from = wait_at(wait, (1 - level) * i / WINDOW_STARTS) - wait->model->whole_days;
        WaitRange range = range_of(wait, from, wait_at(wait, chance_within(wait, from) + level));
        double gain = (best.to - best.from) - (range.to - range.from);

        if (gain > 0 || (gain == 0 && range.chance > best.chance))
            best = range;
        /* Where the chance only falls with time, no later start is shorter. */
        else if (-gain > (best.to - best.from) / 2 + 1)
            break;
        host_tick();
    }
    return best;
}

/* Whole days overshoot the level, so the less likely end day goes if that comes nearer to it. */
static WaitRange nearest_in_days(const Wait *wait, WaitRange range, double level)
{
    WaitRange early = range_of(wait, range.from, range.to - 1);
    WaitRange late = range_of(wait, range.from + 1, range.to);
    WaitRange shorter = late.chance > early.chance ? late : early;

    return shorter.to > shorter.from && level - shorter.chance < range.chance - level ? shorter
                                                                                      : range;
}

DateWindow next_date_window(const GapModel *model, double level, double after)
{
    double start = after > model->last ? after : model->last;
    Wait wait = {model, .elapsed = model->whole_days ? floor(start) - model->last - 1
                                                     : start - model->last};

    for (int i = 0; i < GAP_SHAPES; i++)
        wait.shapes[i] = shape_at(i);
    wait.log_so_far = log_outlasting(&wait, wait.elapsed);

    WaitRange range = shortest_range(&wait, level);

    if (!model->whole_days)
        return (DateWindow){model->last + range.from, model->last + range.to};
    range = nearest_in_days(&wait, range, level);
    return (DateWindow){greater(model->last + range.from + 1, start),
                        model->last + range.to + 1 - SHORTEST_WAIT};
}

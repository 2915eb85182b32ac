#include "core/models/casebook.h"

#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"

enum
{
    SAMPLED_SITES = 3,     /* of a series, to hold out or to measure a journey from */
    MOST_DATED_TRIALS = 6, /* from a series, so that no prolific offender sets the model */
    LONG_SERIES = 1000     /* sites; it gives fewer trials, since each holds a copy of it */
};

static void append_case(SolvedCases *trials, SolvedCase trial)
{
    GROW(trials->items, trials->capacity, trials->count + 1);
    trials->items[trials->count++] = trial;
}

static bool add_trial(SolvedCases *trials, const Events *events, Point answer)
{
    SolvedCase trial = {.weight = 1};

    if (!standardize_series(events, &trial.series))
        return false;
    trial.answer = standardized_place(&trial.series, answer);
    append_case(trials, trial);
    return true;
}

/*
 * A trial that forecasts one site from the events at the others: those up to `time`, or with NaN
 * all of them. The whole site is held out, as a repeat would reward kernels of no width.
 */
static bool add_forecast(SolvedCases *trials, const Events *events, int site, double time)
{
    if (site_standing(events, site) == SITE_STRAY)
        return false;

    bool *kept = NEW(bool, events->count);
    int count = 0;
    bool added = false;

    for (int i = 0; i < events->count; i++)
    {
        const Event *event = &events->items[i];

        kept[i] = event->site != site && site_standing(events, event->site) != SITE_STRAY &&
                  (isnan(time) || event_moment(events, event) <= time);
        count += kept[i];
        host_tick_at((size_t)i);
    }
    if (count >= 2)
    {
        Events rest = events_subset(events, kept);

        added = add_trial(trials, &rest, events->sites[site].at);
        events_free(&rest);
    }
    host_free(kept);
    return added;
}

/* Forecasts sites from those before them. False if the times put none in order. */
static bool add_dated_forecasts(SolvedCases *trials, const Events *events)
{
    if (!events->particulars)
        return false;

    double *times = site_times(events, false);
    size_t dated = 0;
    Keyed *oldest_first = sites_by_time(times, events->site_count, &dated);
    size_t most = dated > LONG_SERIES ? SAMPLED_SITES : MOST_DATED_TRIALS;
    size_t later = dated > 2 && oldest_first[0].key < oldest_first[dated - 1].key ? dated - 2 : 0;
    size_t count = later < most ? later : most;
    bool added = false;

    for (size_t i = 0; i < count; i++)
    {
        Keyed site = oldest_first[dated - 1 - i * later / count];

        added |= add_forecast(trials, events, (int)site.index, site.key);
    }
    host_free(oldest_first);
    host_free(times);
    return added;
}

static void count_sites(Casebook *casebook, const Events *events)
{
    casebook->sites += (size_t)events->site_count;
    if (casebook->sites > MAX_EVENTS)
        host_fail(FAULT_LIMIT, "A few thousand series are plenty; calibrate on a sample.",
                  "the solved series are past the limit of 10 million sites in all");
}

static double journey_length(const Events *events, int site, Point anchor)
{
    return frame_distance(&events->frame, METRIC_EUCLIDEAN, anchor, events->sites[site].at);
}

void casebook_add(Casebook *casebook, const Events *events, Point anchor)
{
    int sites = events->site_count;
    int sampled = sites < SAMPLED_SITES ? sites : SAMPLED_SITES;

    count_sites(casebook, events);
    casebook->series++;

    bool profiled = add_trial(&casebook->anchors, events, anchor);
    bool held_out = profiled && !add_dated_forecasts(&casebook->next_events, events);

    /* Sites lie from west to east, so even steps from a start as good as random favour none. */
    double spread =
        profiled ? casebook->anchors.items[casebook->anchors.count - 1].series.spread : 1;
    Random random = random_stream(llround(100 * log(spread)), (uint64_t)sites);
    double start = 0.999999 * random_uniform(&random);

    for (int i = 0; i < sampled; i++)
    {
        int site = (int)((start + i) * sites / sampled);

        if (held_out)
            add_forecast(&casebook->next_events, events, site, NAN);
        /* Single crimes say most about single crimes, so a series counts as one over its length. */
        if (site_standing(events, site) != SITE_STRAY)
            append_case(&casebook->journeys,
                        (SolvedCase){.answer = {journey_length(events, site, anchor), 0},
                                     .weight = 1.0 / sites / sampled});
    }
}

void casebook_add_unsolved(Casebook *casebook, const Events *events)
{
    count_sites(casebook, events);
    casebook->series += add_dated_forecasts(&casebook->next_events, events);
}

/* A number that differs wherever two trials do, but for a rare coincidence. */
static double case_key(const SolvedCase *trial)
{
    const StandardizedSeries *series = &trial->series;

    if (series->count == 0)
        return trial->answer.x * (1 + 1e-9 * trial->weight) + 1e-300 * trial->weight;

    double key =
        log(series->spread) + atan(trial->answer.x) * M_SQRT2 + atan(trial->answer.y) * M_E;

    for (int i = 0; i < series->count; i++)
    {
        const StandardSite *site = &series->sites[i];

        key += exp(site->log_share) *
               atan(site->at.x + M_PI * site->at.y + i + fmax(site->log_age, -1));
        host_tick_at((size_t)i);
    }
    return key;
}

SolvedCases cases_in_order(const SolvedCases *trials, size_t most)
{
    size_t count = trials->count < most ? trials->count : most;
    SolvedCases chosen = {NEW(SolvedCase, count), count, count};
    Keyed *keys = NEW(Keyed, trials->count);

    for (size_t i = 0; i < trials->count; i++)
    {
        keys[i] = (Keyed){case_key(&trials->items[i]), i};
        if (i % 64 == 0)
            host_tick();
    }
    sort_keyed(keys, trials->count);
    for (size_t i = 0; i < count; i++)
        chosen.items[i] = trials->items[keys[(2 * i + 1) * trials->count / (2 * count)].index];
    host_free(keys);
    return chosen;
}

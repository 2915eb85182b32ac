#include "core/models/calibration.h"

#include "core/geometry/random.h"
#include "core/host/limits.h"
#include "core/host/parallel.h"
#include "core/host/sort.h"
#include "core/models/center_posterior.h"
#include "core/models/kernel_density.h"
#include "core/models/simplex.h"

/* The prior's standard deviation about the default, on the scale that the search uses. */
#define PRIOR_SPREAD 1.5

/* Per square spread. One wrongly geocoded anchor can cost no more than this allows. */
#define LEAST_DENSITY 1e-12

enum
{
    HELD_OUT_SITES = 3, /* from each series, in turn */
    TRIALS_A_TASK = 16,
    KERNEL_UNKNOWNS = 6,
    WORTHS = 9,
    TAILS = 3,
    CANDIDATES = WORTHS * TAILS
};

/* The centre part is costly, so it is tried at these values only. */
static const double candidate_worths[WORTHS] = {1.5, 2, 3, 5, 8, 12, 18, 30, 50};
static const double candidate_tails[TAILS] = {1.5, 3, 30};

typedef struct
{
    const SolvedCase *trials;
    int count;
    double usual_spread;
    const KernelModel *start;
    double *of_kernels;         /* each trial's density at its answer */
    double *of_center;          /* the same for each candidate in turn; NULL with no centre part */
    const KernelModel *kernels; /* being tried */
} KernelFit;

static bool add_trial(SolvedCases *trials, const Events *events, Point answer)
{
    SolvedCase trial;

    if (!standardize_series(events, &trial.series))
        return false;
    trial.answer = standardized_place(&trial.series, answer);
    GROW(trials->items, trials->capacity, trials->count + 1);
    trials->items[trials->count++] = trial;
    return true;
}

/* A whole site is held out: a repeat at the very same place would reward kernels of no width. */
static void add_held_out(SolvedCases *trials, const Events *events, int site)
{
    Event *items = NEW(Event, events->site_count);
    int count = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        if (i != site && site_is_usual(events, i))
            items[count++] = (Event){.at = events->sites[i].at, .weight = events->sites[i].weight};
        host_tick_at((size_t)i);
    }
    if (count >= 2 && site_is_usual(events, site))
    {
        Events rest = events_in_frame(&events->frame, items, count);

        add_trial(trials, &rest, events->sites[site].at);
        host_free(rest.sites);
    }
    host_free(items);
}

void casebook_add(Casebook *casebook, const Events *events, Point anchor)
{
    int sites = events->site_count;
    int held = sites < HELD_OUT_SITES ? sites : HELD_OUT_SITES;

    casebook->sites += (size_t)sites;
    if (casebook->sites > MAX_EVENTS)
        host_fail(FAULT_LIMIT, "A few thousand series are plenty; calibrate on a sample.",
                  "the solved series are past the limit of 10 million sites in all");
    if (!add_trial(&casebook->anchors, events, anchor))
        return;

    /* Sites lie from west to east, so even steps from a start as good as random favour none. */
    double spread = casebook->anchors.items[casebook->anchors.count - 1].series.spread;
    Random random = random_stream(llround(100 * log(spread)), (uint64_t)sites);
    double start = 0.999999 * random_uniform(&random);

    for (int i = 0; i < held; i++)
        add_held_out(&casebook->next_events, events, (int)((start + i) * sites / held));
}

/* A copy in an order that depends on the trials alone, so that sums have the same bits. */
static SolvedCase *in_order(const SolvedCases *trials)
{
    Keyed *keys = NEW(Keyed, trials->count);
    SolvedCase *sorted = NEW(SolvedCase, trials->count);

    for (size_t i = 0; i < trials->count; i++)
    {
        const StandardizedSeries *series = &trials->items[i].series;
        Point answer = trials->items[i].answer;
        double key = log(series->spread) + atan(answer.x) * M_SQRT2 + atan(answer.y) * M_E;

        for (int site = 0; site < series->count; site++)
        {
            key += series->shares[site] *
                   atan(series->places[site].x + M_PI * series->places[site].y + site);
            host_tick_at((size_t)site);
        }
        keys[i] = (Keyed){key, i};
        host_tick();
    }
    sort_keyed(keys, trials->count);
    for (size_t i = 0; i < trials->count; i++)
        sorted[i] = trials->items[keys[i].index];
    host_free(keys);
    return sorted;
}

static CenterModel candidate_center(int candidate, double share)
{
    return (CenterModel){share, candidate_worths[candidate % WORTHS],
                         candidate_tails[candidate / WORTHS], default_model.center.least_scale};
}

static void try_centers(void *context, int index)
{
    const KernelFit *fit = context;
    const SolvedCase *trial = &fit->trials[index];
    Cloud cloud = cloud_of(&trial->series);
    Ladder *ladder = NEW(Ladder, 1);
    double density = 0;

    for (int candidate = 0; candidate < CANDIDATES; candidate++)
    {
        CenterModel center = candidate_center(candidate, 1);

        /* A series is never worth more events than it has sites, so the rest are alike. */
        if (candidate % WORTHS == 0 || center_worth(&cloud, &center) != ladder->worth)
        {
            ladder_build(ladder, &cloud, &center, QUICK_LATTICE);
            density = ladder_density(ladder, &cloud, trial->answer);
        }
        fit->of_center[(size_t)candidate * (size_t)fit->count + (size_t)index] = density;
        host_tick();
    }
}

static void try_kernels(void *context, int task)
{
    const KernelFit *fit = context;

    for (int i = task * TRIALS_A_TASK; i < fit->count && i < (task + 1) * TRIALS_A_TASK; i++)
    {
        Kernels kernels = kernels_of(&fit->trials[i].series, fit->kernels, fit->usual_spread);

        fit->of_kernels[i] = kernels_density(&kernels, fit->trials[i].answer);
    }
    host_tick();
}

/* An unknown of 0 gives about `start`, and no unknown leaves the parameter's range. */
static double moved(const Parameter *parameter, double start, double unknown)
{
    bool share = parameter->low == 0;
    double span = share ? 1 : log(parameter->high / parameter->low);
    double place = share ? clamped(start, 0.2, 0.8) : log(start / parameter->low) / span;

    place = 1 / (1 + (1 / place - 1) * exp(-unknown));
    return share ? place : parameter->low * exp(place * span);
}

static KernelModel kernels_from(const KernelFit *fit, const double *unknowns)
{
    KernelModel model = *fit->start;

    for (int i = 0; i < KERNEL_UNKNOWNS; i++)
    {
        double *value = parameter_in(&model, &kernel_parameters[i]);

        *value = moved(&kernel_parameters[i], *value, unknowns[i]);
    }
    return model;
}

static double center_share(const KernelFit *fit, const double *unknowns)
{
    return fit->of_center
               ? moved(&center_parameters[0], default_model.center.share, unknowns[KERNEL_UNKNOWNS])
               : 0;
}

static double penalty(double unknown)
{
    return unknown * unknown / (2 * PRIOR_SPREAD * PRIOR_SPREAD);
}

/* Minus the log posterior, given the densities in `fit`. */
static double surprise(const KernelFit *fit, const double *unknowns, int candidate)
{
    double share = center_share(fit, unknowns);
    CenterModel center = candidate_center(candidate, share);
    size_t first = (size_t)candidate * (size_t)fit->count;
    double total = penalty(log(center.events / default_model.center.events)) +
                   penalty(log(center.tails / default_model.center.tails));

    for (int i = 0; i <= KERNEL_UNKNOWNS; i++)
        total += penalty(unknowns[i]);
    for (size_t i = 0; i < (size_t)fit->count; i++)
    {
        total -= log(LEAST_DENSITY + (1 - share) * fit->of_kernels[i] +
                     (fit->of_center ? share * fit->of_center[first + i] : 0));
        host_tick_at(i);
    }
    return total;
}

static int best_candidate(const KernelFit *fit, const double *unknowns, double *least)
{
    int best = 0;

    *least = INFINITY;
    for (int candidate = 0; candidate < (fit->of_center ? CANDIDATES : 1); candidate++)
    {
        double cost = surprise(fit, unknowns, candidate);

        best = cost < *least ? candidate : best;
        *least = lesser(cost, *least);
    }
    return best;
}

static double misfit(const void *context, const double *unknowns)
{
    KernelFit fit = *(const KernelFit *)context;
    KernelModel kernels = kernels_from(&fit, unknowns);
    double least = 0;

    fit.kernels = &kernels;
    parallel_for((fit.count + TRIALS_A_TASK - 1) / TRIALS_A_TASK, 300.0 * fit.count, try_kernels,
                 &fit);
    best_candidate(&fit, unknowns, &least);
    return least;
}

/* `center` is NULL for a model with no centre part. */
static KernelModel fit_trials(const SolvedCase *trials, size_t count, double usual_spread,
                              const KernelModel *start, CenterModel *center)
{
    KernelFit fit = {.trials = trials,
                     .count = (int)count,
                     .usual_spread = usual_spread,
                     .start = start,
                     .of_kernels = NEW(double, count),
                     .of_center = center ? NEW(double, (size_t)CANDIDATES *count) : NULL};
    double unknowns[MAX_UNKNOWNS] = {0};
    double least = 0;

    if (center)
        parallel_for(fit.count, 1e6 * fit.count, try_centers, &fit);
    simplex_minimize(misfit, &fit, unknowns, KERNEL_UNKNOWNS + (center != NULL), 1e-3);
    misfit(&fit, unknowns);
    if (center)
    {
        *center =
            candidate_center(best_candidate(&fit, unknowns, &least), center_share(&fit, unknowns));
        host_free(fit.of_center);
    }
    host_free(fit.of_kernels);
    return kernels_from(&fit, unknowns);
}

bool casebook_is_empty(const Casebook *casebook)
{
    return casebook->anchors.count == 0;
}

BayesModel calibrate(const Casebook *casebook, const BayesModel *prior)
{
    const BayesModel *start = prior ? prior : &default_model;
    BayesModel model = *start;
    size_t count = casebook->anchors.count;
    SolvedCase *trials = in_order(&casebook->anchors);
    double log_spreads = 0;

    for (size_t i = 0; i < count; i++)
        log_spreads += log(trials[i].series.spread);
    model.series = (int)count;
    model.usual_spread = clamped(exp(log_spreads / (double)count), MIN_DISTANCE, MAX_COORDINATE);
    model.anchor = fit_trials(trials, count, model.usual_spread, &start->anchor, &model.center);
    host_free(trials);
    if (casebook->next_events.count == 0)
        return model;
    trials = in_order(&casebook->next_events);
    model.next_event = fit_trials(trials, casebook->next_events.count, model.usual_spread,
                                  &start->next_event, NULL);
    host_free(trials);
    return model;
}

/*
 * The state is the sources themselves, and events are never assigned to them, so a move costs the
 * same for a million events at a trap as for one. Each move replaces at most two sources with at
 * most two others, and is accepted by the Metropolis-Hastings ratio, with Green's (1995) factors
 * where the number of sources changes. A source is held as its expected events, not its population,
 * since the counts fix the first wherever it moves.
 */
#include "core/models/count_chain.h"

#include "core/engine/vector.h"
#include "core/host/host.h"

/* In sigmas: the farthest that a site starts from a source, and the spread of a split. */
#define FIRST_REACH 2.5
#define SPLIT_SPREAD 1.5

/* Of the reference effort: the floor of the population's prior, and the edge of the survey. */
#define FLOOR_SHARE 0.1
#define EDGE_SHARE 0.7

/* Of the prior, outside the survey. With very few events it would outweigh an empty trap. */
#define UNSURVEYED_LOSS 0.8
#define FULL_LOSS_EVENTS 4

enum
{
    PARTIAL_SUMS = 8, /* a fixed number keeps their order the same on every processor */
    SPARE_KERNELS = 2
};

KERNEL void fill_kernel_kernel(const CountChain *chain, Point at, double sigma,
                               double *restrict kernel)
{
    const double steepness = -0.5 / (sigma * sigma);

    for (int i = 0; i < chain->length; i++)
        kernel[i] = vector_exp(steepness * squared_gap((Point){chain->x[i], chain->y[i]}, at));
}

VECTOR_FUNCTION(fill_kernel, fill_kernel_kernel,
                (const CountChain *chain, Point at, double sigma, double *kernel),
                (chain, at, sigma, kernel))

KERNEL void sum_rates_kernel(const ChainSource *sources, int count, int length,
                             double *restrict rates)
{
    /* Never 0, so that a site far from every source has a logarithm. */
    for (int i = 0; i < length; i++)
        rates[i] = 1e-300;
    for (const ChainSource *source = sources; source < sources + count; source++)
    {
        const double population = source->expected / source->seen;

        for (int i = 0; i < length; i++)
            rates[i] += population * source->kernel[i];
    }
}

VECTOR_FUNCTION(sum_rates, sum_rates_kernel,
                (const ChainSource *sources, int count, int length, double *rates),
                (sources, count, length, rates))

/* The sum of count * log(rate), for the rates of `rest` and of 0, 1 or 2 more sources. */
KERNEL void sum_logs_kernel(const CountChain *chain, const ChainSource *more, int count,
                            double *total)
{
    const double *first = count > 0 ? more[0].kernel : chain->rest;
    const double *second = count > 1 ? more[1].kernel : first;
    const double of_first = count > 0 ? more[0].expected / more[0].seen : 0;
    const double of_second = count > 1 ? more[1].expected / more[1].seen : 0;
    double sums[PARTIAL_SUMS] = {0};

    for (size_t start = 0; start < (size_t)chain->length; start += PARTIAL_SUMS)
#pragma GCC unroll 1
        for (size_t lane = 0; lane < PARTIAL_SUMS; lane++)
        {
            size_t i = start + lane;
            double rate = chain->rest[i] + of_first * first[i] + of_second * second[i];

            sums[lane] += chain->counts[i] * vector_log(rate, false);
        }
    *total = 0;
    for (int lane = 0; lane < PARTIAL_SUMS; lane++)
        *total += sums[lane];
}

VECTOR_FUNCTION(sum_logs, sum_logs_kernel,
                (const CountChain *chain, const ChainSource *more, int count, double *total),
                (chain, more, count, total))

/* Sets all but `expected`, in a source that owns a kernel. */
static void place_source(const CountChain *chain, ChainSource *source, Point at, double sigma)
{
    const SurveyEffort *effort = chain->survey->effort;

    source->at = at;
    source->seen = greater(effort ? effort_near(effort, at, sigma) : sigma * sigma, 1e-150);
    fill_kernel(chain, at, sigma, source->kernel);
}

/* Of the state that has the first `kept` of `sources`, whose rates are in `rest`, and `more`. */
static double log_likelihood(const CountChain *chain, const ChainSource *sources, int kept,
                             const ChainSource *more, int count)
{
    double total = 0;

    sum_logs(chain, more, count, &total);
    for (int i = 0; i < kept + count; i++)
        total -= (i < kept ? sources[i] : more[i - kept]).expected;
    return total;
}

/* From 0 amid the survey to 1 outside it. */
static double unsurveyed_share(double seen, double reference)
{
    double ratio = lesser(EDGE_SHARE * reference / seen, 1e6);
    double odds = (ratio * ratio) * (ratio * ratio);

    return odds / (1 + odds);
}

/* Of the same state, as a density over an ordered list of places and expected events. */
static double log_prior(const CountChain *chain, const ChainSource *sources, int kept,
                        const ChainSource *more, int count, double reference)
{
    double all = kept + count;
    double rate = all / chain->events;
    double total = all * log(rate / (2 * M_PI));
    double product = 1 / (all * (all + 1));
    double unsurveyed_loss = UNSURVEYED_LOSS * lesser(chain->events / FULL_LOSS_EVENTS, 1);

    for (int i = 0; i < kept + count; i++)
    {
        const ChainSource *source = i < kept ? &sources[i] : &more[i - kept];

        total -= squared_gap(source->at, (Point){0, 0}) / 2 +
                 rate * source->expected * (1 + FLOOR_SHARE * reference / source->seen);
        product *= 1 - unsurveyed_loss * unsurveyed_share(source->seen, reference);
    }
    return total + log(product);
}

static void swap_sources(ChainSource *one, ChainSource *other)
{
    ChainSource held = *one;

    *one = *other;
    *other = held;
}

/* The proposed sources. */
static ChainSource *spares(const CountChain *chain)
{
    return chain->sources + chain->count;
}

/* Sums the rates of all but the last `leaving` sources. */
static void set_aside(CountChain *chain, int leaving)
{
    sum_rates(chain->sources, chain->count - leaving, chain->length, chain->rest);
    host_tick();
}

static bool accepts(CountChain *chain, double likelihood, double other_log_ratios)
{
    if (!(log(random_uniform(&chain->random)) <
          chain->power * (likelihood - chain->log_likelihood) + other_log_ratios))
        return false;
    chain->log_likelihood = likelihood;
    return true;
}

/* Proposes the first `coming` spares in place of the `leaving` sources that were set aside. */
static void propose(CountChain *chain, int leaving, int coming, double log_proposal_ratio)
{
    ChainSource *sources = chain->sources;
    int kept = chain->count - leaving;
    double prior_ratio = log_prior(chain, sources, kept, spares(chain), coming, chain->reference) -
                         log_prior(chain, sources, chain->count, NULL, 0, chain->reference);

    if (!accepts(chain, log_likelihood(chain, sources, kept, spares(chain), coming),
                 prior_ratio + log_proposal_ratio))
        return;
    for (int i = 0; i < coming; i++)
        swap_sources(&sources[kept + i], &spares(chain)[i]);
    chain->count = kept + coming;
}

static Point normal_step(Random *random, Point from, double deviation)
{
    double radius = deviation * sqrt(-2 * log(random_uniform(random)));
    double angle = 2 * M_PI * random_uniform(random);

    return (Point){from.x + radius * cos(angle), from.y + radius * sin(angle)};
}

/* From -1 to 1. */
static double signed_uniform(Random *random)
{
    return 2 * random_uniform(random) - 1;
}

/* Steps are of many lengths, since a source at the edge is far less sure than one inside. */
static void move_last_source(CountChain *chain)
{
    const ChainSource *source = spares(chain) - 1;
    Random *random = &chain->random;

    set_aside(chain, 1);
    for (int move = 0; move < 3; move++)
    {
        double reach = chain->sigma / sqrt(1 + chain->power * source->expected) *
                       (move == 0 ? 2.5 : exp2(2.5 + 1.7 * signed_uniform(random)));
        Point at = {source->at.x + reach * signed_uniform(random),
                    source->at.y + reach * signed_uniform(random)};

        place_source(chain, spares(chain), at, chain->sigma);
        spares(chain)->expected = source->expected;
        propose(chain, 1, 1, 0);
    }

    /* A step in the square root, in which a Poisson count is as sure at every size. */
    double root = sqrt(source->expected) + 1.5 * signed_uniform(random) / sqrt(chain->power);
    double *kernel = spares(chain)->kernel;

    memcpy(kernel, source->kernel, (size_t)chain->length * sizeof *kernel);
    *spares(chain) = (ChainSource){source->at, root * root, source->seen, kernel};
    propose(chain, 1, 1, log(root * root / source->expected) / 2);
}

/* A new source is a step of sigma from any site, and expects c events with density 1/(1+c)^2. */
static double log_birth_density(const CountChain *chain, const ChainSource *source)
{
    double total = 0;

    for (int i = 0; i < chain->data->count; i++)
        total += source->kernel[i];
    return log(total / (chain->data->count * 2 * M_PI * chain->sigma * chain->sigma)) -
           2 * log1p(source->expected);
}

static void propose_birth(CountChain *chain)
{
    Point site = chain->data->places[random_below(&chain->random, chain->data->count)];
    double uniform = random_uniform(&chain->random);
    ChainSource *born = spares(chain);

    place_source(chain, born, normal_step(&chain->random, site, chain->sigma), chain->sigma);
    born->expected = uniform / (1 - uniform);
    set_aside(chain, 0);
    propose(chain, 0, 1, -log_birth_density(chain, born));
}

static void propose_death(CountChain *chain)
{
    set_aside(chain, 1);
    propose(chain, 1, 0, log_birth_density(chain, spares(chain) - 1));
}

/* For splitting one of `count` sources: the choice, the Jacobian and the density of the gap. */
static double log_split_ratio(const CountChain *chain, const ChainSource *halves, int count)
{
    double variance = SPLIT_SPREAD * SPLIT_SPREAD * chain->sigma * chain->sigma;

    return log(count * (halves[0].expected + halves[1].expected) * 2 * M_PI * variance) +
           squared_gap(halves[0].at, halves[1].at) / (2 * variance);
}

/* Of all but the last source. */
static ChainSource *nearest_other(const CountChain *chain, Point at)
{
    ChainSource *nearest = chain->sources;

    for (ChainSource *source = nearest + 1; source < spares(chain) - 1; source++)
        nearest = squared_gap(source->at, at) < squared_gap(nearest->at, at) ? source : nearest;
    return nearest;
}

/* The halves keep the source's expected events and their mean place. */
static void propose_split(CountChain *chain)
{
    ChainSource *halves = spares(chain);
    const ChainSource *whole = halves - 1;
    Point gap = normal_step(&chain->random, (Point){0, 0}, SPLIT_SPREAD * chain->sigma);
    double share = random_uniform(&chain->random);
    Point first = {whole->at.x + (1 - share) * gap.x, whole->at.y + (1 - share) * gap.y};
    Point second = {first.x - gap.x, first.y - gap.y};

    /* A merge joins a source to its nearest, and must be able to undo this. */
    if (chain->count > 1 &&
        squared_gap(nearest_other(chain, first)->at, first) <= squared_gap(first, second))
        return;
    place_source(chain, &halves[0], first, chain->sigma);
    place_source(chain, &halves[1], second, chain->sigma);
    halves[0].expected = share * whole->expected;
    halves[1].expected = (1 - share) * whole->expected;
    set_aside(chain, 1);
    propose(chain, 1, 2, log_split_ratio(chain, halves, chain->count));
}

static void propose_merge(CountChain *chain)
{
    ChainSource *halves = spares(chain) - 2;

    swap_sources(nearest_other(chain, halves[1].at), &halves[0]);

    Component whole = components_merged((Component){halves[0].at, 0, halves[0].expected},
                                        (Component){halves[1].at, 0, halves[1].expected});

    place_source(chain, spares(chain), whole.mean, chain->sigma);
    spares(chain)->expected = whole.share;
    set_aside(chain, 2);
    propose(chain, 2, 1, -log_split_ratio(chain, halves, chain->count - 1));
}

static void propose_sigma(CountChain *chain)
{
    const MixtureData *data = chain->data;
    double reach =
        exp2(1.5 + signed_uniform(&chain->random)) / sqrt(4 + chain->power * chain->events);
    double sigma = chain->sigma * exp(reach * signed_uniform(&chain->random));
    ChainSource *trial = chain->trial;

    if (sigma < data->least_sigma || sigma > MOST_COUNTED_SIGMA)
        return;
    for (int i = 0; i < chain->count; i++)
    {
        place_source(chain, &trial[i], chain->sources[i].at, sigma);
        trial[i].expected = chain->sources[i].expected;
        host_tick();
    }

    double reference = reference_effort(chain->survey, sigma);
    double prior_ratio = log_prior(chain, trial, chain->count, NULL, 0, reference) -
                         log_prior(chain, chain->sources, chain->count, NULL, 0, chain->reference) +
                         sigma_log_prior(data, sigma) - sigma_log_prior(data, chain->sigma);

    sum_rates(trial, chain->count, chain->length, chain->rest);
    if (!accepts(chain, log_likelihood(chain, trial, chain->count, NULL, 0), prior_ratio))
        return;
    for (int i = 0; i < chain->count; i++)
        swap_sources(&chain->sources[i], &trial[i]);
    chain->sigma = sigma;
    chain->reference = reference;
}

static void make_last(CountChain *chain, int source)
{
    swap_sources(&chain->sources[source], spares(chain) - 1);
}

void count_chain_sweep(CountChain *chain, int jumps)
{
    /* The order that the jumps leave depends on the state, and the visits' order must not. */
    for (int source = 1; source < chain->count; source++)
        swap_sources(&chain->sources[source],
                     &chain->sources[random_below(&chain->random, source + 1)]);
    for (int source = 0; source < chain->count; source++)
    {
        make_last(chain, source);
        move_last_source(chain);
        make_last(chain, source);
    }
    for (int jump = 0; jump < jumps; jump++)
    {
        int kind = random_below(&chain->random, 4);

        make_last(chain, random_below(&chain->random, chain->count));
        if (kind < 2 && chain->count < chain->capacity)
            (kind == 0 ? propose_birth : propose_split)(chain);
        else if (kind >= 2 && chain->count > 1)
            (kind == 2 ? propose_death : propose_merge)(chain);
    }
    if (isnan(chain->data->sigma))
        propose_sigma(chain);
}

void count_chain_record(CountChain *chain, Draw *draw)
{
    double populations[MAX_COUNTED_SOURCES];

    draw->sigma = chain->sigma;
    draw->count = chain->count;
    set_aside(chain, 0);
    for (int k = 0; k < chain->count; k++)
    {
        draw->components[k] = (Component){chain->sources[k].at, 0, 0};
        populations[k] = chain->sources[k].expected / chain->sources[k].seen;
    }
    for (int site = 0; site < chain->data->count; site++)
    {
        double left = random_uniform(&chain->random) * chain->rest[site];
        double share = chain->counts[site] / chain->events;
        double reciprocal = 1 / chain->rest[site];
        int label = 0;

        for (int k = 0; k < chain->count; k++)
        {
            double rate = populations[k] * chain->sources[k].kernel[site];

            draw->components[k].share += share * (rate * reciprocal);
            label = left > 0 ? k : label;
            left -= rate;
        }
        draw->labels[site] = (uint16_t)label;
    }
}

/* Puts a source at each site that has none within reach. False if they are too many. */
static bool cover_sites(CountChain *chain)
{
    const MixtureData *data = chain->data;
    double reach = FIRST_REACH * chain->sigma;
    int first = random_below(&chain->random, data->count);

    chain->count = 0;
    for (int i = 0; i < data->count; i++)
    {
        int site = (first + i) % data->count;
        ChainSource *source = chain->sources;

        while (source < spares(chain) &&
               squared_gap(source->at, data->places[site]) > reach * reach)
            source++;
        if (source == spares(chain))
        {
            if (chain->count++ == chain->capacity)
                return false;
            source->at = data->places[site];
            source->expected = 0;
        }
        source->expected += data->weights[site];
        host_tick_at((size_t)i << 6);
    }
    return true;
}

static ChainSource *sources_with_kernels(int count, int length)
{
    ChainSource *sources = NEW(ChainSource, count);
    double *kernels = NEW(double, (size_t)count *(size_t)length);

    for (int i = 0; i < count; i++)
        sources[i] = (ChainSource){.kernel = kernels + (size_t)i * (size_t)length};
    return sources;
}

CountChain count_chain(const MixtureData *data, const Survey *survey, Random random)
{
    int length = (data->count + PARTIAL_SUMS - 1) / PARTIAL_SUMS * PARTIAL_SUMS;
    CountChain chain = {data,
                        survey,
                        length,
                        .random = random,
                        .power = 1,
                        .sigma = data->first_sigma,
                        .capacity = counted_source_room(data)};

    chain.x = NEW_ZEROED(double, 4 * length);
    chain.y = chain.x + length;
    chain.counts = chain.y + length;
    chain.rest = chain.counts + length;
    chain.sources = sources_with_kernels(chain.capacity + SPARE_KERNELS, length);
    chain.trial = sources_with_kernels(isnan(data->sigma) ? chain.capacity : 0, length);
    for (int i = 0; i < data->count; i++)
    {
        chain.x[i] = data->places[i].x;
        chain.y[i] = data->places[i].y;
        chain.counts[i] = data->weights[i];
        chain.events += data->weights[i];
    }
    for (; !cover_sites(&chain); chain.sigma *= 1.5)
        if (!isnan(data->sigma))
            refuse_sources(MAX_COUNTED_SOURCES);
    chain.reference = reference_effort(survey, chain.sigma);
    for (int i = 0; i < chain.count; i++)
        place_source(&chain, &chain.sources[i], chain.sources[i].at, chain.sigma);
    set_aside(&chain, 0);
    chain.log_likelihood = log_likelihood(&chain, chain.sources, chain.count, NULL, 0);
    return chain;
}

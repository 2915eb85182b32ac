#include "core/models/count_chain.h"

#include "core/engine/vector.h"
#include "core/host/host.h"

/* In sigmas: the farthest that a site starts from a source. */
#define FIRST_REACH 2.5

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

void place_source(const CountChain *chain, ChainSource *source, Point at, double sigma)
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

void set_sources_aside(CountChain *chain, int leaving)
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

void propose_sources(CountChain *chain, int leaving, int coming, double log_proposal_ratio)
{
    ChainSource *sources = chain->sources;
    int kept = chain->count - leaving;
    double prior_ratio =
        log_prior(chain, sources, kept, spare_sources(chain), coming, chain->reference) -
        log_prior(chain, sources, chain->count, NULL, 0, chain->reference);

    if (!accepts(chain, log_likelihood(chain, sources, kept, spare_sources(chain), coming),
                 prior_ratio + log_proposal_ratio))
        return;
    for (int i = 0; i < coming; i++)
        swap_sources(&sources[kept + i], &spare_sources(chain)[i]);
    chain->count = kept + coming;
}

void propose_with_sigma(CountChain *chain, int leaving, int coming, double sigma,
                        double log_proposal_ratio)
{
    const MixtureData *data = chain->data;
    int kept = chain->count - leaving;
    int count = kept + coming;
    ChainSource *trial = chain->trial;

    if (!(sigma >= data->least_sigma && sigma <= MOST_COUNTED_SIGMA))
        return;
    for (int i = 0; i < count; i++)
    {
        const ChainSource *source = i < kept ? &chain->sources[i] : &spare_sources(chain)[i - kept];

        place_source(chain, &trial[i], source->at, sigma);
        trial[i].expected = source->expected;
        host_tick();
    }

    double reference = reference_effort(chain->survey, sigma);
    double prior_ratio = log_prior(chain, trial, count, NULL, 0, reference) -
                         log_prior(chain, chain->sources, chain->count, NULL, 0, chain->reference) +
                         sigma_log_prior(data, sigma) - sigma_log_prior(data, chain->sigma);

    sum_rates(trial, count, chain->length, chain->rest);
    if (!accepts(chain, log_likelihood(chain, trial, count, NULL, 0),
                 prior_ratio + log_proposal_ratio))
        return;
    for (int i = 0; i < count; i++)
        swap_sources(&chain->sources[i], &trial[i]);
    chain->count = count;
    chain->sigma = sigma;
    chain->reference = reference;
}

void count_chain_record(CountChain *chain, Draw *draw)
{
    double populations[MAX_COUNTED_SOURCES];

    draw->sigma = chain->sigma;
    draw->count = chain->count;
    set_sources_aside(chain, 0);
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

        while (source < spare_sources(chain) &&
               squared_gap(source->at, data->places[site]) > reach * reach)
            source++;
        if (source == spare_sources(chain))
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
    while (!cover_sites(&chain))
    {
        if (!isnan(data->sigma))
            refuse_sources(MAX_COUNTED_SOURCES);
        chain.sigma *= 1.5;
    }
    chain.reference = reference_effort(survey, chain.sigma);
    for (int i = 0; i < chain.count; i++)
        place_source(&chain, &chain.sources[i], chain.sources[i].at, chain.sigma);
    set_sources_aside(&chain, 0);
    chain.log_likelihood = log_likelihood(&chain, chain.sources, chain.count, NULL, 0);
    return chain;
}

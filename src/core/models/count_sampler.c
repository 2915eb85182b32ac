#include "core/models/count_sampler.h"

#include "core/host/parallel.h"
#include "core/host/sort.h"
#include "core/models/count_moves.h"

/* Of a source's distance to its like in other draws. It adds about 5% to the posterior variance. */
#define BANDWIDTH_SHARE 0.12

/* Sweeps times sources times sites and bins, of a chain that is run again for longer. */
#define MOST_WORK 1.5e7

enum
{
    FIRST_EVENTS_A_SITE = 3,
    USUAL_BINS = 200,
    COUNT_CHAINS = 8,
    COMPARED_DRAWS = 7
};

typedef struct
{
    const MixtureData *data;
    const Survey *survey;
    int64_t seed;
    int warm_up, kept;     /* steps of each chain */
    int stride;            /* sweeps a step */
    Component *components; /* room for the most that the chains can draw */
    Draws draws;
} CountSampler;

double reference_effort(const Survey *survey, double sigma)
{
    return survey->effort ? effort_near(survey->effort, survey->thin_site, sigma) : 0;
}

static int jumps_for(const CountChain *chain)
{
    return 3 + chain->count / 2;
}

/*
 * Large counts make a posterior of narrow peaks, which a chain cannot cross. So the likelihood
 * starts with the power that leaves a few events a site, and has it all by the middle of the
 * warm-up.
 */
static void warm_up(CountChain *chain, int sweeps)
{
    double first_power = lesser(FIRST_EVENTS_A_SITE * chain->data->count / chain->events, 1);

    for (int sweep = 0; sweep < sweeps; sweep++)
    {
        chain->power = pow(first_power, greater(1 - 2.0 * sweep / sweeps, 0));
        count_chain_sweep(chain, jumps_for(chain));
    }
}

static void run_chain(void *context, int index)
{
    const CountSampler *sampler = context;
    CountChain chain =
        count_chain(sampler->data, sampler->survey, random_stream(sampler->seed, (uint64_t)index));
    size_t first = (size_t)index * (size_t)sampler->kept;
    Component *components = sampler->components + first * (size_t)chain.capacity;

    warm_up(&chain, sampler->warm_up * sampler->stride);

    /* Fixed from here on: a number that followed the state would bias it. */
    int jumps = jumps_for(&chain);

    for (Draw *draw = sampler->draws.items + first;
         draw < sampler->draws.items + first + sampler->kept; draw++)
    {
        for (int i = 0; i < sampler->stride; i++)
            count_chain_sweep(&chain, jumps);
        draw->components = components;
        count_chain_record(&chain, draw);
        components += draw->count;
    }
}

static double least_squared_gap(const Draw *draw, Point at)
{
    double least = INFINITY;

    for (int i = 0; i < draw->count; i++)
        least = lesser(least, squared_gap(draw->components[i].mean, at));
    return least;
}

/*
 * Widens a chain's points into a kernel density. How far a source lies from the nearest one in a
 * draw of each other chain measures the posterior's spread there, whatever has caused it.
 */
static void smooth_chain(void *context, int index)
{
    const CountSampler *sampler = context;
    const Draws *draws = &sampler->draws;

    for (int i = index * sampler->kept; i < (index + 1) * sampler->kept; i++)
    {
        const Draw *draw = &draws->items[i];

        for (Component *source = draw->components; source < draw->components + draw->count;
             source++)
        {
            double gaps[COMPARED_DRAWS];

            for (int other = 0; other < COMPARED_DRAWS; other++)
                gaps[other] = least_squared_gap(
                    &draws->items[(i + (other + 1) * sampler->kept) % draws->count], source->mean);
            source->variance =
                clamped(BANDWIDTH_SHARE * BANDWIDTH_SHARE * select_median(gaps, COMPARED_DRAWS),
                        1e-8 * draw->sigma * draw->sigma, draw->sigma * draw->sigma / 4);
        }
        host_tick();
    }
}

static void run_chains(CountSampler *sampler)
{
    double sweeps = (sampler->warm_up + sampler->kept) * sampler->stride;

    parallel_for(COUNT_CHAINS, COUNT_CHAINS * sweeps * (5000 + 50.0 * sampler->data->count),
                 run_chain, sampler);
}

static double mean_sources(const Draws *draws)
{
    double total = 0;

    for (int i = 0; i < draws->count; i++)
        total += draws->items[i].count;
    return total / draws->count;
}

Draws count_draws(const MixtureData *data, const Survey *survey, int64_t seed)
{
    int sweeps = (int)clamped(12000 / sqrt(data->count), 150, 2800);
    CountSampler sampler = {data, survey, seed, sweeps / 4, sweeps - sweeps / 4, 1, NULL, {0}};
    int count = COUNT_CHAINS * sampler.kept;

    sampler.draws = draws_new(count, data->count);
    sampler.components = NEW(Component, (size_t)count * (size_t)counted_source_room(data));
    run_chains(&sampler);
    sampler.stride = stride_needed(&sampler.draws, COUNT_CHAINS,
                                   MOST_WORK / sweeps / mean_sources(&sampler.draws) /
                                       (data->count + USUAL_BINS));
    if (sampler.stride > 1)
        run_chains(&sampler);
    parallel_for(COUNT_CHAINS, 300.0 * count, smooth_chain, &sampler);
    return sampler.draws;
}

/*
 * The places of the sources and the concentration are integrated out, the first in closed form and
 * the second by quadrature, so a chain's state is only a grouping of the sites and a sigma. Every
 * move either draws from a conditional of that posterior or is accepted by the Metropolis-Hastings
 * ratio, so the posterior is the chains' limit. Given a grouping, each source's place is exactly
 * normal. A draw reports that whole density and not a point from it, which is why a few thousand
 * draws make a smooth map.
 */
#include "core/models/dirichlet.h"

#include "core/host/parallel.h"
#include "core/models/dirichlet_moves.h"

/* Sweeps times sites, of a chain that goes on for longer. */
#define MOST_MOVES 2.7e6

/* Coordinates are rounded to this many units, so that their sums are exact however often redone. */
#define GRAIN 0x1p-36

enum
{
    BUNDLES = 2, /* of CHAIN_LANES chains */
    CHAINS = BUNDLES * CHAIN_LANES
};

typedef struct
{
    const MixtureData *data;
    double squares; /* of all the sites' distances from (0, 0) */
    LaneChains bundles[BUNDLES];
    int warm_up, kept; /* steps of each chain */
    int stride;        /* sweeps a step */
    Draws draws;
} DirichletSampler;

/*
 * The prior of a grouping is V(groups) times the product of (size - 1)!, where V(k) is the integral
 * of a^k Gamma(a) / Gamma(a + sites) over the prior on a. Entry k is V(k + 1) / V(k).
 */
static double *new_source_weights(int sites)
{
    int most = sites - 1 < MAX_SOURCES ? sites - 1 : MAX_SOURCES;
    double step = 1 / sqrt(most + 4); /* in log a: the width of the narrowest integrand */
    int nodes = (int)(40 / step);
    double *weights = NEW(double, most + 1);
    double *logs = NEW(double, nodes);
    double *concentrations = NEW(double, nodes);
    int sign = 0;

    for (int node = 0; node < nodes; node++)
    {
        double a = concentrations[node] = exp(node * step - 19);

        logs[node] = log(a / (1 + a) / (1 + a)) + lgamma_r(a, &sign) - lgamma_r(a + sites, &sign);
    }
    weights[0] = 1;
    for (int groups = 1; groups <= most; groups++)
    {
        double peak = -INFINITY;
        double total = 0;
        double moment = 0;

        for (int node = 0; node < nodes; node++)
        {
            logs[node] += node * step - 19;
            peak = greater(peak, logs[node]);
        }
        for (int node = 0; node < nodes; node++)
        {
            double mass = logs[node] > peak - 40 ? exp(logs[node] - peak) : 0;

            total += mass;
            moment += mass * concentrations[node];
        }
        weights[groups] = moment / total;
        host_tick();
    }
    host_free(concentrations);
    host_free(logs);
    return weights;
}

/* The log posterior of log sigma, given a lane's grouping. */
static double sigma_log_posterior(const DirichletSampler *sampler, const LaneChains *chains,
                                  int lane, double variance)
{
    double unexplained = sampler->squares;
    double logarithm = 0;
    double product = 1;

    for (int slot = 0; slot < chains->count[lane]; slot++)
    {
        SiteGroup group = chains->groups[slot][lane];

        unexplained -= squared_gap(group.sum, (Point){0, 0}) / (group.size + variance);
        product *= group.size + variance;
        if (product > 1e200)
        {
            logarithm += log(product);
            product = 1;
        }
    }
    return sigma_log_prior(sampler->data, sqrt(variance)) - logarithm - log(product) -
           (chains->sites - chains->count[lane]) * log(variance) -
           greater(unexplained, 0) / (2 * variance);
}

static void propose_variance(const DirichletSampler *sampler, LaneChains *chains, int lane,
                             double proposed)
{
    if (proposed >= LEAST_SIGMA * LEAST_SIGMA &&
        log(random_uniform(&chains->random)) <
            sigma_log_posterior(sampler, chains, lane, proposed) -
                sigma_log_posterior(sampler, chains, lane, chains->variance[lane]))
        chains->variance[lane] = proposed;
}

/*
 * A grouping pins sigma down closely, so the two can only creep along together. Reflecting log
 * sigma about the grouping's own estimate (over-relaxation) keeps them moving one way for longer.
 * Every few sweeps a random step takes its place.
 */
static void update_sigma(const DirichletSampler *sampler, LaneChains *chains, int lane)
{
    double variance = chains->variance[lane];
    double freedom = chains->sites - chains->count[lane] + 1;
    double scatter = sampler->squares;

    if (random_below(&chains->random, 4) == 0)
    {
        propose_variance(sampler, chains, lane,
                         variance *
                             exp((2 * random_uniform(&chains->random) - 1) * 4 / sqrt(freedom)));
        return;
    }
    for (int slot = 0; slot < chains->count[lane]; slot++)
        scatter -= squared_gap(chains->groups[slot][lane].sum, (Point){0, 0}) /
                   chains->groups[slot][lane].size;

    double scale = sampler->data->sigma_scale;
    double estimate = (greater(scatter, 0) / 2 + scale * scale) / freedom;

    propose_variance(sampler, chains, lane, estimate * estimate / variance);
}

static void sweep(const DirichletSampler *sampler, LaneChains *chains)
{
    /* For all the lanes. The more groups there are, the more are needed. */
    int proposals = (int)clamped(chains->sites / 22.0, 2, 64);

    regroup_sites(chains);
    for (int i = 0; chains->sites > 1 && i < proposals; i++)
    {
        split_or_merge_groups(chains, random_below(&chains->random, CHAIN_LANES));
        host_tick();
    }
    close_empty_groups(chains);
    for (int lane = 0; isnan(sampler->data->sigma) && lane < CHAIN_LANES; lane++)
        update_sigma(sampler, chains, lane);
}

/* Allocates nothing, so it is never stopped and run again from a state that it has changed. */
static void run_bundle(void *context, int bundle)
{
    DirichletSampler *sampler = context;
    LaneChains chains = sampler->bundles[bundle];

    for (int step = -sampler->warm_up; step < sampler->kept; step++)
    {
        for (int i = 0; i < sampler->stride; i++)
            sweep(sampler, &chains);
        for (int lane = 0; step >= 0 && lane < CHAIN_LANES; lane++)
        {
            Draw *draw =
                &sampler->draws.items[(bundle * CHAIN_LANES + lane) * sampler->kept + step];

            draw->sigma = sqrt(chains.variance[lane]);
            draw->count = chains.count[lane];
            for (int site = 0; site < chains.sites; site++)
                draw->labels[site] = chains.labels[site][lane];
        }
    }
    sampler->bundles[bundle] = chains;
}

static void run_chains(DirichletSampler *sampler)
{
    double sweeps = (sampler->warm_up + sampler->kept) * sampler->stride;

    parallel_for(BUNDLES, 15 * CHAINS * sweeps * sampler->data->count, run_bundle, sampler);
}

static void describe_groups(const MixtureData *data, double total_weight, Draw *draw)
{
    SiteGroup groups[MAX_SOURCES];
    double weights[MAX_SOURCES];
    double variance = draw->sigma * draw->sigma;

    for (int group = 0; group < draw->count; group++)
    {
        groups[group] = (SiteGroup){0};
        weights[group] = 0;
    }
    for (int site = 0; site < data->count; site++)
    {
        SiteGroup *group = &groups[draw->labels[site]];

        group->sum.x += data->weights[site] * data->places[site].x;
        group->sum.y += data->weights[site] * data->places[site].y;
        group->size++;
        weights[draw->labels[site]] += data->weights[site];
    }
    for (int i = 0; i < draw->count; i++)
    {
        double information = groups[i].size + variance;
        double shrinkage = groups[i].size / (information * weights[i]);

        draw->components[i] =
            (Component){{groups[i].sum.x * shrinkage, groups[i].sum.y * shrinkage},
                        variance / information,
                        weights[i] / total_weight};
    }
}

static void add_components(const MixtureData *data, Draws *draws)
{
    size_t count = 0;
    double total_weight = 0;

    for (int site = 0; site < data->count; site++)
        total_weight += data->weights[site];
    for (int i = 0; i < draws->count; i++)
        count += (size_t)draws->items[i].count;

    Component *components = NEW(Component, count);

    for (int i = 0; i < draws->count; i++)
    {
        draws->items[i].components = components;
        describe_groups(data, total_weight, &draws->items[i]);
        components += draws->items[i].count;
        host_tick();
    }
}

static void start_chains(DirichletSampler *sampler, int64_t seed)
{
    const MixtureData *data = sampler->data;
    const double *weights = new_source_weights(data->count);
    Point *places = NEW(Point, data->count);

    for (int i = 0; i < data->count; i++)
    {
        places[i] = (Point){round(data->places[i].x / GRAIN) * GRAIN,
                            round(data->places[i].y / GRAIN) * GRAIN};
        sampler->squares += squared_gap(places[i], (Point){0, 0});
    }
    for (int bundle = 0; bundle < BUNDLES; bundle++)
    {
        LaneChains *chains = &sampler->bundles[bundle];

        *chains = lane_chains(places, data->count, weights, random_stream(seed, (uint64_t)bundle));
        for (int lane = 0; lane < CHAIN_LANES; lane++)
            chains->variance[lane] = data->first_sigma * data->first_sigma;
    }
}

Draws dirichlet_draws(const MixtureData *data, int64_t seed)
{
    int sweeps = (int)clamped(12000 / sqrt(data->count), 150, 500);
    DirichletSampler sampler = {data, .warm_up = sweeps / 5, .kept = sweeps - sweeps / 5,
                                .stride = 1};

    sampler.draws = draws_new(CHAINS * sampler.kept, data->count);
    start_chains(&sampler, seed);
    run_chains(&sampler);
    sampler.warm_up = 0;
    sampler.stride = stride_needed(&sampler.draws, CHAINS, MOST_MOVES / sweeps / data->count);
    if (sampler.stride > 1)
        run_chains(&sampler);
    add_components(data, &sampler.draws);
    return sampler.draws;
}

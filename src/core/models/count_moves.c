/*
 * The state is the sources themselves, and events are never assigned to them, so a move costs the
 * same for a million events at a trap as for one. Each move replaces at most two sources with at
 * most two others, and is accepted by the Metropolis-Hastings ratio, with Green's (1995) factors
 * where the number of sources changes. A source is held as its expected events, not its population,
 * since the counts fix the first wherever it moves.
 */
#include "core/models/count_moves.h"

#include <string.h>

/* In sigmas: the standard deviation of the gap between the halves of a split. */
#define SPLIT_SPREAD 1.5

enum
{
    /* Splitting one of more sources than this changes sigma too little to be worth the time. */
    MOST_COUPLED_SOURCES = 6
};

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
    const ChainSource *source = spare_sources(chain) - 1;
    Random *random = &chain->random;

    set_sources_aside(chain, 1);
    for (int move = 0; move < 3; move++)
    {
        double reach = chain->sigma / sqrt(1 + chain->power * source->expected) *
                       (move == 0 ? 2.5 : exp2(2.5 + 1.7 * signed_uniform(random)));
        Point at = {source->at.x + reach * signed_uniform(random),
                    source->at.y + reach * signed_uniform(random)};

        place_source(chain, spare_sources(chain), at, chain->sigma);
        spare_sources(chain)->expected = source->expected;
        propose_sources(chain, 1, 1, 0);
    }

    /* A step in the square root, in which a Poisson count is as sure at every size. */
    double root = sqrt(source->expected) + 1.5 * signed_uniform(random) / sqrt(chain->power);
    double *kernel = spare_sources(chain)->kernel;

    memcpy(kernel, source->kernel, (size_t)chain->length * sizeof *kernel);
    *spare_sources(chain) = (ChainSource){source->at, root * root, source->seen, kernel};
    propose_sources(chain, 1, 1, log(root * root / source->expected) / 2);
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
    ChainSource *born = spare_sources(chain);

    place_source(chain, born, normal_step(&chain->random, site, chain->sigma), chain->sigma);
    born->expected = uniform / (1 - uniform);
    set_sources_aside(chain, 0);
    propose_sources(chain, 0, 1, -log_birth_density(chain, born));
}

static void propose_death(CountChain *chain)
{
    set_sources_aside(chain, 1);
    propose_sources(chain, 1, 0, log_birth_density(chain, spare_sources(chain) - 1));
}

/* The two as one source, whose variance is what they add to the scatter of all the events. */
static Component merged_halves(const CountChain *chain, const ChainSource *halves)
{
    Component whole = components_merged((Component){halves[0].at, 0, halves[0].expected},
                                        (Component){halves[1].at, 0, halves[1].expected});
    double expected = 0;

    for (int i = 0; i < chain->count; i++)
        expected += chain->sources[i].expected;
    whole.variance *= whole.share / expected;
    return whole;
}

/* For splitting one of `count` sources: the choice, the Jacobian and the density of the gap. */
static double log_split_ratio(const ChainSource *halves, int count, double sigma_before,
                              double sigma_after)
{
    double variance = SPLIT_SPREAD * SPLIT_SPREAD * sigma_before * sigma_before;

    return log(count * (halves[0].expected + halves[1].expected) * 2 * M_PI * variance) +
           2 * log(sigma_before / sigma_after) +
           squared_gap(halves[0].at, halves[1].at) / (2 * variance);
}

/* Whether sigma gives up what a split of one of `count` sources adds to the scatter. */
static bool sigma_follows(const CountChain *chain, int count)
{
    return isnan(chain->data->sigma) && count <= MOST_COUPLED_SOURCES;
}

/* Proposes spares that have only their places and expected events. */
static void propose_jump(CountChain *chain, int leaving, int coming, double sigma, double log_ratio)
{
    if (sigma != chain->sigma)
    {
        propose_with_sigma(chain, leaving, coming, sigma, log_ratio);
        return;
    }
    for (ChainSource *source = spare_sources(chain); source < spare_sources(chain) + coming;
         source++)
        place_source(chain, source, source->at, sigma);
    set_sources_aside(chain, leaving);
    propose_sources(chain, leaving, coming, log_ratio);
}

/* Of all but the last source. */
static ChainSource *nearest_other(const CountChain *chain, Point at)
{
    ChainSource *nearest = chain->sources;

    for (ChainSource *source = nearest + 1; source < spare_sources(chain) - 1; source++)
        nearest = squared_gap(source->at, at) < squared_gap(nearest->at, at) ? source : nearest;
    return nearest;
}

/* The halves keep the source's expected events and their mean place. */
static void propose_split(CountChain *chain)
{
    ChainSource *halves = spare_sources(chain);
    const ChainSource *whole = halves - 1;
    Point gap = normal_step(&chain->random, (Point){0, 0}, SPLIT_SPREAD * chain->sigma);
    double share = random_uniform(&chain->random);
    Point first = {whole->at.x + (1 - share) * gap.x, whole->at.y + (1 - share) * gap.y};
    Point second = {first.x - gap.x, first.y - gap.y};

    /* A merge joins a source to its nearest, and must be able to undo this. */
    if (chain->count > 1 &&
        squared_gap(nearest_other(chain, first)->at, first) <= squared_gap(first, second))
        return;
    halves[0].at = first;
    halves[1].at = second;
    halves[0].expected = share * whole->expected;
    halves[1].expected = (1 - share) * whole->expected;

    double sigma = sigma_follows(chain, chain->count)
                       ? sqrt(chain->sigma * chain->sigma - merged_halves(chain, halves).variance)
                       : chain->sigma;

    if (sigma > 0)
        propose_jump(chain, 1, 2, sigma,
                     log_split_ratio(halves, chain->count, chain->sigma, sigma));
}

static void propose_merge(CountChain *chain)
{
    ChainSource *halves = spare_sources(chain) - 2;

    swap_sources(nearest_other(chain, halves[1].at), &halves[0]);

    Component whole = merged_halves(chain, halves);
    double sigma = sigma_follows(chain, chain->count - 1)
                       ? sqrt(chain->sigma * chain->sigma + whole.variance)
                       : chain->sigma;

    spare_sources(chain)->at = whole.mean;
    spare_sources(chain)->expected = whole.share;
    propose_jump(chain, 2, 1, sigma,
                 -log_split_ratio(halves, chain->count - 1, sigma, chain->sigma));
}

static void propose_sigma(CountChain *chain)
{
    double reach =
        exp2(1.5 + signed_uniform(&chain->random)) / sqrt(4 + chain->power * chain->events);

    propose_with_sigma(chain, 0, 0, chain->sigma * exp(reach * signed_uniform(&chain->random)), 0);
}

static void make_last(CountChain *chain, int source)
{
    swap_sources(&chain->sources[source], spare_sources(chain) - 1);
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

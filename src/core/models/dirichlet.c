/*
 * Each sweep moves every site in turn (Neal 2000, algorithm 3), proposes to split a group or merge
 * two (Dahl 2003), which single moves do too slowly, and updates sigma and the concentration.
 */
#include "core/models/dirichlet.h"

#include "core/geometry/random.h"
#include "core/host/parallel.h"
#include "core/models/standardized_series.h"

/* Chains that disagree more than this are worth under twenty independent draws each. */
#define MOST_DISAGREEMENT 0.05

/* Sweeps times sites, of a chain that is run again for longer. */
#define MOST_MOVES 4e6

enum
{
    CHAINS = 8,
    MOST_STRIDE = 6,
    UNPLACED = MAX_SOURCES
};

/* The density of one more site in a group, times the group's size. */
typedef struct
{
    Point mean;
    double height, steepness;
} Pull;

typedef struct
{
    const MixtureData *data;
    Random random;
    double sigma, concentration;
    int count; /* of groups */
    uint16_t *labels;
    int *members;   /* of the groups in a proposal */
    uint8_t *sides; /* where the proposal puts them */
    Group groups[MAX_SOURCES + 1];
    Pull pulls[MAX_SOURCES + 1];
    double chances[MAX_SOURCES + 1];
} Chain;

typedef struct
{
    const MixtureData *data;
    int64_t seed;
    int warm_up, kept; /* steps of each chain */
    int stride;        /* sweeps a step */
    Draws draws;
} Sampler;

static double log_gamma(double x)
{
    int sign = 0;

    return lgamma_r(x, &sign);
}

/* An empty group stands for a new source. */
static Pull pull_of(const Chain *chain, Group group)
{
    Belief belief = group_belief(group, chain->sigma);
    double precision = 1 / (belief.variance + chain->sigma * chain->sigma);

    return (Pull){belief.mean, (group.size > 0 ? group.size : chain->concentration) * precision,
                  precision / 2};
}

static double fall_at(Pull pull, Point place)
{
    return pull.steepness * squared_gap(pull.mean, place);
}

static double log_pull_on(Pull pull, Point place)
{
    return log(pull.height) - fall_at(pull, place);
}

static void change_group(Chain *chain, int group, int site, int sign)
{
    group_change(&chain->groups[group], chain->data->places[site], sign);
    chain->pulls[group] = pull_of(chain, chain->groups[group]);
}

/* The last group takes its number. */
static void close_group(Chain *chain, int group)
{
    int last = --chain->count;

    chain->groups[group] = chain->groups[last];
    chain->pulls[group] = chain->pulls[last];
    for (int i = 0; group != last && i < chain->data->count; i++)
        chain->labels[i] = chain->labels[i] == last ? (uint16_t)group : chain->labels[i];
}

static int open_group(Chain *chain)
{
    if (chain->count == MAX_SOURCES)
        host_fail(FAULT_LIMIT, "sigma is in metres. Give a larger one, or split the events.",
                  "the events need more than the limit of %d sources", MAX_SOURCES);
    chain->groups[chain->count] = (Group){0};
    return chain->count++;
}

static void move_site(Chain *chain, int site, Pull of_new_source)
{
    Point place = chain->data->places[site];
    int group = chain->labels[site];
    double nearest = INFINITY;
    double total = 0;

    if (group != UNPLACED)
    {
        change_group(chain, group, site, -1);
        if (chain->groups[group].size == 0)
            close_group(chain, group);
    }
    chain->pulls[chain->count] = of_new_source;
    for (int i = 0; i <= chain->count; i++)
    {
        chain->chances[i] = fall_at(chain->pulls[i], place);
        nearest = lesser(nearest, chain->chances[i]);
    }
    for (int i = 0; i <= chain->count; i++)
    {
        double fall = chain->chances[i] - nearest;

        total += fall < 30 ? chain->pulls[i].height * exp(-fall) : 0;
        chain->chances[i] = total;
    }
    total *= random_uniform(&chain->random);
    for (group = 0; group < chain->count && chain->chances[group] <= total;)
        group++;
    if (group == chain->count)
        open_group(chain);
    chain->labels[site] = (uint16_t)group;
    change_group(chain, group, site, 1);
}

/* Lists the other sites of the two sites' groups, in random order. */
static int shuffle_members(Chain *chain, const int *pair)
{
    const uint16_t *labels = chain->labels;
    int count = 0;

    for (int i = 0; i < chain->data->count; i++)
        if (i != pair[0] && i != pair[1] &&
            (labels[i] == labels[pair[0]] || labels[i] == labels[pair[1]]))
        {
            int slot = random_below(&chain->random, count + 1);

            chain->members[count++] = chain->members[slot];
            chain->members[slot] = i;
        }
    return count;
}

/*
 * Deals the members to two halves, at random for a split and as they stand for a merge. Returns the
 * log of the halves' posterior over the whole's, divided by the chance of that deal.
 */
static double deal_members(Chain *chain, const int *pair, int count, bool split, Group *halves)
{
    const Point *places = chain->data->places;
    Group whole = {places[pair[0]], 1};
    double log_odds = log_pull_on(pull_of(chain, (Group){0}), places[pair[1]]) -
                      log_pull_on(pull_of(chain, whole), places[pair[1]]);

    halves[0] = whole;
    halves[1] = (Group){places[pair[1]], 1};
    group_change(&whole, places[pair[1]], 1);
    for (int i = 0; i < count; i++)
    {
        int site = chain->members[i];
        Pull pulls[] = {pull_of(chain, halves[0]), pull_of(chain, halves[1])};
        Pull of_whole = pull_of(chain, whole);
        double falls[] = {fall_at(pulls[0], places[site]), fall_at(pulls[1], places[site])};

        /* The heights become the chances of the two sides, with one exponential between them. */
        pulls[falls[1] > falls[0]].height *= exp(-fabs(falls[0] - falls[1]));

        double both = pulls[0].height + pulls[1].height;
        bool side = split ? random_uniform(&chain->random) * both < pulls[1].height
                          : chain->labels[site] == chain->labels[pair[1]];

        log_odds += log(both / of_whole.height) - lesser(falls[0], falls[1]) +
                    fall_at(of_whole, places[site]);
        chain->sides[i] = side;
        group_change(&halves[side], places[site], 1);
        group_change(&whole, places[site], 1);
    }
    return log_odds;
}

static void split_or_merge(Chain *chain)
{
    int sites = chain->data->count;
    int one = random_below(&chain->random, sites);
    int pair[] = {one, (one + 1 + random_below(&chain->random, sites - 1)) % sites};
    int kept = chain->labels[pair[0]];
    int other = chain->labels[pair[1]];
    bool split = kept == other;
    int count = shuffle_members(chain, pair);
    Group halves[2];
    double log_odds = deal_members(chain, pair, count, split, halves);

    if (!(log(random_uniform(&chain->random)) < (split ? log_odds : -log_odds)))
        return;

    uint16_t label = (uint16_t)(split ? open_group(chain) : kept);

    chain->labels[pair[1]] = label;
    for (int i = 0; i < count; i++)
        if (chain->sides[i])
            chain->labels[chain->members[i]] = label;
    if (!split)
        close_group(chain, other);
}

/* Sums the groups afresh, and returns the sites' sum of squares about their groups' means. */
static double recount_groups(Chain *chain)
{
    const MixtureData *data = chain->data;
    double scatter = 0;

    for (int group = 0; group < chain->count; group++)
        chain->groups[group] = (Group){0};
    for (int i = 0; i < data->count; i++)
        group_change(&chain->groups[chain->labels[i]], data->places[i], 1);
    for (int i = 0; i < data->count; i++)
    {
        Group group = chain->groups[chain->labels[i]];

        scatter += squared_gap(data->places[i],
                               (Point){group.sum.x / group.size, group.sum.y / group.size});
    }
    return scatter;
}

/* The log posterior of log sigma. */
static double sigma_fit(const Chain *chain, double scatter, double sigma)
{
    double variance = sigma * sigma;
    double spacing = chain->data->spacing;
    double fit = -(chain->data->count - chain->count + 1) * log(variance) -
                 (scatter / 2 + spacing * spacing) / variance;

    for (int i = 0; i < chain->count; i++)
    {
        Group group = chain->groups[i];
        double breadth = variance + group.size;

        fit -= log(breadth) + squared_gap(group.sum, (Point){0, 0}) / (2 * group.size * breadth);
    }
    return fit;
}

/* The log posterior of the concentration's logarithm. */
static double concentration_fit(const Chain *chain, double concentration)
{
    return (chain->count + 1) * log(concentration) - 2 * log(1 + concentration) +
           log_gamma(concentration) - log_gamma(concentration + chain->data->count);
}

/* A step of Metropolis's method for each. */
static void update_parameters(Chain *chain)
{
    Random *random = &chain->random;
    double scatter = recount_groups(chain);
    double sigma = chain->sigma * exp((2 * random_uniform(random) - 1) * 2 /
                                      sqrt(chain->data->count - chain->count + 1));
    double concentration =
        chain->concentration * exp((2 * random_uniform(random) - 1) * 3 / sqrt(chain->count));

    if (isnan(chain->data->sigma) &&
        log(random_uniform(random)) <
            sigma_fit(chain, scatter, sigma) - sigma_fit(chain, scatter, chain->sigma))
        chain->sigma = sigma;
    if (concentration < 1e9 &&
        log(random_uniform(random)) < concentration_fit(chain, concentration) -
                                          concentration_fit(chain, chain->concentration))
        chain->concentration = concentration;
}

static void sweep(Chain *chain)
{
    Pull of_new_source = pull_of(chain, (Group){0});

    for (int group = 0; group < chain->count; group++)
        chain->pulls[group] = pull_of(chain, chain->groups[group]);
    for (int site = 0; site < chain->data->count; site++)
    {
        move_site(chain, site, of_new_source);
        if (site % 256 == 255)
            host_tick();
    }
    /* The more groups there are, the less each proposal costs and the more are needed. */
    for (int proposal = 0;
         chain->data->count > 1 && proposal < 1 + chain->data->count / 100 && proposal < 16;
         proposal++)
        split_or_merge(chain);
    update_parameters(chain);
    host_tick();
}

static void run_chain(void *context, int index)
{
    const Sampler *run = context;
    const MixtureData *data = run->data;
    size_t sites = (size_t)data->count;
    Chain *chain = NEW(Chain, 1);

    chain->labels = NEW(uint16_t, sites);
    chain->members = NEW_ZEROED(int, sites);
    chain->sides = NEW(uint8_t, sites);
    chain->data = data;
    chain->random = random_stream(run->seed, (uint64_t)index);
    /* Groups merge more readily than they split, so every chain starts with too many. */
    chain->sigma =
        isnan(data->sigma) ? data->spacing * (0.25 + sqrt(data->count) / 8) : data->sigma;
    chain->concentration = 1;
    chain->count = 0;
    for (size_t i = 0; i < sites; i++)
        chain->labels[i] = UNPLACED;
    for (int step = -run->warm_up; step < run->kept; step++)
    {
        for (int i = 0; i < run->stride; i++)
            sweep(chain);
        if (step < 0)
            continue;

        size_t draw = (size_t)index * (size_t)run->kept + (size_t)step;

        host_copy(run->draws.labels + draw * sites, chain->labels, sites * sizeof(uint16_t));
        run->draws.groups[draw] = chain->count;
        run->draws.sigmas[draw] = chain->sigma;
    }
}

static void run_chains(Sampler *run)
{
    double sweeps = (run->warm_up + run->kept) * run->stride;

    parallel_for(CHAINS, 100 * CHAINS * sweeps * run->data->count, run_chain, run);
}

/* The variance of the number of groups between the chains, over that within them. */
static double disagreement(const Sampler *run)
{
    double mean = 0;
    double of_means = 0;
    double of_draws = 0;

    for (int chain = 0; chain < CHAINS; chain++)
    {
        double own_mean = 0;

        for (int step = 0; step < run->kept; step++)
        {
            double groups = run->draws.groups[chain * run->kept + step];

            own_mean += groups / run->kept;
            of_draws += groups * groups / run->draws.count;
        }
        mean += own_mean / CHAINS;
        of_means += own_mean * own_mean / CHAINS;
    }
    /* A count that hardly moves in any chain is no sign of trouble. */
    return (of_means - mean * mean) / greater(of_draws - of_means, 0.1);
}

Draws dirichlet_draws(const MixtureData *data, int64_t seed)
{
    int sweeps = (int)clamped(24000 / sqrt(data->count), 200, 2500);
    Sampler run = {data, seed, sweeps / 4, sweeps - sweeps / 4, 1, {0}};
    int count = CHAINS * run.kept;

    run.draws = (Draws){count, data->count, NEW(uint16_t, (size_t)count * (size_t)data->count),
                        NEW(int, count), NEW(double, count)};
    run_chains(&run);
    run.stride = (int)lesser(MOST_MOVES / sweeps / data->count, MOST_STRIDE);
    if (run.stride > 1 && disagreement(&run) > MOST_DISAGREEMENT)
        run_chains(&run);
    return run.draws;
}

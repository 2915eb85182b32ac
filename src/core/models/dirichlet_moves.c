#include "core/models/dirichlet_moves.h"

#include "core/engine/vector.h"
#include "core/host/host.h"

/* The density of one more site in a group, times its size: height * exp(-steepness * gap^2). */
typedef struct
{
    Point mean;
    double height, steepness;
} GroupPredictive;

LaneChains lane_chains(const Point *places, int sites, const double *new_source_weights,
                       Random random)
{
    size_t slots = (size_t)(sites < MAX_SOURCES ? sites : MAX_SOURCES);
    LaneChains chains = {places, sites, new_source_weights, .random = random};

    chains.labels = host_allocate((size_t)sites, sizeof *chains.labels);
    chains.groups = host_allocate_zeroed(slots, sizeof *chains.groups);
    chains.predictives = NEW_ZEROED(LanePredictive, slots);
    chains.running_totals = host_allocate(slots, sizeof *chains.running_totals);
    chains.members = NEW_ZEROED(int, sites);
    chains.sides = NEW(uint8_t, sites);
    for (int site = 0; site < sites; site++)
        for (int lane = 0; lane < CHAIN_LANES; lane++)
            chains.labels[site][lane] = UNGROUPED;
    return chains;
}

KERNEL SiteGroup group_with(SiteGroup group, Point place, double sign)
{
    return (SiteGroup){{group.sum.x + sign * place.x, group.sum.y + sign * place.y},
                       group.size + sign};
}

/* The source's posterior has the mean sum / (size + variance), and adds 1 / that to the spread. */
KERNEL GroupPredictive predictive_of(SiteGroup group, double variance)
{
    double information = group.size + variance;
    double spread = variance * (information + 1);
    double reciprocal = 1 / (information * spread);
    double precision = reciprocal * information * information;

    return (GroupPredictive){{group.sum.x * reciprocal * spread, group.sum.y * reciprocal * spread},
                             group.size * precision,
                             precision / 2};
}

KERNEL void set_group(LaneChains *chains, int slot, int lane, SiteGroup group)
{
    GroupPredictive predictive = predictive_of(group, chains->variance[lane]);
    LanePredictive *lanes = &chains->predictives[slot];

    chains->groups[slot][lane] = group;
    lanes->x[lane] = (float)predictive.mean.x;
    lanes->y[lane] = (float)predictive.mean.y;
    lanes->height[lane] = (float)predictive.height;
    lanes->steepness[lane] = (float)(predictive.steepness * M_LOG2E);
}

static int open_group(LaneChains *chains, int lane)
{
    int slot = 0;

    if (chains->count[lane]++ == MAX_SOURCES)
        refuse_sources(MAX_SOURCES);
    while (chains->groups[slot][lane].size > 0)
        slot++;
    chains->slots = slot < chains->slots ? chains->slots : slot + 1;
    return slot;
}

KERNEL float bell(float exponent)
{
    return quick_exp2(exponent < 90 ? -exponent : -90);
}

/*
 * In each lane, a slot drawn by its predictive at the place, or `slots` for a new source.
 * GCC does not vectorise a loop over the lanes once it has unrolled it.
 */
KERNEL void draw_slots(LaneChains *chains, Point place, const float *new_source_chances,
                       int32_t *restrict drawn)
{
    const LanePredictive *restrict predictives = chains->predictives;
    float(*restrict running_totals)[CHAIN_LANES] = chains->running_totals;
    const int slots = chains->slots;
    const float x = (float)place.x;
    const float y = (float)place.y;
    float totals[CHAIN_LANES] = {0};
    uint64_t bits[CHAIN_LANES / 2];
    int32_t halves[CHAIN_LANES];

    for (int pair = 0; pair < CHAIN_LANES / 2; pair++)
        bits[pair] = random_bits(&chains->random);
    memcpy(halves, bits, sizeof halves);
    for (int slot = 0; slot < slots; slot++)
    {
#pragma GCC unroll 1
        for (int lane = 0; lane < CHAIN_LANES; lane++)
        {
            const LanePredictive *group = &predictives[slot];
            float across = group->x[lane] - x;
            float up = group->y[lane] - y;

            totals[lane] +=
                group->height[lane] * bell(group->steepness[lane] * (across * across + up * up));
            running_totals[slot][lane] = totals[lane];
        }
    }
#pragma GCC unroll 1
    for (int lane = 0; lane < CHAIN_LANES; lane++)
    {
        float uniform = ((float)(halves[lane] & 0x7FFFFF) + 0.5F) * 0x1p-23F;

        totals[lane] = (totals[lane] + new_source_chances[lane]) * uniform;
        drawn[lane] = 0;
    }
    for (int slot = 0; slot < slots; slot++)
    {
#pragma GCC unroll 1
        for (int lane = 0; lane < CHAIN_LANES; lane++)
            drawn[lane] += running_totals[slot][lane] <= totals[lane];
    }
}

KERNEL void regroup_site(LaneChains *chains, int site, const float *prior_precisions)
{
    const Point place = chains->places[site];
    const float half_square = (float)((place.x * place.x + place.y * place.y) * M_LOG2E / 2);
    const int slots = chains->slots;
    uint16_t *labels = chains->labels[site];
    float new_source_chances[CHAIN_LANES];
    int32_t drawn[CHAIN_LANES];

    for (int lane = 0; lane < CHAIN_LANES; lane++)
    {
        if (labels[lane] != UNGROUPED)
        {
            SiteGroup rest = group_with(chains->groups[labels[lane]][lane], place, -1);

            set_group(chains, labels[lane], lane, rest);
            chains->count[lane] -= rest.size < 1;
        }
        new_source_chances[lane] = (float)chains->new_source_weights[chains->count[lane]];
    }
#pragma GCC unroll 1
    for (int lane = 0; lane < CHAIN_LANES; lane++)
        new_source_chances[lane] *=
            prior_precisions[lane] * quick_exp2(-half_square * prior_precisions[lane]);
    draw_slots(chains, place, new_source_chances, drawn);
    for (int lane = 0; lane < CHAIN_LANES; lane++)
    {
        int slot = drawn[lane] < slots ? drawn[lane] : open_group(chains, lane);

        labels[lane] = (uint16_t)slot;
        set_group(chains, slot, lane, group_with(chains->groups[slot][lane], place, 1));
    }
}

KERNEL void regroup_kernel(LaneChains *chains)
{
    float prior_precisions[CHAIN_LANES];

    for (int lane = 0; lane < CHAIN_LANES; lane++)
    {
        prior_precisions[lane] = (float)(1 / (1 + chains->variance[lane]));
        for (int slot = 0; slot < chains->slots; slot++)
            set_group(chains, slot, lane, chains->groups[slot][lane]);
    }
    for (int site = 0; site < chains->sites; site++)
    {
        regroup_site(chains, site, prior_precisions);
        if (site % 256 == 0)
            host_tick();
    }
}

VECTOR_FUNCTION(regroup_in_vectors, regroup_kernel, (LaneChains * chains), (chains))

void regroup_sites(LaneChains *chains)
{
    regroup_in_vectors(chains);
}

/* Lists the other sites of the two sites' groups, in random order. */
static int shuffle_members(LaneChains *chains, int lane, const int *pair)
{
    int *members = chains->members;
    int one = chains->labels[pair[0]][lane];
    int other = chains->labels[pair[1]][lane];
    int count = 0;

    for (int i = 0; i < chains->sites; i++)
    {
        int label = chains->labels[i][lane];

        members[count] = i;
        count += ((label == one) | (label == other)) & (i != pair[0]) & (i != pair[1]);
    }
    for (int i = 1; i < count; i++)
    {
        int swap = random_below(&chains->random, i + 1);
        int member = members[i];

        members[i] = members[swap];
        members[swap] = member;
    }
    return count;
}

static double fall_at(GroupPredictive predictive, Point place)
{
    return predictive.steepness * squared_gap(predictive.mean, place);
}

/* The logarithm of a group's marginal likelihood and of (size - 1)!, less what no grouping alters.
 */
static double group_log_weight(SiteGroup group, double variance)
{
    int sign = 0;
    double information = group.size + variance;

    return lgamma_r(group.size, &sign) + log(variance / information) +
           squared_gap(group.sum, (Point){0, 0}) / (2 * variance * information);
}

/*
 * Deals the members to two halves one by one, at random for a split and as they stand for a merge.
 * Returns the logarithm of the chance of that deal.
 */
static double deal_members(LaneChains *chains, int lane, const int *pair, int count,
                           SiteGroup *halves)
{
    const double variance = chains->variance[lane];
    const int second = chains->labels[pair[1]][lane];
    const bool split = chains->labels[pair[0]][lane] == second;
    GroupPredictive predictives[2];
    double log_chance = 0;
    double chance = 1;

    for (int side = 0; side < 2; side++)
    {
        halves[side] = (SiteGroup){chains->places[pair[side]], 1};
        predictives[side] = predictive_of(halves[side], variance);
    }
    for (int i = 0; i < count; i++)
    {
        Point place = chains->places[chains->members[i]];
        double lead = fall_at(predictives[0], place) - fall_at(predictives[1], place);
        double odds[] = {predictives[0].height,
                         predictives[1].height * vector_exp(clamped(lead, -100, 100))};
        bool side = split ? random_uniform(&chains->random) * (odds[0] + odds[1]) < odds[1]
                          : chains->labels[chains->members[i]][lane] == second;

        chance *= odds[side] / (odds[0] + odds[1]);
        if (chance < 1e-200)
        {
            log_chance += log(chance);
            chance = 1;
        }
        chains->sides[i] = side;
        halves[side] = group_with(halves[side], place, 1);
        predictives[side] = predictive_of(halves[side], variance);
    }
    return log_chance + log(chance);
}

/* The log posterior of a grouping with two halves, over that with their union among `groups`. */
static double log_odds_of_halves(const LaneChains *chains, int lane, const SiteGroup *halves,
                                 SiteGroup whole, int groups)
{
    double variance = chains->variance[lane];

    return log(chains->new_source_weights[groups]) + group_log_weight(halves[0], variance) +
           group_log_weight(halves[1], variance) - group_log_weight(whole, variance);
}

static SiteGroup union_of(const SiteGroup *halves)
{
    return (SiteGroup){{halves[0].sum.x + halves[1].sum.x, halves[0].sum.y + halves[1].sum.y},
                       halves[0].size + halves[1].size};
}

void split_or_merge_groups(LaneChains *chains, int lane)
{
    int one = random_below(&chains->random, chains->sites);
    int pair[] = {one,
                  (one + 1 + random_below(&chains->random, chains->sites - 1)) % chains->sites};
    int kept = chains->labels[pair[0]][lane];
    int other = chains->labels[pair[1]][lane];
    bool split = kept == other;
    double threshold = log(random_uniform(&chains->random));
    SiteGroup halves[] = {chains->groups[kept][lane], chains->groups[other][lane]};
    SiteGroup whole = split ? halves[0] : union_of(halves);
    int groups = chains->count[lane] - !split;

    /* The chance of a deal is at most 1, so most merges fail without one. */
    if (!split && threshold >= -log_odds_of_halves(chains, lane, halves, whole, groups))
        return;

    int count = shuffle_members(chains, lane, pair);
    double log_chance = deal_members(chains, lane, pair, count, halves);
    double log_odds = log_odds_of_halves(chains, lane, halves, whole, groups) - log_chance;

    if (!(threshold < (split ? log_odds : -log_odds)))
        return;

    int target = split ? open_group(chains, lane) : kept;

    chains->labels[pair[1]][lane] = (uint16_t)target;
    for (int i = 0; i < count; i++)
        if (chains->sides[i])
            chains->labels[chains->members[i]][lane] = (uint16_t)target;
    chains->groups[kept][lane] = split ? halves[0] : whole;
    chains->groups[split ? target : other][lane] = split ? halves[1] : (SiteGroup){0};
    chains->count[lane] -= !split;
}

void close_empty_groups(LaneChains *chains)
{
    int slots = 0;

    for (int lane = 0; lane < CHAIN_LANES; lane++)
    {
        uint16_t numbers[MAX_SOURCES];
        int count = 0;
        int slot = 0;

        for (; count < chains->count[lane]; slot++)
        {
            SiteGroup group = chains->groups[slot][lane];

            chains->groups[slot][lane] = (SiteGroup){0};
            chains->groups[count][lane] = group;
            numbers[slot] = (uint16_t)count;
            count += group.size > 0;
        }
        for (int site = 0; slot > count && site < chains->sites; site++)
            chains->labels[site][lane] = numbers[chains->labels[site][lane]];
        slots = count > slots ? count : slots;
    }
    /* A slot that opens again must offer nothing in the other lanes. */
    memset(chains->predictives + slots, 0,
           (size_t)(chains->slots - slots) * sizeof(LanePredictive));
    chains->slots = slots;
}

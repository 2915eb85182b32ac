/*
 * No labels are needed. Pairs that are close in space and time are probably linked, and a habit is
 * consistent to the extent that they share it more than the pool does. Each consistency is a
 * posterior mean over a grid, so that a small pool leaves it near its prior.
 */
#include "core/linkage/learning.h"

#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/linkage/crowding.h"
#include "core/linkage/evidence.h"
#include "core/linkage/near_repeats.h"

enum
{
    SAMPLED_FOR_RANKING = 2000,
    SAMPLED_FOR_GROUPING = 8000, /* a threshold feels an error that a ranking does not */
    SAMPLED_NEIGHBOURS = 24,
    SAMPLED_MEMBERS = 64,
    DRAWS_FOR_RANKING = 4000,
    DRAWS_FOR_GROUPING = 100000,
    STEPS = 10
};

/* Where links are more common than thought, habits seem firmer than they are. */
#define MOST_UNLABELLED_CONSISTENCY 0.65

/* Of the traits of unlinked pairs: the most that one factor counts, and that their mean may be. */
#define MOST_FACTOR 200.0
#define MOST_MEAN_FACTOR 1.15

#define LEAST_CHANCE 0.01 /* of a pair worth learning from */

static const double consistencies[STEPS] = {0.01, 0.04, 0.1, 0.2, 0.3, 0.4, 0.52, 0.65, 0.78, 0.9};
static const double consistency_prior[STEPS] = {3, 1, 1, 1, 1, 1, 1, 1, 1, 0.5};

typedef struct
{
    double log_likelihoods[STEPS];
    bool seen;
} GridFit;

double grid_posterior_mean(const double *log_likelihoods, const double *values, const double *prior,
                           int steps)
{
    double best = -INFINITY;
    double total = 0;
    double mass = 0;

    for (int step = 0; step < steps; step++)
        best = greater(best, log_likelihoods[step]);
    for (int step = 0; step < steps; step++)
    {
        double weight = prior[step] * exp(log_likelihoods[step] - best);

        total += weight * sqrt(values[step]);
        mass += weight;
    }
    return total * total / (mass * mass);
}

static double mean_consistency(const GridFit *fit)
{
    return grid_posterior_mean(fit->log_likelihoods, consistencies, consistency_prior, STEPS);
}

static void observe(GridFit *fit, int step, IncidentPair pair, double evidence)
{
    if (pair.chance < 1)
        evidence = evidence > 50 ? evidence + log(pair.chance)
                                 : (double)logf((float)(1 - pair.chance) +
                                                (float)pair.chance * expf((float)evidence));
    fit->log_likelihoods[step] += pair.weight * evidence;
    fit->seen = true;
}

static void observe_habits(const Pool *pool, const LinkModel *model, IncidentPair pair,
                           GridFit *fits)
{
    TraitSet ours = incident_traits(pool, pair.one);
    TraitSet theirs = incident_traits(pool, pair.other);
    /* Crimes of one night share an hour without any habit. */
    bool one_outing = incident_separation(pool, APART_IN_TIME, pair.one, pair.other) < 0.5;

    for (int cycle = 0; cycle < CYCLES; cycle++)
    {
        double likeness =
            one_outing ? (double)NAN : cycle_likeness(pool, cycle, pair.one, pair.other);

        for (int step = 0; step < STEPS && !isnan(likeness) && isnan(model->consistency[cycle]);
             step++)
            observe(&fits[cycle], step, pair, habit_evidence(consistencies[step], likeness));
    }
    for (; seek_shared(pool->traits, &ours, &theirs, true); ours.first = next_key(ours.first))
    {
        int habit = FIRST_KEY_HABIT + pool->traits->nodes[ours.first->node].key;

        for (int step = 0; step < STEPS && isnan(model->consistency[habit]); step++)
            observe(&fits[habit], step, pair,
                    key_evidence(pool, consistencies[step], ours.first, theirs.first));
    }
}

void learn_consistency(const Pool *pool, const IncidentPair *pairs, int count, double most,
                       LinkModel *model)
{
    int habits = FIRST_KEY_HABIT + pool->traits->key_count;
    GridFit *fits = NEW_ZEROED(GridFit, habits);

    for (int i = 0; i < count; i++)
    {
        observe_habits(pool, model, pairs[i], fits);
        host_tick();
    }
    for (int habit = 0; habit < habits; habit++)
        if (fits[habit].seen)
            model->consistency[habit] = lesser(mean_consistency(&fits[habit]), most);
    host_free(fits);
}

/*
 * Incidents evenly spaced in time, each with its nearest neighbours at other addresses. Those at
 * one address are alike because of the place, or are rows of one report, and would teach nothing of
 * offenders.
 */
static int sample_neighbours(const Pool *pool, const Keyed *by_time, int samples,
                             double address_width, IncidentPair *pairs)
{
    double weight = 1 / (1 + (double)samples / pool->count); /* a pair may come from either end */
    int count = 0;

    for (int sample = 0; sample < samples; sample++)
    {
        int one = (int)by_time[(int64_t)sample * pool->count / samples].index;
        Neighbour found[SAMPLED_NEIGHBOURS];
        int near = kd_nearest(&pool->ground, pool->ground.points[one], SAMPLED_NEIGHBOURS, found);

        for (int rank = 0; rank < near; rank++)
            if (found[rank].distance > address_width)
                pairs[count++] = (IncidentPair){one, found[rank].item, 0, weight};
        host_tick();
    }
    return count;
}

static int keep_probable_pairs(const Pool *pool, const LinkModel *model, IncidentPair *pairs,
                               int count)
{
    int kept = 0;

    for (int i = 0; i < count; i++)
    {
        double evidence = nearness_evidence(pool, model, pairs[i].one, pairs[i].other);

        pairs[i].chance = 1 / (1 + exp(-evidence) / prior_odds(pool, model->links));
        if (pairs[i].chance >= LEAST_CHANCE)
            pairs[kept++] = pairs[i];
        host_tick();
    }
    return kept;
}

/* All pairs among the first members. Together they weigh as much as a chain through them. */
static int pair_members(const int *members, int member_count, IncidentPair *pairs)
{
    int sampled = member_count < SAMPLED_MEMBERS ? member_count : SAMPLED_MEMBERS;
    int count = 0;

    for (int one = 0; one < sampled; one++)
        for (int other = 0; other < one; other++)
            pairs[count++] = (IncidentPair){members[one], members[other], 1, 2.0 / sampled};
    return count;
}

/*
 * A Bayes factor averages 1 over unlinked pairs. Keys that say one thing twice, such as a code and
 * its description, make it average more, and the slope is lowered until it does not.
 */
static double learn_trait_slope(const Pool *pool, int draws, const LinkModel *model)
{
    double totals[STEPS] = {0};
    Random random = random_stream(0, 0);
    int most = (int)lesser(draws, greater(DRAWS_FOR_RANKING, (double)pool->count * pool->count));
    int count = 0;
    int step = 0;

    for (int i = 0; i < most && pool->traits->key_count > 1; i++)
    {
        int one = random_below(&random, pool->count);
        int other = random_below(&random, pool->count);

        host_tick();
        if (one == other || nearness_evidence(pool, model, one, other) > 0)
            continue;

        double evidence = trait_evidence(pool, model, one, other);

        /* The cap keeps one linked pair in the sample from deciding it. */
        for (int less = 0; less < STEPS; less++)
            totals[less] += lesser(exp(evidence * (1 - (double)less / STEPS)), MOST_FACTOR);
        count++;
    }
    while (step < STEPS - 1 && totals[step] > MOST_MEAN_FACTOR * count)
        step++;

    double spare = MOST_MEAN_FACTOR * count - totals[step];

    if (step == 0 || spare < 0)
        return 1 - (double)step / STEPS;
    /* Half a step past the crossing, so that a little noise cannot move it by a whole step. */
    return 1 - (step + 0.5 - spare / (totals[step - 1] - totals[step])) / STEPS;
}

void adapt_to_pool(Pool *pool, const int *members, int member_count, LinkModel *model)
{
    int habits = FIRST_KEY_HABIT + pool->traits->key_count;
    int samples =
        (int)lesser(pool->count, member_count > 0 ? SAMPLED_FOR_RANKING : SAMPLED_FOR_GROUPING);
    IncidentPair *pairs =
        NEW(IncidentPair, samples * SAMPLED_NEIGHBOURS + SAMPLED_MEMBERS * SAMPLED_MEMBERS);
    Keyed *by_time = incidents_by_time(pool);
    int count = sample_neighbours(pool, by_time, samples,
                                  model->falloffs[APART_IN_SPACE].scale / 100, pairs);

    if (isnan(model->links))
        learn_from_near_repeats(pool, by_time, pairs, count, model);
    host_free(by_time);
    measure_crowding(pool, model);
    count = keep_probable_pairs(pool, model, pairs, count);
    count += pair_members(members, member_count, pairs + count);
    learn_consistency(pool, pairs, count, MOST_UNLABELLED_CONSISTENCY, model);
    host_free(pairs);
    for (int habit = 0; habit < habits; habit++)
        if (isnan(model->consistency[habit]))
            model->consistency[habit] = mean_consistency(&(GridFit){0});
    if (isnan(model->slopes[CLUE_TRAITS]))
        model->slopes[CLUE_TRAITS] = learn_trait_slope(
            pool, member_count > 0 ? DRAWS_FOR_RANKING : DRAWS_FOR_GROUPING, model);
}

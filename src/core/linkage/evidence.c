/*
 * Each part is a density for linked pairs over the pool's own, so that it averages 1 over unlinked
 * pairs in any pool. A separation's falloff is divided by its mean over the pool, taken around each
 * of the two incidents: 200 m means little downtown and much in a village. A shared trait is
 * divided by its share of the pool, so a rare one counts for more.
 */
#include "core/linkage/evidence.h"

/* Closer crimes share a time of week merely by being close, which the days already count. */
#define LEAST_WEEKLY_GAP 3.0

double separation_evidence(const Pool *pool, const LinkModel *model, Separation separation, int one,
                           int other)
{
    double apart = incident_separation(pool, separation, one, other);

    if (isnan(apart))
        return 0;
    return (double)(logf((float)falloff_at(&model->falloffs[separation], apart)) -
                    (pool->incidents[one].crowding[separation] +
                     pool->incidents[other].crowding[separation]) /
                        2);
}

double nearness_evidence(const Pool *pool, const LinkModel *model, int one, int other)
{
    return model->offset +
           model->slopes[CLUE_DISTANCE] *
               separation_evidence(pool, model, APART_IN_SPACE, one, other) +
           model->slopes[CLUE_DAYS] * separation_evidence(pool, model, APART_IN_TIME, one, other);
}

double cycle_likeness(const Pool *pool, int cycle, int one, int other)
{
    const Incident *first = &pool->incidents[one];
    const Incident *second = &pool->incidents[other];
    CycleTime a = first->cycles[cycle];
    CycleTime b = second->cycles[cycle];
    float sharpness = (float)(a.sharpness * b.sharpness) / (UINT8_MAX * UINT8_MAX);

    if (sharpness == 0 ||
        (cycle == HABIT_WEEKDAY && window_gap(first->window, second->window) < LEAST_WEEKLY_GAP))
        return NAN;

    float usual = sqrtf(pool->cycle_usual[cycle][a.phase] * pool->cycle_usual[cycle][b.phase]);

    return (double)((1 + sharpness * (pool->cycle_likeness[(uint8_t)(a.phase - b.phase)] - 1)) /
                    (1 + sharpness * (usual - 1)));
}

double cycle_evidence(const Pool *pool, const LinkModel *model, int one, int other)
{
    double total = 0;

    for (int cycle = 0; cycle < CYCLES; cycle++)
        total += habit_evidence(model->consistency[cycle], cycle_likeness(pool, cycle, one, other));
    return total;
}

/* Each trait is one draw, which the nodes on its path share: this is a node's part of it. */
static double draw_per_node(const TraitEntry *key)
{
    int nodes = 0;

    for (const TraitEntry *entry = key + 1; entry < next_key(key); entry++)
        nodes += entry->paths;
    return (double)key->paths / nodes;
}

/* The mean of the evidence for each set's traits given the other's. */
double key_evidence(const Pool *pool, double consistency, const TraitEntry *one,
                    const TraitEntry *other)
{
    double miss = habit_evidence(consistency, 0);
    TraitSet ours = below_key(one);
    TraitSet theirs = below_key(other);
    double total = miss * (one->paths + other->paths);

    if (one->paths == 0 || other->paths == 0)
        return total == 0 ? 0 : miss;
    if (!seek_shared(pool->traits, &ours, &theirs, false))
        return total / 2;

    double draws[] = {draw_per_node(one), draw_per_node(other)};

    for (; seek_shared(pool->traits, &ours, &theirs, false); ours.first++)
    {
        double usual = pool->trait_shares[ours.first->node];
        double our_likeness = ours.first->paths / (usual * one->paths);
        double their_likeness = theirs.first->paths / (usual * other->paths);

        total +=
            draws[0] * ours.first->paths * (habit_evidence(consistency, their_likeness) - miss) +
            draws[1] * theirs.first->paths * (habit_evidence(consistency, our_likeness) - miss);
    }
    return total / 2;
}

double key_evidence_given(const Pool *pool, double consistency, const double *shares,
                          const TraitEntry *key)
{
    double total = 0;

    for (const TraitEntry *entry = key + 1; entry < next_key(key); entry++)
        total += entry->paths *
                 habit_evidence(consistency, shares[entry->node] / pool->trait_shares[entry->node]);
    return total * draw_per_node(key);
}

double trait_evidence(const Pool *pool, const LinkModel *model, int one, int other)
{
    TraitSet ours = incident_traits(pool, one);
    TraitSet theirs = incident_traits(pool, other);
    double total = 0;

    for (; seek_shared(pool->traits, &ours, &theirs, true); ours.first = next_key(ours.first))
    {
        int habit = FIRST_KEY_HABIT + pool->traits->nodes[ours.first->node].key;

        total += key_evidence(pool, model->consistency[habit], ours.first, theirs.first);
    }
    return total;
}

double pair_evidence(const Pool *pool, const LinkModel *model, int one, int other)
{
    return nearness_evidence(pool, model, one, other) +
           model->slopes[CLUE_CYCLES] * cycle_evidence(pool, model, one, other) +
           model->slopes[CLUE_TRAITS] * trait_evidence(pool, model, one, other);
}

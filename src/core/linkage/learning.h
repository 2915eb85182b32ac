/*
 * Learns how consistent offenders' habits are, from pairs of incidents that are or may be linked.
 */
#ifndef GEOPROF_LEARNING_H
#define GEOPROF_LEARNING_H

#include "core/linkage/pool.h"

typedef struct
{
    int one, other;
    double chance; /* that they are linked, before their habits are seen */
    double weight; /* below 1 where pairs share incidents, and so repeat each other */
} IncidentPair;

/* The mean of positive values on a grid. It is taken over their roots, to lean to the lower. */
double grid_posterior_mean(const double *log_likelihoods, const double *values, const double *prior,
                           int steps);

/* Sets each consistency that is NaN and that some pair shows, to `most` at most. */
void learn_consistency(const Pool *pool, const IncidentPair *pairs, int count, double most,
                       LinkModel *model);

/*
 * Makes a pool and a model ready for evidence: measures the crowding, and learns from the pool all
 * that the model leaves NaN. `members` are incidents known to be of one series.
 */
void adapt_to_pool(Pool *pool, const int *members, int member_count, LinkModel *model);

/* Each of two incidents' odds of being linked are their Bayes factor times this. */
static inline double prior_odds(const Pool *pool, double links)
{
    return links / (pool->count - 1 + UNSEEN_INCIDENTS);
}

#endif

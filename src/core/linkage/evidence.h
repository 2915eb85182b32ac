/*
 * The evidence that incidents are linked: the natural logarithm of how much likelier what is seen
 * is if they share an offender than if they are any two of the pool. What either does not know
 * adds nothing.
 */
#ifndef GEOPROF_EVIDENCE_H
#define GEOPROF_EVIDENCE_H

#include "core/linkage/pool.h"

/* These take the incidents' crowding as measured for the model. 0 if either is undated. */
double separation_evidence(const Pool *pool, const LinkModel *model, Separation separation, int one,
                           int other);

/* Distance and days together, with the model's slopes and offset. */
double nearness_evidence(const Pool *pool, const LinkModel *model, int one, int other);

/* How much more alike two times of day or week are than the pool's are by chance. NaN if unknown.
 */
double cycle_likeness(const Pool *pool, int cycle, int one, int other);

/* A habit is repeated with the chance `consistency`, and otherwise is drawn from the pool. */
static inline double habit_evidence(double consistency, double likeness)
{
    return isnan(likeness) ? 0 : (double)logf((float)(1 - consistency + consistency * likeness));
}

/* For two sets' entries of one key. */
double key_evidence(const Pool *pool, double consistency, const TraitEntry *one,
                    const TraitEntry *other);

/* The same, for one set's entry of a key, against a series with these mean shares by node. */
double key_evidence_given(const Pool *pool, double consistency, const double *shares,
                          const TraitEntry *key);

/* Over all keys, without the model's slope. */
double trait_evidence(const Pool *pool, const LinkModel *model, int one, int other);

/* Over both cycles, without the model's slope. */
double cycle_evidence(const Pool *pool, const LinkModel *model, int one, int other);

double pair_evidence(const Pool *pool, const LinkModel *model, int one, int other);

#endif

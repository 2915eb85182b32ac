/*
 * How alike two sets of traits are, from 0 to 1, over the top-level keys that both know.
 * NaN if there is no such key.
 */
#ifndef GEOPROF_SIMILARITY_H
#define GEOPROF_SIMILARITY_H

#include "core/linkage/traits.h"

/* Shared traits over all traits. */
double jaccard_similarity(const TraitTable *table, TraitSet one, TraitSet other);

/* 1 less the mean distance from each trait to the other side's nearest under the same key. */
double taxonomic_similarity(const TraitTable *table, TraitSet one, TraitSet other);

/* The mean of the Jaccard similarities that are known. All zero is an empty one. */
typedef struct
{
    double total;
    int count;
} SimilarityMean;

void similarity_add(SimilarityMean *mean, const TraitTable *table, TraitSet one, TraitSet other);

/* NaN if none is known. */
double similarity_mean(SimilarityMean mean);

#endif

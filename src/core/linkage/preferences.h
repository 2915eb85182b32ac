/*
 * Which kinds of place a series prefers: how often its sites have each trait, over how often the
 * places within its reach do.
 */
#ifndef GEOPROF_PREFERENCES_H
#define GEOPROF_PREFERENCES_H

#include "core/linkage/traits.h"

/* Totals by node, as add_trait_shares makes them. */
typedef struct
{
    double *chosen;  /* over the sites, each weighing about 1 */
    double *listed;  /* over the places */
    double *reached; /* over the places that are not sites, weighted towards the forecast */
} TraitTotals;

/* By node, the logarithm of the preference; at a key, that for a place where the key is false. */
double *log_preferences(const TraitTable *table, TraitTotals totals);

/* The logarithm of what a place's traits multiply its chance by. Unknown traits give 0. */
double log_preference_for(const double *preferences, TraitSet place);

#endif

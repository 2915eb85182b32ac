/*
 * The one reader of traits: from jsonb to sets of paths in a TraitTable.
 */
#ifndef GEOPROF_TRAIT_READER_H
#define GEOPROF_TRAIT_READER_H

#include "postgres.h"

#include "utils/jsonb.h"

#include "core/geometry/particulars.h"
#include "core/linkage/traits.h"

/* Adds one set and returns its number. `traits` may be NULL. `name` is for messages. */
int read_traits(TraitTable *table, const Jsonb *traits, const char *name);

/*
 * Adds a set for each of an array's `count` elements, in order, and returns the first one's number.
 * `all` may be NULL.
 */
int read_all_traits(TraitTable *table, const Particulars *all, int count, const char *array);

/* The node for a top-level key, spelt as a user might spell it. */
int read_trait_key(TraitTable *table, const char *key, int length);

#endif

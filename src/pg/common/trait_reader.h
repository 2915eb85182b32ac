/*
 * The one reader of traits: from jsonb to sets of paths in a TraitTable.
 */
#ifndef GEOPROF_TRAIT_READER_H
#define GEOPROF_TRAIT_READER_H

#include "core/geometry/events.h"
#include "core/linkage/traits.h"

/* Adds one set and returns its number. `traits` is a jsonb or NULL. `name` is for messages. */
int read_traits(TraitTable *table, const void *traits, const char *name);

/*
 * Adds a set for each of an array's `count` elements, in order, and returns the first one's number.
 * `all` may be NULL.
 */
int read_all_traits(TraitTable *table, const Particulars *all, int count, const char *array);

/* The same, up to the last element that gave an event. */
int read_event_traits(TraitTable *table, const Events *events, const char *array);

#endif

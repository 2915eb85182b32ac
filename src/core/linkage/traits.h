/*
 * Traits: how a crime was done, or what a place is like. A trait is a path of names from a
 * top-level key down to a value, such as entry > window > rear. A table holds each distinct start
 * of a path once, as a node of a tree, and numbered sets of traits that refer to those nodes.
 */
#ifndef GEOPROF_TRAITS_H
#define GEOPROF_TRAITS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum
{
    MAX_TRAITS = 1000, /* in one set */
    MAX_TRAIT_DEPTH = 16,
    MAX_TRAIT_KEYS = 10000, /* in one table */
    NO_TRAIT_NODE = -1
};

typedef struct
{
    uint64_t hash;    /* of the whole path; it orders nodes whatever the order of the input */
    const char *name; /* trimmed and in lower case */
    int parent;       /* NO_TRAIT_NODE for a top-level key */
    int16_t key;      /* its top-level key, as an index into TraitTable.keys */
    int16_t depth;    /* 0 for a top-level key */
} TraitNode;

/* A node in a set. Each known key comes once, and is followed by the set's nodes below it. */
typedef struct
{
    int node;
    uint16_t paths; /* the set's traits that pass through it or end at it; 0 for a false key */
    union
    {
        uint16_t below; /* for a key: how many entries follow it */
        uint16_t ends;  /* otherwise: 1 if one of the set's traits ends here */
    };
} TraitEntry;

typedef struct
{
    const TraitEntry *first, *end;
} TraitSet;

typedef struct TraitWorkspace TraitWorkspace;

/* All zero is an empty table. */
typedef struct
{
    TraitNode *nodes;
    int *keys; /* their nodes */
    int node_count, key_count, set_count;
    TraitEntry *entries;
    uint32_t *set_ends;
    TraitWorkspace *workspace;
} TraitTable;

/* Finds or makes a node. `name` is copied. */
int trait_node(TraitTable *table, int parent, const char *name, size_t length);

/* Adds the trait that ends at `node` to the open set. A top-level key is only marked as known. */
void trait_add(TraitTable *table, int node);

/* Closes the open set, which may be empty, and returns its number. */
int trait_set_close(TraitTable *table);

/* Valid until the next set is closed. */
static inline TraitSet trait_set(const TraitTable *table, int set)
{
    return (TraitSet){table->entries + (set > 0 ? table->set_ends[set - 1] : 0),
                      table->entries + table->set_ends[set]};
}

static inline const TraitEntry *next_key(const TraitEntry *key)
{
    return key + 1 + key->below;
}

static inline TraitSet below_key(const TraitEntry *key)
{
    return (TraitSet){key + 1, next_key(key)};
}

/* Moves both sets on to the next key, or with no `keys` the next node, that they share. */
static inline bool seek_shared(const TraitTable *table, TraitSet *one, TraitSet *other, bool keys)
{
    while (one->first < one->end && other->first < other->end)
    {
        if (one->first->node == other->first->node)
            return true;

        TraitSet *behind =
            table->nodes[one->first->node].hash < table->nodes[other->first->node].hash ? one
                                                                                        : other;

        behind->first = keys ? next_key(behind->first) : behind->first + 1;
    }
    return false;
}

/* Rounded so that sums below 2^25 are exact, and so the same in any order. */
static inline double exactly_summable(double value)
{
    return rint(value * 0x1p28) * 0x1p-28;
}

/*
 * Adds `weight` to `shares` at each key that the set knows, and below it spreads that weight evenly
 * over the set's traits, adding each one's part to every node on its path.
 */
void add_trait_shares(TraitSet set, double weight, double *shares);

/* Turns such totals below the keys into means over the sets that know the key. */
void divide_trait_shares(const TraitTable *table, double *shares);

/* The same for equal sets, in any table. */
uint64_t trait_set_hash(const TraitTable *table, TraitSet set);

#endif

#include "core/linkage/traits.h"

#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/host/sort.h"

enum
{
    FIRST_SLOTS = 64,
    NAME_BLOCK_BYTES = 4096
};

struct TraitWorkspace
{
    size_t node_capacity, key_capacity, entry_capacity, set_capacity, open_capacity;
    int *slots; /* an open hash table of nodes, each plus 1 */
    size_t slot_count;
    char *names; /* the free part of the latest block */
    size_t name_room;
    Keyed *open; /* the open set: twice each node, plus 1 where a trait ends */
    size_t open_count;
};

static TraitWorkspace *workspace_of(TraitTable *table)
{
    if (!table->workspace)
    {
        table->workspace = NEW_ZEROED(TraitWorkspace, 1);
        GROW(table->entries, table->workspace->entry_capacity, 1);
    }
    return table->workspace;
}

/* Keeps the hash table at most half full. */
static void reserve_slot(const TraitTable *table, TraitWorkspace *work)
{
    if (2 * (size_t)table->node_count < work->slot_count)
        return;
    host_free(work->slots);
    work->slot_count = work->slot_count ? 2 * work->slot_count : FIRST_SLOTS;
    work->slots = NEW_ZEROED(int, work->slot_count);
    for (int node = 0; node < table->node_count; node++)
    {
        size_t slot = table->nodes[node].hash;

        while (work->slots[slot & (work->slot_count - 1)])
            slot++;
        work->slots[slot & (work->slot_count - 1)] = node + 1;
        host_tick_at((size_t)node);
    }
}

static const char *copy_name(TraitWorkspace *work, const char *name, size_t length)
{
    if (length >= work->name_room)
    {
        work->name_room = length + NAME_BLOCK_BYTES;
        work->names = NEW(char, work->name_room);
    }

    char *copy = work->names;

    host_copy(copy, name, length);
    copy[length] = 0;
    work->names += length + 1;
    work->name_room -= length + 1;
    return copy;
}

static int add_node(TraitTable *table, TraitNode node)
{
    TraitWorkspace *work = table->workspace;

    if (node.parent != NO_TRAIT_NODE)
    {
        node.key = table->nodes[node.parent].key;
        node.depth = (int16_t)(table->nodes[node.parent].depth + 1);
    }
    else if (table->key_count < MAX_TRAIT_KEYS)
    {
        GROW(table->keys, work->key_capacity, table->key_count + 1);
        node.key = (int16_t)table->key_count;
        table->keys[table->key_count++] = table->node_count;
    }
    else
        host_fail(FAULT_LIMIT, "Give tags as values in an array, not as keys.",
                  "the traits are past the limit of %d different top-level keys", MAX_TRAIT_KEYS);
    GROW(table->nodes, work->node_capacity, table->node_count + 1);
    table->nodes[table->node_count] = node;
    return table->node_count++;
}

int trait_node(TraitTable *table, int parent, const char *name, size_t length)
{
    TraitWorkspace *work = workspace_of(table);
    uint64_t hash =
        hash_with(parent == NO_TRAIT_NODE ? 0 : table->nodes[parent].hash, name, length);

    reserve_slot(table, work);
    for (size_t probe = hash;; probe++)
    {
        int *slot = &work->slots[probe & (work->slot_count - 1)];

        if (*slot == 0)
            *slot =
                1 + add_node(table, (TraitNode){hash, copy_name(work, name, length), parent, 0, 0});

        const TraitNode *node = &table->nodes[*slot - 1];

        if (node->hash == hash && node->parent == parent &&
            strncmp(node->name, name, length) == 0 && node->name[length] == 0)
            return *slot - 1;
    }
}

/* As much of its hash as a double holds. */
static double rank_of(const TraitTable *table, int node)
{
    return (double)(table->nodes[node].hash >> 11);
}

static void open_with(TraitTable *table, int node, bool ends)
{
    TraitWorkspace *work = workspace_of(table);

    GROW(work->open, work->open_capacity, work->open_count + 1);
    work->open[work->open_count++] =
        (Keyed){table->nodes[node].depth == 0 ? -1 : rank_of(table, node), 2 * (size_t)node + ends};
}

void trait_add(TraitTable *table, int node)
{
    open_with(table, node, true);
}

/* Drops repeated traits, adds the nodes above each, and puts them all in a set's order. */
static void expand_open_set(TraitTable *table, TraitWorkspace *work)
{
    size_t distinct = 0;

    sort_keyed(work->open, work->open_count);
    for (size_t i = 0; i < work->open_count; i++)
        if (i == 0 || work->open[i].index != work->open[distinct - 1].index)
            work->open[distinct++] = work->open[i];
    work->open_count = distinct;
    for (size_t i = 0; i < distinct; i++)
        for (int node = table->nodes[work->open[i].index / 2].parent; node != NO_TRAIT_NODE;
             node = table->nodes[node].parent)
            open_with(table, node, false);
    sort_keyed(work->open, work->open_count);
    for (size_t i = 0; i < work->open_count; i++)
        work->open[i].key = rank_of(table, table->keys[table->nodes[work->open[i].index / 2].key]);
    sort_keyed(work->open, work->open_count);
}

int trait_set_close(TraitTable *table)
{
    TraitWorkspace *work = workspace_of(table);
    size_t count = table->set_count > 0 ? table->set_ends[table->set_count - 1] : 0;
    TraitEntry *key = NULL;

    expand_open_set(table, work);
    if (count + work->open_count > UINT32_MAX)
        host_fail(FAULT_LIMIT, NULL, "the events have too many traits in all");
    GROW(table->entries, work->entry_capacity, count + work->open_count);
    for (size_t i = 0; i < work->open_count; i++)
    {
        int node = (int)(work->open[i].index / 2);
        bool ends = work->open[i].index % 2;
        bool is_key = !key || table->nodes[node].depth == 0;

        if (i == 0 || table->entries[count - 1].node != node)
            table->entries[count++] = (TraitEntry){.node = node};

        TraitEntry *entry = &table->entries[count - 1];

        key = is_key ? entry : key;
        entry->paths = (uint16_t)(entry->paths + !(is_key && ends));
        entry->ends |= ends;
        key->below = (uint16_t)(entry - key);
    }
    work->open_count = 0;
    GROW(table->set_ends, work->set_capacity, table->set_count + 1);
    table->set_ends[table->set_count] = (uint32_t)count;
    return table->set_count++;
}

void add_trait_shares(TraitSet set, double weight, double *shares)
{
    for (const TraitEntry *key = set.first; key < set.end; key = next_key(key))
    {
        shares[key->node] += exactly_summable(weight);
        for (const TraitEntry *entry = key + 1; entry < next_key(key); entry++)
            shares[entry->node] += exactly_summable(weight * entry->paths / key->paths);
    }
}

void divide_trait_shares(const TraitTable *table, double *shares)
{
    for (int node = 0; node < table->node_count; node++)
    {
        if (table->nodes[node].depth > 0 && shares[node] > 0)
            shares[node] /= shares[table->keys[table->nodes[node].key]];
        host_tick_at((size_t)node);
    }
}

uint64_t trait_set_hash(const TraitTable *table, TraitSet set)
{
    uint64_t hash = 0;

    for (const TraitEntry *entry = set.first; entry < set.end; entry++)
        hash += table->nodes[entry->node].hash;
    return hash;
}

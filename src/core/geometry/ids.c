#include "core/geometry/ids.h"

#include <string.h>

#include "core/geometry/random.h"
#include "core/host/host.h"

enum
{
    AHEAD = 16 /* ids whose slots are fetched before they are needed */
};

/* Of an open hash table. The hash spares most comparisons of text. */
typedef struct
{
    uint32_t hash;
    int ordinal; /* 0 if the slot is empty */
} IdSlot;

static uint32_t *id_hashes(const Particulars *all, int count)
{
    uint32_t *hashes = NEW_ZEROED(uint32_t, count + AHEAD);

    for (int i = 0; all && i < count; i++)
    {
        hashes[i] = all[i].id ? (uint32_t)hash_with(0, all[i].id, strlen(all[i].id)) : 0;
        host_tick_at((size_t)i);
    }
    return hashes;
}

int *first_with_id(const Particulars *all, int count)
{
    int *firsts = NEW(int, count);
    uint32_t *hashes = id_hashes(all, count);
    size_t mask = 1;

    while (all && mask < (size_t)count + (size_t)count / 2)
        mask = 2 * mask + 1;

    IdSlot *slots = NEW_ZEROED(IdSlot, mask + 1);

    for (int i = 0; i < count; i++)
    {
        const char *id = id_of(all, i + 1);
        size_t at = hashes[i] & mask;

        host_tick_at((size_t)i);
        __builtin_prefetch(&slots[hashes[i + AHEAD] & mask]);
        while (id && slots[at].ordinal > 0 &&
               (slots[at].hash != hashes[i] || strcmp(id_of(all, slots[at].ordinal), id) != 0))
            at = (at + 1) & mask;
        if (id && slots[at].ordinal == 0)
            slots[at] = (IdSlot){hashes[i], i + 1};
        firsts[i] = id ? slots[at].ordinal - 1 : i;
    }
    host_free(slots);
    host_free(hashes);
    return firsts;
}

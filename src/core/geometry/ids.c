#include "core/geometry/ids.h"

#include <string.h>

#include "core/geometry/random.h"
#include "core/host/host.h"

int *first_with_id(const Particulars *all, int count)
{
    int *firsts = NEW(int, count);
    size_t mask = 1;

    while (all && mask < 2 * (size_t)count)
        mask = 2 * mask + 1;

    int *ordinals = NEW_ZEROED(int, mask + 1); /* an open hash table */

    for (int i = 0; i < count; i++)
    {
        const char *id = id_of(all, i + 1);

        host_tick_at((size_t)i);
        firsts[i] = i;
        if (!id)
            continue;

        size_t slot = hash_with(0, id, strlen(id)) & mask;

        while (ordinals[slot] > 0 && strcmp(id_of(all, ordinals[slot]), id) != 0)
            slot = (slot + 1) & mask;
        if (ordinals[slot] == 0)
            ordinals[slot] = i + 1;
        firsts[i] = ordinals[slot] - 1;
    }
    host_free(ordinals);
    return firsts;
}

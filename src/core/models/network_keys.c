#include "core/models/network_keys.h"

#include <string.h>

#include "core/geometry/random.h"
#include "core/host/host.h"

uint64_t key_hash(Key key)
{
    Random first = {key.a};
    Random both = {random_bits(&first) ^ key.b};

    return random_bits(&both);
}

Key point_key(Point point)
{
    Key key;

    memcpy(&key, &point, sizeof key);
    return key;
}

Numbering numbering_new(size_t most)
{
    size_t slots = 2;

    while (slots < most + most / 2 + 1)
        slots *= 2;
    return (Numbering){NEW(Key, most), NEW_ZEROED(int, slots), slots - 1, 0};
}

void numbering_free(Numbering *numbering)
{
    host_free(numbering->keys);
    host_free(numbering->slots);
}

int number_of(Numbering *numbering, Key key)
{
    size_t slot = key_hash(key) & numbering->mask;

    for (size_t tries = 0; numbering->slots[slot]; slot = (slot + 1) & numbering->mask)
    {
        int number = numbering->slots[slot] - 1;

        if (numbering->keys[number].a == key.a && numbering->keys[number].b == key.b)
            return number;
        if (++tries > 64)
            host_tick();
    }
    numbering->keys[numbering->count] = key;
    numbering->slots[slot] = ++numbering->count;
    return numbering->count - 1;
}

#include "core/network/keys.h"

#include <string.h>

#include "core/geometry/random.h"
#include "core/host/host.h"

enum
{
    GROUP = 64 /* keys whose cache misses overlap */
};

typedef struct
{
    Key *keys;
    int *slots; /* a key's number plus 1 */
    size_t mask;
    int count;
} KeyTable;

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

static int number_of(KeyTable *table, Key key, size_t slot)
{
    for (size_t tries = 0; table->slots[slot]; slot = (slot + 1) & table->mask)
    {
        int number = table->slots[slot] - 1;

        if (table->keys[number].a == key.a && table->keys[number].b == key.b)
            return number;
        if (++tries > 64)
            host_tick();
    }
    table->keys[table->count] = key;
    table->slots[slot] = ++table->count;
    return table->count - 1;
}

static void number_group(KeyTable *table, const Key *keys, size_t count, int *numbers)
{
    size_t slots[GROUP];

    for (size_t i = 0; i < count; i++)
    {
        slots[i] = key_hash(keys[i]) & table->mask;
        __builtin_prefetch(&table->slots[slots[i]]);
    }
    for (size_t i = 0; i < count; i++)
    {
        int taken = table->slots[slots[i]];

        __builtin_prefetch(&table->keys[taken - (taken > 0)]);
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_of(table, keys[i], slots[i]);
}

int *number_keys(size_t count, KeyAt key_at, const void *context, int *distinct)
{
    size_t slots = 2;

    while (slots < count + count / 2 + 1)
        slots *= 2;

    int *numbers = NEW(int, count);
    KeyTable table = {NEW(Key, count), NEW_ZEROED(int, slots), slots - 1, 0};

    for (size_t first = 0; first < count; first += GROUP)
    {
        size_t size = count - first < GROUP ? count - first : GROUP;
        Key keys[GROUP];

        for (size_t i = 0; i < size; i++)
            keys[i] = key_at(context, first + i);
        number_group(&table, keys, size, numbers + first);
        host_tick();
    }
    *distinct = table.count;
    host_free(table.slots);
    host_free(table.keys);
    return numbers;
}

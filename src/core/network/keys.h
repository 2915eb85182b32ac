/*
 * Numbers distinct keys from 0, as they come: vertices, junctions and edges.
 */
#ifndef GEOPROF_NETWORK_KEYS_H
#define GEOPROF_NETWORK_KEYS_H

#include <stddef.h>
#include <stdint.h>

#include "core/geometry/point.h"

typedef struct
{
    uint64_t a, b;
} Key;

typedef Key (*KeyAt)(const void *context, size_t index);

uint64_t key_hash(Key key);

/* The point's bits, so -0 is not 0. */
Key point_key(Point point);

/* The number of each of `count` keys. A key not seen before gets the count of those that were. */
int *number_keys(size_t count, KeyAt key_at, const void *context, int *distinct);

#endif

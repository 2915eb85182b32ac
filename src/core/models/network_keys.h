/*
 * A hash table that numbers distinct keys from 0, as they come: vertices, junctions and edges.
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

typedef struct
{
    Key *keys;
    int *slots; /* a key's number plus 1 */
    size_t mask;
    int count;
} Numbering;

uint64_t key_hash(Key key);

/* The point's bits, so -0 is not 0. */
Key point_key(Point point);

/* With room for `most` distinct keys. */
Numbering numbering_new(size_t most);
void numbering_free(Numbering *numbering);

/* A new key gets the number `count`, which then grows. */
int number_of(Numbering *numbering, Key key);

#endif

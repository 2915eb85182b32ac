/*
 * Seeded random numbers (SplitMix64; Steele, Lea and Flood 2014), the same on every machine.
 * Give each run or task its own stream, so that results do not depend on threads.
 */
#ifndef GEOPROF_RANDOM_H
#define GEOPROF_RANDOM_H

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct
{
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;

    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static inline Random random_stream(int64_t seed, uint64_t stream)
{
    Random random = {(uint64_t)seed};

    random.state = random_bits(&random) ^ stream;
    random.state = random_bits(&random);
    return random;
}

/* Carries a hash on over more bytes. */
static inline uint64_t hash_with(uint64_t hash, const void *bytes, size_t length)
{
    Random random = {hash + length};

    for (size_t done = 0; done < length; done += sizeof hash)
    {
        uint64_t word = 0;

        memcpy(&word, (const char *)bytes + done,
               length - done < sizeof word ? length - done : sizeof word);
        random.state ^= word;
        random.state = random_bits(&random);
    }
    return random_bits(&random);
}

/* Strictly between 0 and 1. */
static inline double random_uniform(Random *random)
{
    return ((double)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* From 0 to count - 1. */
static inline int random_below(Random *random, int count)
{
    return (int)(random_uniform(random) * count);
}

#endif

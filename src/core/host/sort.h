/*
 * The one sort: stable, linear in time, and open to a cancel, which qsort is not.
 */
#ifndef GEOPROF_SORT_H
#define GEOPROF_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct
{
    double key; /* never NaN */
    size_t index;
} Keyed;

/* Bits that order as the doubles do. */
static inline uint64_t ordered_bits(double key)
{
    uint64_t bits = 0;

    key += 0.0; /* -0 equals 0 */
    memcpy(&bits, &key, sizeof bits);
    return bits ^ ((uint64_t)((int64_t)bits >> 63) | (uint64_t)1 << 63);
}

static inline double from_ordered_bits(uint64_t bits)
{
    double key = 0;

    bits = bits >> 63 ? bits ^ (uint64_t)1 << 63 : ~bits;
    memcpy(&key, &bits, sizeof key);
    return key;
}

/* Ascending by key. */
void sort_keyed(Keyed *items, size_t count);

/* The value that would stand at `rank` if sorted. Reorders `values` around it. */
double select_rank(double *values, size_t count, size_t rank);

/* The middle value, or the mean of the middle two. Reorders `values`. */
double select_median(double *values, size_t count);

#endif

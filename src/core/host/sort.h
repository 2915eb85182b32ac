/*
 * The one sort: stable, linear in time, and open to a cancel, which qsort is not.
 */
#ifndef GEOPROF_SORT_H
#define GEOPROF_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct
{
    double key; /* never NaN */
    size_t index;
} Keyed;

/* Ascending by key. */
void sort_keyed(Keyed *items, size_t count);

/* The value that would stand at `rank` if sorted. Reorders `values` around it. */
double select_rank(double *values, size_t count, size_t rank);

/* The middle value, or the mean of the middle two. Reorders `values`. */
double select_median(double *values, size_t count);

#endif

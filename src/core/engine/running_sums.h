/*
 * Vector passes that build a sum of surfaces one term at a time, or take a term out of it.
 * All surfaces are wide and on one grid, unless said otherwise. NaN in a sum stays NaN.
 */
#ifndef GEOPROF_RUNNING_SUMS_H
#define GEOPROF_RUNNING_SUMS_H

#include "core/geometry/surface.h"

/*
 * A sum kept as each cell's largest term and the rest. Taking out the largest leaves the rest as it
 * is, and taking out any other leaves at least as much as was taken, so no digits ever cancel.
 */
typedef struct
{
    Surface largest, rest;
} SplitSum;

void sum_add(Surface *sum, const Surface *term);

/* Adds a term `copies` times, at least once. */
void split_sum_add(SplitSum *sum, const Surface *term, int copies);

/* Replaces `term`, which must have the very bits that were added, with the sum of all others. */
void split_sum_without(const SplitSum *sum, Surface *term);

/* Sets a narrow surface to sum / divisor. */
void sum_narrow(const Surface *sum, double divisor, Surface *narrow);

#endif

/*
 * Vector kernels for a density that is wanted at a few places on a plane, not over a grid.
 */
#ifndef GEOPROF_POINT_SUMS_H
#define GEOPROF_POINT_SUMS_H

#include "core/engine/engine.h"

enum
{
    BLOCK_SIDE = 8,
    BLOCK_PLACES = BLOCK_SIDE * BLOCK_SIDE
};

typedef struct
{
    int count;
    double x[BLOCK_PLACES], y[BLOCK_PLACES];
} PlaceBlock;

/* For each place, the sum over the sources of weight * (1 + (distance / width)^2)^-2. */
void student_sums(const FieldSource *sources, int count, double width, const PlaceBlock *places,
                  double *sums);

/* Adds to each place's sum the source's weight times the curve at distance / width. */
void add_curve_at_places(const Curve *curve, FieldSource source, double width,
                         const PlaceBlock *places, double *sums);

/* Replaces each value, which is not negative, with value^power * exp(log_gain). */
void raise_values(double *values, size_t count, double power, double log_gain);

#endif

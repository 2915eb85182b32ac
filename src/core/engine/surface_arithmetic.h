/*
 * Vector passes over the scores of a surface. Cells with no data are passed over.
 */
#ifndef GEOPROF_SURFACE_ARITHMETIC_H
#define GEOPROF_SURFACE_ARITHMETIC_H

#include "core/geometry/surface.h"

/* low > high if there is no data. */
Range surface_range(const Surface *surface);

/* A score equal to the divisor becomes exactly 1. */
void surface_divide(Surface *surface, double divisor);

/* exp(score + offset), for a wide surface. */
void surface_exponentiate(Surface *surface, double offset);

/* Adds exp(logarithm + offset) to each cell. Both surfaces are wide, and on one grid. */
void surface_add_exponential(Surface *surface, const Surface *logarithms, double offset);

/* Adds value^power * exp(offset) to each cell, and spoils `values`. They share a grid and a type.
 */
void surface_add_power(Surface *surface, Surface *values, double power, double offset);

/* Writes `marker` in the cells with no data. */
void surface_mark_gaps(Surface *surface, double marker);

#endif

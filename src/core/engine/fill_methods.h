/*
 * Private to the engine: its two ways to fill a surface.
 */
#ifndef GEOPROF_FILL_METHODS_H
#define GEOPROF_FILL_METHODS_H

#include "core/engine/engine.h"

/* Manhattan and Chebyshev distance. */
void fill_by_sweep(const Field *field, Surface *surface);

/* Euclidean distance, on a plane or over the earth. */
void fill_by_tiles(const Field *field, Surface *surface);

static inline double source_width(const Field *field, int source)
{
    return field->widths ? field->widths[source] : 1;
}

double field_weight(const Field *field);

/* A source is interpolated along a side if its half, times this and the roughness, is under 1. */
double field_strictness(const Field *field);

#endif

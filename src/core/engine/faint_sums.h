/*
 * Sums of a curve where they are too small even for a double, worked out in logarithms.
 */
#ifndef GEOPROF_FAINT_SUMS_H
#define GEOPROF_FAINT_SUMS_H

#include "core/engine/engine.h"

/* Below these, the engine may have lost terms that count. */
#define FAINT_NARROW_SUM 1e-28
#define FAINT_WIDE_SUM 1e-290

/* The logarithm of a field's sum at one place, however small the sum. */
double field_log_sum(const Field *field, const Frame *frame, Point place);

/* Turns a wide surface of the field's sums into their logarithms. */
void field_take_logarithms(const Field *field, Surface *sums);

#endif

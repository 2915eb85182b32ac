/*
 * A quicker way to sum normal curves that peak on their sources, for a caller that can spare their
 * far tails.
 */
#ifndef GEOPROF_NORMAL_SUMS_H
#define GEOPROF_NORMAL_SUMS_H

#include "core/engine/engine.h"

/*
 * A new wide surface with each source's weight * exp(-(d / width)^2 / 2); the field's curve must be
 * that one. Terms under `negligible` may be left out, and over the earth d may be 0.25% wrong.
 * May be called inside a task.
 */
Surface normal_sums(const Field *field, const Grid *grid, double negligible);

#endif

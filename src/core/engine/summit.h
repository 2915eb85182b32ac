/*
 * The highest sum of a field on a map, for callers that need no other cell.
 */
#ifndef GEOPROF_SUMMIT_H
#define GEOPROF_SUMMIT_H

#include "core/engine/engine.h"

/*
 * For a plain sum of Rossmo's curve, with no widths. `wide` if the sums need a wide surface.
 * May be called inside a task.
 */
double engine_summit(const Field *field, const Map *map, bool wide);

#endif

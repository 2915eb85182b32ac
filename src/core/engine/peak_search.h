/*
 * The highest sum of a field on a map, for callers that need no other cell.
 */
#ifndef GEOPROF_PEAK_SEARCH_H
#define GEOPROF_PEAK_SEARCH_H

#include "core/engine/engine.h"

/*
 * For a plain sum of Rossmo's curve, with no widths. `wide` if the sums need a wide surface.
 * May be called inside a task.
 */
double engine_peak_score(const Field *field, const Map *map, bool wide);

#endif

/*
 * Finished scores for any model that is a sum or a product of one curve round its sources.
 * Both may be called inside a task.
 */
#ifndef GEOPROF_FIELD_SCORES_H
#define GEOPROF_FIELD_SCORES_H

#include "core/models/scaling.h"

Surface field_surface(Field field, const Map *map, Combine combine, Scale scale);

/* The logarithms of the raw scores at places. */
void field_log_scores(Field field, const Frame *frame, Combine combine, const Point *places,
                      size_t count, double *log_scores);

#endif

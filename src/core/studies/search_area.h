/*
 * The ground that a model scores at least as high as some places, with no map to bound it.
 */
#ifndef GEOPROF_SEARCH_AREA_H
#define GEOPROF_SEARCH_AREA_H

#include "core/models/model.h"

/*
 * Square metres for each place, whose score fit_log_scores gave. NaN for a score of 0, which all
 * ground reaches. Not inside a task.
 */
double *search_areas(const Fit *fit, const Point *places, const double *log_scores, size_t count);

#endif

/*
 * The profile worked out the plain way, one cell and one event at a time, to check the engine.
 */
#ifndef GEOPROF_REFERENCE_H
#define GEOPROF_REFERENCE_H

#include "core/models/profile.h"

/* The logarithm of the raw score, which no exponent can overflow. -INFINITY for a score of 0. */
double reference_log_score(const Events *events, const ProfilePlan *plan, Point place);

/* The worst relative error of the relative or raw scores, in every `stride`th cell. */
double reference_error(const Events *events, const ProfilePlan *plan, Scale scale,
                       const Surface *surface, size_t stride);

#endif

/*
 * The size and shape of a series, as numbers for telling types of offender apart. Stored models
 * depend on what each one means, so that must never change. Each usual site counts once.
 */
#ifndef GEOPROF_SERIES_STATISTICS_H
#define GEOPROF_SERIES_STATISTICS_H

#include "core/geometry/events.h"
#include "core/models/discriminant.h"

/* docs/solved-cases.md defines them. */
extern const char *const statistic_names[FEATURES];

/* False for one site, which has no shape. */
bool series_statistics(const Events *events, double *statistics);

#endif

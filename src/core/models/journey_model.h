/*
 * A Bayes model joined with journeys. The anchor's density is, up to a constant,
 *
 *     decay^t * (base + c t decay)^e * (origins * own decay / decay)^w
 *
 * `base` is the Bayes model's density. `origins` and each site's own decay come from origins.h, and
 * w grows from 0 toward 1 with the number of offenders. `decay` is the mean over the sites of the
 * journeys' common distance decay. It stands in for calibration: t is 0 for a well calibrated base,
 * and w for the default one. As t grows, e falls from 1 toward a half, or toward 0 for one site.
 */
#ifndef GEOPROF_JOURNEY_MODEL_H
#define GEOPROF_JOURNEY_MODEL_H

#include "core/models/journeys.h"
#include "core/models/model.h"

/* True for the Bayes model of the anchor, with types or without. */
bool model_takes_journeys(Model model);

/* Borrows the journeys. One site is enough for it. */
Model journey_model(Model base, const Journeys *journeys);

/*
 * The natural logarithm of the density of offenders' homes, up to a constant. It is 0 for a model
 * with no journeys. May be called inside a task.
 */
double fit_log_home_density(const Fit *fit, Point place);

Model model_without_journeys(Model model);

/* Nanoseconds that journeys add to a fit and a map, where a kernel takes `a_kernel` at a cell. */
double journeys_cost(const Fit *fit, double cells, double a_kernel);

#endif

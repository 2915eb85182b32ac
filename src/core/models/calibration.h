/*
 * Learns a model from solved series: the numbers under which the known anchors and next sites were
 * likeliest. With few series it stays near the prior model. The result does not depend on the order
 * of the series or of their events.
 */
#ifndef GEOPROF_CALIBRATION_H
#define GEOPROF_CALIBRATION_H

#include "core/models/bayes_model.h"
#include "core/models/casebook.h"

/*
 * Leaves the casebook as it is. A NULL `prior` is the default model. What the casebook has no trial
 * for stays as in the prior.
 */
BayesModel calibrate(const Casebook *casebook, const BayesModel *prior);

#endif

/*
 * Probability surfaces for a series' anchor and for its next event. Each part of a model is a
 * density over the whole plane, so an area only crops the surface and never reshapes it.
 */
#ifndef GEOPROF_BAYES_H
#define GEOPROF_BAYES_H

#include "core/models/bayes_model.h"
#include "core/models/model.h"

/* Both borrow the settings. They need two sites, unless a calibrated model seeks the anchor. */
Model bayes_model(const BayesModel *settings);
Model forecast_model(const BayesModel *settings);

/* The box that a fit of either model maps by default. */
Box bayes_default_area(const Fit *fit);

/* Metres: the widest cell that shows the fit's peaks. */
double bayes_default_cell(const Fit *fit);

#endif

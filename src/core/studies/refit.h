/*
 * Fits a report's model to parts of its series, and guesses how long that takes. The guesses use
 * the input alone, so a study that is cut to fit a budget is the same on every machine.
 */
#ifndef GEOPROF_REFIT_H
#define GEOPROF_REFIT_H

#include "core/models/mixture.h"

/* NULL for a fit of any other model. */
const Mixture *fitted_mixture(const Fit *fit);

/* The model, made to judge sources against the background if it is a mixture. */
Model model_with_background(Model model, const Background *background);

/* NULL unless the model has one. It is pooled with the whole series, and fits no other. */
const Background *model_background(Model model);

/* The model for some of its series' events: a background is pooled with them afresh. */
Model model_for_part(Model model, const Events *part);

/* Nanoseconds to fit a series like this one again, and to fill the grid. */
double refit_cost(const Fit *fit, const Grid *grid);

/* The same for Rossmo's formula, and for the default Bayesian model. */
double profile_cost(const Events *events, Metric metric, const Grid *grid);
double bayes_cost(const Events *events, const Grid *grid);

/* The nanoseconds of a whole jackknife. */
double jackknife_cost(const Fit *fit, const Grid *grid);

#endif

/*
 * How much of a source's scatter a survey sees: the sum over its places of their effort times
 * exp(-d^2 / (2 sigma^2)), where d is the distance from the source.
 *
 * A small survey is summed exactly. A large one is gathered into square bins, at sizes that double,
 * and the sum takes the coarsest bins within half a sigma. A bin stands for a normal density with
 * its places' mean and variance. So a sum costs the same however many places there are.
 */
#ifndef GEOPROF_SURVEY_EFFORT_H
#define GEOPROF_SURVEY_EFFORT_H

#include "core/models/mixture_draws.h"

typedef struct SurveyEffort SurveyEffort;

/* `places` have their effort as their share, and no variance. Sigma will be within those bounds. */
SurveyEffort *survey_effort(const Component *places, int count, double least_sigma,
                            double most_sigma);

/* May be called inside a task. */
double effort_near(const SurveyEffort *effort, Point source, double sigma);

/* The bins that effort_near sums for this sigma, in a new array. */
Component *effort_bins(const SurveyEffort *effort, double sigma, int *count);

#endif

/*
 * Learns a model from solved series: the numbers under which the known anchors, and sites held out
 * of each series, were likeliest. With few series it stays near the default model.
 * The result does not depend on the order of the series or of their events.
 */
#ifndef GEOPROF_CALIBRATION_H
#define GEOPROF_CALIBRATION_H

#include "core/models/bayes_model.h"
#include "core/models/standardized_series.h"

/* A series, and the place that a model should have pointed to. */
typedef struct
{
    StandardizedSeries series;
    Point answer;
} SolvedCase;

typedef struct
{
    SolvedCase *items;
    size_t count, capacity;
} SolvedCases;

/* All zero is an empty casebook. */
typedef struct
{
    SolvedCases anchors, next_events;
    size_t sites;
} Casebook;

/* Passes over a series that is too thin to profile. Keeps nothing of `events`. */
void casebook_add(Casebook *casebook, const Events *events, Point anchor);

bool casebook_is_empty(const Casebook *casebook);

/* Needs a series, and leaves the casebook as it is. A NULL `prior` is the default model. */
BayesModel calibrate(const Casebook *casebook, const BayesModel *prior);

#endif

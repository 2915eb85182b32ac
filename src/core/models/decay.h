/*
 * Fits decay curves to journey distances by maximum likelihood.
 * A curve K is a density over the plane, so the distances have the density 2 pi r K(r) / Z.
 */
#ifndef GEOPROF_DECAY_H
#define GEOPROF_DECAY_H

#include "core/engine/curve.h"
#include "core/models/journey_lengths.h"

/* What a curve may hold, given or fitted. */
#define LEAST_LOGNORMAL_SHAPE 1e-3
#define MOST_LOGNORMAL_SHAPE 100.0

typedef struct
{
    Curve curve;
    double log_likelihood; /* of the distances */
    double aic;
} DecayFit;

/* Any kind but CURVE_STUDENT. */
DecayFit decay_fit(const JourneyLengths *journeys, CurveKind kind);

/* The fit with the least AIC. A table is not among them. */
DecayFit decay_fit_best(const JourneyLengths *journeys);

#endif

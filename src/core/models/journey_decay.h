/*
 * The density of a home around one offence, learnt from the lengths of journeys: a mixture of
 * bell-shaped kernels whose scales double, with shares found by maximum likelihood (EM).
 * Lengths are in median journeys.
 */
#ifndef GEOPROF_JOURNEY_DECAY_H
#define GEOPROF_JOURNEY_DECAY_H

#include "core/engine/curve.h"
#include "core/models/journeys.h"

enum
{
    DECAY_SCALES = 9,
    LENGTH_BINS = 112
};

typedef struct
{
    double shares[DECAY_SCALES];
    double offenders;                            /* that it was learnt from */
    double densities[LENGTH_BINS][DECAY_SCALES]; /* of each kernel */
} JourneyDecay;

JourneyDecay journey_decay_fit(const LocalJourneys *journeys);

/* Shares `weight` among the kernels by the chance that each made such a journey, into `counts`. */
void journey_decay_count(const JourneyDecay *decay, double length, double weight, double *counts);

/* About the standard deviation of a kernel on each axis. */
static inline double decay_scale(int index)
{
    return 0.05 * (1 << index);
}

/* The kernel of scale 1, with a volume of 1. It is nearly normal, but never 0. */
Curve decay_kernel(void);

/* The distance beyond which lies `share` of the homes. */
double journey_decay_reach(const JourneyDecay *decay, double share);

#endif

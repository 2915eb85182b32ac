/*
 * The last step of every model: from the engine's sums to scores on the asked scale, in the
 * narrowest pixel type that holds them.
 */
#ifndef GEOPROF_SCALING_H
#define GEOPROF_SCALING_H

#include "core/models/profile.h"

typedef struct
{
    Combine combine; /* anything but a sum means that the surface is wide and holds logarithms */
    Scale scale;
    double log_gain;    /* a raw score is the sum, or its exponential, times exp(log_gain) */
    bool tails_vanish;  /* scores too small to hold become 0; otherwise they are an error */
} Scaling;

/* Set cells with no data to NaN first. Fails if every cell scores 0. */
void surface_finish(Surface *surface, const Scaling *scaling);

/* exp(log_score), or the error that surface_finish would give. */
double score_finish(double log_score, const Scaling *scaling);

#endif

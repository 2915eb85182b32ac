/*
 * The first and last steps of every model: weights and curve are brought into the range of a float,
 * and the sums are then put on the asked scale, in the narrowest pixel type that holds them.
 */
#ifndef GEOPROF_SCALING_H
#define GEOPROF_SCALING_H

#include "core/engine/engine.h"

typedef enum
{
    COMBINE_SUM,
    COMBINE_PRODUCT,
    COMBINE_GEOMETRIC_MEAN
} Combine;

typedef enum
{
    SCALE_RELATIVE,
    SCALE_RAW
} Scale;

typedef struct
{
    Combine combine; /* anything but a sum means that the surface is wide and holds logarithms */
    Scale scale;
    double log_gain;   /* a raw score is the sum, or its exponential, times exp(log_gain) */
    bool tails_vanish; /* scores too small to hold keep only their order; else they are an error */
    bool wide;         /* the sums need a wide surface */
    bool logarithms;   /* the surface holds the logarithms of sums */
} Scaling;

/*
 * Gives the field a rescaled copy of its sources, to be freed by the caller, and rescales its
 * curve, so that sums at these distances fit the pixel type.
 */
Scaling scale_field(Field *field, Combine combine, Scale scale, Range distances, bool wide);

/* Whether some sums are so small that they must be redone, wide or else in logarithms. */
bool has_faint_sums(const Field *field, const Scaling *scaling, const Surface *sums);

/* Set cells with no data to NaN first. Fails if every cell scores 0. */
void surface_finish(Surface *surface, const Scaling *scaling);

/* The raw score for one sum, or the error that surface_finish would give. */
double score_finish(double sum, const Scaling *scaling);

#endif

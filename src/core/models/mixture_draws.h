/*
 * What the mixture's two samplers take and give. Both work on a plane whose unit is the standard
 * deviation of the prior on a source, which is normal about (0, 0). Each event is a normal step of
 * sigma from one of an unknown number of sources.
 */
#ifndef GEOPROF_MIXTURE_DRAWS_H
#define GEOPROF_MIXTURE_DRAWS_H

#include <stddef.h>
#include <stdint.h>

#include "core/geometry/point.h"

enum
{
    MAX_SOURCES = 1000
};

/* In units. The samplers cannot tell nearer places apart. */
#define LEAST_SIGMA 2e-7

typedef struct
{
    const Point *places; /* the sites, all within a unit of (0, 0) */
    const double *weights;
    int count;
    double sigma; /* NaN to infer it */
    double
        sigma_scale; /* an inferred sigma^2 is inverse gamma, of shape 1 and this scale squared */
    double first_sigma; /* where chains start. Sources merge more readily than they split */
    double least_sigma;
} MixtureData;

/* A round normal density for the place of one source. */
typedef struct
{
    Point mean;
    double variance; /* on each axis */
    double share;    /* of the events */
} Component;

typedef struct
{
    double sigma;
    int count;
    Component *components;
    uint16_t *labels; /* for each site, its component */
} Draw;

/* They do not depend on the thread count. */
typedef struct
{
    int count, sites;
    Draw *items; /* chain after chain */
} Draws;

/* Keeps the share, mean and variance of the two. */
static inline Component components_merged(Component a, Component b)
{
    double part = b.share / (a.share + b.share);

    return (Component){
        {a.mean.x + part * (b.mean.x - a.mean.x), a.mean.y + part * (b.mean.y - a.mean.y)},
        (1 - part) * a.variance + part * b.variance +
            part * (1 - part) * squared_gap(a.mean, b.mean) / 2,
        a.share + b.share};
}

/* The log prior of log sigma. */
static inline double sigma_log_prior(const MixtureData *data, double sigma)
{
    double ratio = data->sigma_scale / sigma;

    return -2 * log(sigma) - ratio * ratio;
}

/* Draws with room for their labels. */
Draws draws_new(int count, int sites);

/*
 * How many times as long the chains must run to agree on the number of sources, up to `affordable`.
 * 1 if they agree well enough.
 */
int stride_needed(const Draws *draws, int chains, double affordable);

_Noreturn void refuse_sources(int limit);

#endif

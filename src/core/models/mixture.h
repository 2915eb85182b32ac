/*
 * A series with an unknown number of sources: where they are, and which events belong to which.
 * Addresses that could have been anywhere go to the Dirichlet process sampler. Counts at traps or
 * on a lattice, and anything with a background, go to the count sampler.
 */
#ifndef GEOPROF_MIXTURE_H
#define GEOPROF_MIXTURE_H

#include "core/models/count_sampler.h"
#include "core/models/model.h"
#include "core/models/site_layout.h"

enum
{
    MAX_MIXTURE_SITES = 20000
};

typedef struct
{
    double sigma; /* in metres, or NaN to infer it, for which it needs two distinct places */
    int64_t seed;
    const Background *background; /* NULL, or pooled with the very events that are fitted */
} MixtureOptions;

typedef struct
{
    const Events *events;
    Frame frame; /* its middle is the usual sites' mean centre */
    double unit; /* metres: the standard deviation of the prior on a source */
    LayoutKind layout;
    Survey survey; /* no effort unless it is known where events could have been recorded */
    Draws draws;
    double sigma; /* the draws' mean, in units */
} Mixture;

/* False if the series is too thin. May be called inside a task. */
bool mixture_fit(const Events *events, const MixtureOptions *options, Mixture *mixture);

/* From the events' coordinates to the mixture's plane, and back. */
Point mixture_place(const Mixture *mixture, Point at);
Point mixture_point(const Mixture *mixture, Point place);

/* The density of the source of an event picked at random. It borrows the options. */
Model mixture_model(const MixtureOptions *options);

#endif

/*
 * A series with an unknown number of sources: where they are, and which events belong to which.
 * A site is one observation however many events it has, since exact repeats would prove that
 * sigma is 0; its events all count toward the weight of its source.
 */
#ifndef GEOPROF_MIXTURE_H
#define GEOPROF_MIXTURE_H

#include "core/geometry/events.h"
#include "core/geometry/surface.h"
#include "core/models/dirichlet.h"

enum
{
    MAX_MIXTURE_SITES = 20000
};

typedef struct
{
    const Events *events;
    Frame frame; /* its middle is the sites' mean centre */
    double unit; /* metres: the standard deviation of the prior on a source */
    MixtureData data;
    Draws draws;
    double sigma; /* the draws' mean, in units */
} Mixture;

/* `sigma` is in metres, or NaN to infer it, for which it needs two distinct sites. */
bool mixture_fit(const Events *events, double sigma, int64_t seed, Mixture *mixture);

/* The density of the source of an event picked at random. */
Surface mixture_surface(const Mixture *mixture, const GridOptions *options);

/* A place on the mixture's plane, in the events' coordinates. */
Point mixture_point(const Mixture *mixture, Point place);

#endif

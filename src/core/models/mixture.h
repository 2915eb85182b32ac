/*
 * A series with an unknown number of sources: where they are, and which events belong to which.
 * Sites are grouped, not events, since exact repeats would prove that sigma is 0. Every event then
 * counts toward the weight and the place of its source.
 */
#ifndef GEOPROF_MIXTURE_H
#define GEOPROF_MIXTURE_H

#include "core/models/dirichlet.h"
#include "core/models/model.h"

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

/* The events of one source. */
typedef struct
{
    Point sum;
    int events, sites;
} Brood;

/* `sigma` is in metres, or NaN to infer it, for which it needs two distinct sites. */
bool mixture_fit(const Events *events, double sigma, int64_t seed, Mixture *mixture);

typedef struct
{
    double sigma; /* as in mixture_fit */
    int64_t seed;
} MixtureOptions;

/* The density of the source of an event picked at random. It borrows the options. */
Model mixture_model(const MixtureOptions *options);

void brood_add(Brood *brood, const Mixture *mixture, int site);

/* Every event draws the source toward it, but only distinct sites make it surer. */
Belief brood_belief(Brood brood, double sigma);

/* A place on the mixture's plane, in the events' coordinates. */
Point mixture_point(const Mixture *mixture, Point place);

#endif

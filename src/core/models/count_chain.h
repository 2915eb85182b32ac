/*
 * One chain of the count sampler: its state, and how a proposed one is judged.
 */
#ifndef GEOPROF_COUNT_CHAIN_H
#define GEOPROF_COUNT_CHAIN_H

#include "core/geometry/random.h"
#include "core/models/count_sampler.h"

typedef struct
{
    Point at;
    double expected; /* events in the whole survey: its population times `seen` */
    double seen;     /* Z */
    double *kernel;  /* at each site */
} ChainSource;

typedef struct
{
    const MixtureData *data;
    const Survey *survey;
    int length;             /* of the arrays by site, which are padded with sites of no events */
    double *x, *y, *counts; /* by site */
    double events;
    Random random;
    double power; /* of the likelihood: under 1 only while the chain warms up */
    double sigma, reference;
    int count, capacity;
    ChainSource *sources; /* those past `count` only own a spare kernel */
    ChainSource *trial;   /* room for a whole other state */
    double *rest;         /* by site, the rate from the sources that a move leaves alone */
    double log_likelihood;
} CountChain;

/* The most sources that a chain holds. The posterior has next to nothing beyond. */
static inline int counted_source_room(const MixtureData *data)
{
    return (int)lesser(data->count + 12, MAX_COUNTED_SOURCES);
}

/* A chain with a source near every site, and a power of 1. */
CountChain count_chain(const MixtureData *data, const Survey *survey, Random random);

static inline void swap_sources(ChainSource *one, ChainSource *other)
{
    ChainSource held = *one;

    *one = *other;
    *other = held;
}

/* The proposed sources. */
static inline ChainSource *spare_sources(const CountChain *chain)
{
    return chain->sources + chain->count;
}

/* Sets all but `expected`, in a source that owns a kernel. */
void place_source(const CountChain *chain, ChainSource *source, Point at, double sigma);

/* Sums the rates of all but the last `leaving` sources. */
void set_sources_aside(CountChain *chain, int leaving);

/* Proposes the first `coming` spares in place of the `leaving` sources that were set aside. */
void propose_sources(CountChain *chain, int leaving, int coming, double log_proposal_ratio);

/* The same with a new sigma. The spares need only `at` and `expected`, and none is set aside. */
void propose_with_sigma(CountChain *chain, int leaving, int coming, double sigma,
                        double log_proposal_ratio);

/*
 * Fills a draw that has room for the chain's sources: each site's label is drawn by the sources'
 * rates there, and each component is a point, with the share of the events that it accounts for.
 */
void count_chain_record(CountChain *chain, Draw *draw);

#endif

/*
 * Where offenders live, and where those who offended near a series came from: the two parts that
 * Levine's empirical Bayes journey-to-crime method adds to a distance decay.
 *
 * A decay already expects homes near offences, so multiplying it by the density of homes would
 * count that twice. Each part is therefore a ratio, as in disease mapping: the homes observed at a
 * place over those that the decay expects there, given where the solved offences lie. A constant
 * added above and below keeps the ratio near 1 where there is little to go by, and above 0.
 */
#ifndef GEOPROF_ORIGINS_H
#define GEOPROF_ORIGINS_H

#include "core/engine/lattice.h"
#include "core/models/journey_decay.h"

enum
{
    BLENDED_SCALES = 3
};

/* Lengths are in median journeys, and densities in offenders to a square one. */
typedef struct
{
    double bandwidth;              /* of the first of `homes`; the others double it in turn */
    Lattice homes[BLENDED_SCALES]; /* of all offenders */
    Lattice expected;
    double added_to_homes, added_to_expected;

    /* The same for the neighbours: those who offended near the sites. */
    Lattice neighbours_homes, neighbours_expected;
    double neighbours_gain, added_to_neighbours;
} Origins;

/* `sites` are on the journeys' plane. With no journey near them, every factor is 1. */
Origins origins_fit(const LocalJourneys *journeys, const JourneyDecay *decay,
                    const FieldSource *sites, int site_count);

/* What the probability of an anchor at `place` is multiplied by. Above 0. */
double origins_factor(const Origins *origins, Point place);

/* In proportion to the density of offenders' homes. Above 0. */
double origins_home_density(const Origins *origins, Point place);

#endif

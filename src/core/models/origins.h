/*
 * What Levine's empirical Bayes journey-to-crime method adds to a distance decay: where offenders
 * live (home_ratio.h), and where the neighbours came from, who offended near this series' sites.
 * The neighbours' homes make a second ratio of observed to expected, and their journeys' lengths
 * give each site a decay of its own.
 */
#ifndef GEOPROF_ORIGINS_H
#define GEOPROF_ORIGINS_H

#include "core/models/home_ratio.h"

typedef struct
{
    HomeRatio all;
    Lattice homes, expected; /* of the neighbours */
    double expected_gain, added;
    double (*site_shares)[DECAY_SCALES]; /* replace the decay's at each site */
} Origins;

/* `sites` are on the journeys' plane. With no journey near them, every factor is 1. */
Origins origins_fit(const LocalJourneys *journeys, const JourneyDecay *decay,
                    const FieldSource *sites, int site_count);

/* The product of the two ratios. Above 0. */
double origins_factor(const Origins *origins, Point place);

#endif

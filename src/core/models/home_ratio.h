/*
 * Where offenders live. A distance decay already expects homes near offences, so multiplying it by
 * the density of homes would count that twice. The factor is therefore a ratio, as in disease
 * mapping: the homes observed at a place over those that the decay expects there, given where the
 * solved offences lie. Constants added above and below keep it near 1 where there is little to go
 * by, and above 0. They and the smoothing are chosen by leaving out one offender at a time.
 *
 * Lengths are in median journeys, and densities in offenders to a square one.
 */
#ifndef GEOPROF_HOME_RATIO_H
#define GEOPROF_HOME_RATIO_H

#include "core/engine/binned_density.h"
#include "core/models/journey_decay.h"

enum
{
    BLENDED_SCALES = 3
};

typedef struct
{
    double bandwidth; /* of the first of `homes`; the others double it in turn */
    Lattice homes[BLENDED_SCALES];
    const double *blend; /* their shares */
    Lattice expected;
    double added_to_homes, added_to_expected;
    double power; /* to which the ratio is raised */
    /* The ratio favours journeys of some lengths. Times these, the decay's kernels undo that. */
    double scale_gains[DECAY_SCALES];
} HomeRatio;

typedef struct
{
    double homes; /* in proportion to the density of offenders' homes */
    double ratio;
    double broad_ratio; /* without the finest smoothing, and not raised */
} HomesAt;

typedef struct
{
    FieldSource *items;
    int count;
    Box box;
    double weight;
} WeightedPoints;

/* With no journey near the series, it is 1 everywhere. */
HomeRatio home_ratio_fit(const LocalJourneys *journeys, const JourneyDecay *decay);

/* All three are above 0. */
HomesAt homes_at(const HomeRatio *ratio, Point place);

WeightedPoints weighted_points(int most);
void add_weighted_point(WeightedPoints *points, Point at, double weight);
Lattice density_of(const WeightedPoints *points, double bandwidth);

/* The homes that the decay expects from these offences, smoothed as the observed ones are. */
Lattice expected_homes(const WeightedPoints *offences, const JourneyDecay *decay, double bandwidth);

static inline double kernel_height(double bandwidth)
{
    return 1 / (2 * M_PI * bandwidth * bandwidth);
}

#endif

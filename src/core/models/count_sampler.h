/*
 * Draws of the sources of counts at fixed places, such as catches in traps or cases among controls.
 *
 * A source with a population N is expected to give N * effort * exp(-d^2 / (2 sigma^2)) events at a
 * place d away, and counts are Poisson: the model of Stevens and others (2021). Let Z be the sum of
 * effort times kernel over all the places. With N integrated out, the chance that an event from the
 * source is recorded at a place is that place's term over Z.
 *
 * That chance alone would let a source drift away from an edge trap for ever, with an ever larger
 * population. So with k sources and n events, N is exponential with the mean n / (k (Z + R / 10)),
 * where the reference R is Z at a thinly surveyed site with events. Inside the survey this changes
 * nothing, and a source whose Z is far below R / 10 is improbable.
 *
 * Only sources that the survey could see count, so the prior on a place is multiplied by
 * Z / (Z + R / 10). And surveys are laid where sources are expected, so it falls to a fifth as Z
 * falls past 0.7 R. The prior on k is 1 / (k (k + 1)).
 */
#ifndef GEOPROF_COUNT_SAMPLER_H
#define GEOPROF_COUNT_SAMPLER_H

#include "core/models/survey_effort.h"

enum
{
    MAX_COUNTED_SOURCES = 200
};

/* In units. A scatter this wide is level across the events. */
#define MOST_COUNTED_SIGMA 2.0

typedef struct
{
    const SurveyEffort *effort; /* NULL for a lattice without end, whose Z is the same everywhere */
    Point thin_site;            /* where the reference is taken */
} Survey;

/* R for this sigma; 0 for a lattice. */
double reference_effort(const Survey *survey, double sigma);

/* The data's weights are the counts. */
Draws count_draws(const MixtureData *data, const Survey *survey, int64_t seed);

#endif

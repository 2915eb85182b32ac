#include "core/models/journey_decay.h"

#include "core/engine/vector.h"
#include "core/host/host.h"

#define TAILS 12.0 /* degrees of freedom of Student's t */

/* A handful of lengths cannot rule out a scale, so they join this many made-up offenders. */
#define PRIOR_OFFENDERS 3.0

enum
{
    BINS_AN_OCTAVE = 8,
    SHORTEST_OCTAVE = -8,
    ROUNDS = 100
};

static const double prior_shares[DECAY_SCALES] = {0.04, 0.06, 0.12, 0.2, 0.26,
                                                  0.2,  0.08, 0.03, 0.01};

Curve decay_kernel(void)
{
    return (Curve){.kind = CURVE_STUDENT,
                   .scale = sqrt(TAILS),
                   .f = TAILS / 2 + 1,
                   .log_gain = -log(2 * M_PI)};
}

/* Lengths past the last bin are wrong geocodes, and are left out. */
static int bin_of(double length)
{
    double octaves = vector_log(clamped(length, 1e-9, 1e9), false) * M_LOG2E;

    return (int)greater((octaves - SHORTEST_OCTAVE) * BINS_AN_OCTAVE + 0.5, 0);
}

static void count_bin(const JourneyDecay *decay, int bin, double weight, double *counts)
{
    double total = 0;

    for (int i = 0; i < DECAY_SCALES; i++)
        total += decay->shares[i] * decay->densities[bin][i];
    for (int i = 0; i < DECAY_SCALES; i++)
        counts[i] += weight / total * decay->shares[i] * decay->densities[bin][i];
}

void journey_decay_count(const JourneyDecay *decay, double length, double weight, double *counts)
{
    int bin = bin_of(length);

    if (bin < LENGTH_BINS)
        count_bin(decay, bin, weight, counts);
}

static void improve(JourneyDecay *decay, const double *weights)
{
    double counts[DECAY_SCALES] = {0};

    for (int bin = 0; bin < LENGTH_BINS; bin++)
        if (weights[bin] > 0)
            count_bin(decay, bin, weights[bin], counts);
    for (int i = 0; i < DECAY_SCALES; i++)
        decay->shares[i] =
            (counts[i] + PRIOR_OFFENDERS * prior_shares[i]) / (decay->offenders + PRIOR_OFFENDERS);
}

JourneyDecay journey_decay_fit(const LocalJourneys *journeys)
{
    JourneyDecay decay = {0};
    Curve kernel = decay_kernel();
    double weights[LENGTH_BINS] = {0};

    for (int i = 0; i < journeys->length_count; i++)
    {
        int bin = bin_of(journeys->lengths[i]);

        if (bin < LENGTH_BINS)
            weights[bin] += journeys->length_weights[i];
        host_tick_at((size_t)i);
    }
    for (int bin = 0; bin < LENGTH_BINS; bin++)
    {
        double length = exp2(SHORTEST_OCTAVE + (double)bin / BINS_AN_OCTAVE);

        for (int i = 0; i < DECAY_SCALES; i++)
            decay.densities[bin][i] = exp(curve_log_at(&kernel, length / decay_scale(i))) /
                                      (decay_scale(i) * decay_scale(i));
        decay.offenders += weights[bin];
    }
    memcpy(decay.shares, prior_shares, sizeof prior_shares);
    for (int round = 0; round < ROUNDS; round++)
        improve(&decay, weights);
    return decay;
}

static double share_beyond(const JourneyDecay *decay, double distance)
{
    double share = 0;

    for (int i = 0; i < DECAY_SCALES; i++)
    {
        double scales = distance / decay_scale(i);

        share += decay->shares[i] * pow(1 + scales * scales / TAILS, -TAILS / 2);
    }
    return share;
}

double journey_decay_reach(const JourneyDecay *decay, double share)
{
    double distance = 1;

    while (share_beyond(decay, distance) > share)
        distance *= 1.02;
    return distance;
}

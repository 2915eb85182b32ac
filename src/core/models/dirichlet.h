/*
 * Draws from the Dirichlet process mixture of Verity and others (2014), for events that could have
 * been recorded anywhere. The concentration a has the prior 1 / (1 + a)^2.
 *
 * Sites are grouped, not events, since repeats at one address would prove that sigma is 0. A site's
 * weight then counts toward the share and the place of its source, but makes that place no surer.
 */
#ifndef GEOPROF_DIRICHLET_H
#define GEOPROF_DIRICHLET_H

#include "core/models/mixture_draws.h"

Draws dirichlet_draws(const MixtureData *data, int64_t seed);

#endif

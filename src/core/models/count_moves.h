/*
 * The moves of the count sampler.
 */
#ifndef GEOPROF_COUNT_MOVES_H
#define GEOPROF_COUNT_MOVES_H

#include "core/models/count_chain.h"

/* Moves each source and sigma, and makes `jumps` proposals to change the number of sources. */
void count_chain_sweep(CountChain *chain, int jumps);

#endif

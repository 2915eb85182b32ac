/*
 * A far site would widen the prior on every source, and so change how the others are grouped. It is
 * plainly from a source of its own, so it stays out of the sampler and joins the draws afterwards.
 */
#ifndef GEOPROF_MIXTURE_FAR_SITES_H
#define GEOPROF_MIXTURE_FAR_SITES_H

#include "core/models/mixture.h"

typedef struct
{
    Events near;           /* use its sites, not its items */
    Background background; /* the given one, if any, for those sites */
    int *sites;            /* of the series, the near ones first */
} SampledSites;

/* All but the far sites and strays that are over `reach` metres from the frame's middle. */
SampledSites sampled_sites(const Events *events, const Background *background, const Frame *frame,
                           double reach);

/* Turns draws of the near sites into draws of the whole series. */
void add_far_sources(Mixture *mixture, const SampledSites *sampled);

#endif

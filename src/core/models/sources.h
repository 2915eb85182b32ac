/*
 * Sums up a mixture's draws as one grouping of the sites, with how sure each site's place in it is.
 */
#ifndef GEOPROF_SOURCES_H
#define GEOPROF_SOURCES_H

#include "core/models/mixture.h"

typedef struct
{
    int source;         /* from 1; the source with the most events comes first */
    double probability; /* the share of draws that give the site to that source */
    Point at;           /* the source's expected place */
} Attribution;

/* One for each site. */
Attribution *mixture_sources(const Mixture *mixture);

#endif

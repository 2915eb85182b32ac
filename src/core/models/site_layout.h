/*
 * What several events at one site mean. At an address they are repeats: whatever drew the first
 * event there drew the others, so they say little more of the source. At a trap, or a point of the
 * lattice to which coordinates were snapped, they are separate events that had nowhere else to be.
 */
#ifndef GEOPROF_SITE_LAYOUT_H
#define GEOPROF_SITE_LAYOUT_H

#include "core/geometry/background.h"

typedef enum
{
    LAYOUT_ADDRESSES,
    LAYOUT_LATTICE, /* only with no background */
    LAYOUT_TRAPS
} LayoutKind;

typedef struct
{
    LayoutKind kind;
    double site_spacing;  /* the median distance between nearest sites; 0 for one site */
    double place_spacing; /* the same between a site and any place, or the lattice's longer step */
    double *counts;       /* for each site, the weight that the sampler is to give it */
} SiteLayout;

/* `background` may be NULL. */
SiteLayout site_layout(const Events *events, const Background *background);

#endif

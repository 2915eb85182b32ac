/*
 * Changes a surface in place by what else is known: masks, priors and scales. The result is narrow
 * only if the surface was and a float still holds every score. Shapes are unwrapped.
 */
#ifndef GEOPROF_MASKS_H
#define GEOPROF_MASKS_H

#include "core/readers/cells.h"

typedef enum
{
    RESCALE_RELATIVE,
    RESCALE_MINMAX,
    RESCALE_SHARE,
    RESCALE_HIT_SCORE
} Rescale;

/* Factors for the cells of a surface, gathered one place at a time. */
typedef struct
{
    Surface factors;
    int *marks; /* for each cell, the number of the last place that held it, or 0 */
    int places;
    double factor; /* of the current place */
    double total;  /* of all the factors */
} PlaceFactors;

/* Either shape may be NULL. Fails if no cell with data is left. */
void surface_mask(Surface *surface, const Shape *keep, const Shape *exclude);

/*
 * Multiplies by a wide surface of factors on the same grid, which it frees. A factor of NaN leaves
 * no data. Fails if no score above 0 is left.
 */
void surface_weight(Surface *surface, Surface *factors);

/* The same, but cells with a density of 0 keep their order, behind all the others. */
void surface_weight_by_density(Surface *surface, Surface *density);

PlaceFactors place_factors_new(const Grid *grid);

/* Where places overlap, their factors multiply. */
void place_factors_add(PlaceFactors *gathered, const Shape *place, double factor);

/* Shares of a population are all far below the factor of 1 that the gaps between them would get. */
void place_factors_refuse_shares(const PlaceFactors *gathered);
Surface place_factors_finish(PlaceFactors *gathered, double otherwise);

void surface_rescale(Surface *surface, Rescale scale);

#endif

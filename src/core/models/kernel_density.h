/*
 * A density made of Student kernels, (1 + (d / width)^2)^-(tails / 2 + 1): one on each site, and
 * last a wide one, for an offender who comes from, or moves on to, somewhere else.
 */
#ifndef GEOPROF_KERNEL_DENSITY_H
#define GEOPROF_KERNEL_DENSITY_H

#include "core/engine/point_sums.h"
#include "core/models/bayes_model.h"
#include "core/models/standardized_series.h"

typedef struct
{
    Point at;
    double width, mass;
} Kernel;

typedef struct
{
    Kernel *items; /* the caller frees them */
    int count;
    double tails;
    Curve curve; /* of width 1, and with a volume of 1 */
} Kernels;

Kernels kernels_of(const StandardizedSeries *series, const KernelModel *model, double usual_spread);

/* Per square spread. The first is quicker for one place, and the second for many. */
double kernels_density(const Kernels *kernels, Point place);
void kernels_densities(const Kernels *kernels, const PlaceBlock *places, double *densities);

/* At least the kernel's mass that lies beyond `radius` from the middle. */
double kernel_mass_beyond(Kernel kernel, double tails, double radius);

#endif

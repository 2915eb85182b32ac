/*
 * A density that seeks the heart of a series' main cluster: a broad kernel density of the sites,
 * raised to a power that grows with their number.
 *
 *     p(z) ~ (sum of share_i * (1 + (|x_i - z| / width)^2)^-2) ^ power
 *
 * A lone site adds little to the sum, and the power then removes it. Over one compact cluster p is
 * close to a normal density about the sites' mean, which narrows as the series grows.
 */
#ifndef GEOPROF_CLUSTER_DENSITY_H
#define GEOPROF_CLUSTER_DENSITY_H

#include "core/engine/point_sums.h"
#include "core/models/standardized_series.h"

typedef struct
{
    FieldSource *sources; /* on the series' plane; the caller frees them */
    int count;
    double width, power;
    double log_gain; /* that gives the density a volume of 1, to within 0.5% */
} ClusterDensity;

ClusterDensity cluster_of(const StandardizedSeries *series, const ClusterModel *model,
                          double usual_spread);

/* The same density, widened if need be until its peaks are `least_width` wide. */
ClusterDensity cluster_widened(ClusterDensity cluster, double least_width);

/* No peak is narrower than this. */
static inline double cluster_peak_width(const ClusterDensity *cluster)
{
    return cluster->width / sqrt(cluster->power);
}

/* Per square spread. */
void cluster_densities(const ClusterDensity *cluster, const PlaceBlock *places, double *densities);

#endif

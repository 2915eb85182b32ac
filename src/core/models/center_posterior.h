/*
 * The posterior of the centre from which a series scatters (O'Leary 2009), with the offender's
 * typical distance s integrated out:
 *
 *     p(z) ~ integral of  product of t(x_i - z; s)^(m w_i)  exp(-(least / s)^2) ds / s
 *
 * t is Student's density on the plane, w_i a site's share and m the events that the series is
 * worth. The integral is a sum over a ladder of scales, even in log s, so p is a mixture of rungs.
 */
#ifndef GEOPROF_CENTER_POSTERIOR_H
#define GEOPROF_CENTER_POSTERIOR_H

#include "core/engine/curve.h"
#include "core/models/bayes_model.h"
#include "core/models/standardized_series.h"

enum
{
    MAX_RUNGS = 256,
    QUICK_LATTICE = 12, /* points a side with which a rung's mass is found, to about 1% */
    FINE_LATTICE = 20
};

/* Its density at z is exp(log_gain + m * sum of w_i * log curve(|x_i - z|)). */
typedef struct
{
    Curve curve;
    double log_gain;
    double mass; /* all rungs' masses add up to 1 */
    Point mode;
} Rung;

/* A site, or in a long series the sites of one small patch, at their mean. */
typedef struct
{
    Point at;
    double share;
} Lump;

/* What the centre's likelihood needs of a series. */
typedef struct
{
    Lump *lumps;
    int count, sites;
} Cloud;

typedef struct
{
    double worth; /* m */
    int count;
    Rung rungs[MAX_RUNGS];
} Ladder;

/* A few thousand lumps at most, for any usual series. The caller frees them. */
Cloud cloud_of(const StandardizedSeries *series);

double center_worth(const Cloud *cloud, const CenterModel *model);

/* Allocates nothing. */
void ladder_build(Ladder *ladder, const Cloud *cloud, const CenterModel *model, int lattice);

/* Per square spread. */
double ladder_density(const Ladder *ladder, const Cloud *cloud, Point place);

#endif

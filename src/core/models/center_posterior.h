/*
 * The posterior of the centre from which a series scatters (O'Leary 2009), with the offender's
 * typical distance s integrated out:
 *
 *     p(z) ~ integral of  product of t(x_i - z; s)^(m w_i)  exp(-(least / s)^2) ds / s
 *
 * t is Student's density on the plane, w_i a site's share and m the events that the series is
 * worth. The integral is a sum over a ladder of scales, even in log s, so p is a mixture of rungs.
 * Only models of version 1 have this part.
 */
#ifndef GEOPROF_CENTER_POSTERIOR_H
#define GEOPROF_CENTER_POSTERIOR_H

#include "core/engine/curve.h"
#include "core/models/bayes_model.h"
#include "core/models/standardized_series.h"

enum
{
    MAX_RUNGS = 256
};

/* Its density at z is exp(log_gain + m * sum of w_i * log curve(|x_i - z|)). */
typedef struct
{
    Curve curve;
    double log_gain;
    double mass; /* all rungs' masses add up to 1 */
    Point mode;
} Rung;

typedef struct
{
    double worth; /* m */
    int count;
    Rung rungs[MAX_RUNGS];
} Ladder;

double center_worth(const StandardizedSeries *series, const CenterModel *model);

/* Allocates nothing. */
void ladder_build(Ladder *ladder, const StandardizedSeries *series, const CenterModel *model);

/* Per square spread. */
double ladder_density(const Ladder *ladder, const StandardizedSeries *series, Point place);

#endif

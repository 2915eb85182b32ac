/*
 * The profile: Rossmo's curve, or another decay curve, summed or multiplied over the events.
 * Planning settles the curve and the grid once, so that studies can score many series on them.
 */
#ifndef GEOPROF_PROFILE_H
#define GEOPROF_PROFILE_H

#include "core/models/map_planning.h"
#include "core/models/model.h"

#define DEFAULT_EXPONENT 1.2
#define MAX_EXPONENT 50

typedef struct
{
    double b; /* NaN to derive it */
    double f, g;
    Metric metric;
    bool metric_asked; /* or else it gives way where it cannot measure the series */
    Combine combine;
    const Curve *decay; /* replaces b, f and g if not NULL */
} ProfileOptions;

typedef struct
{
    Curve curve; /* `curve.peak` is the b in use */
    Metric metric;
    Combine combine;
    Map map;
    bool derived; /* b is the series' own */
} ProfilePlan;

ProfileOptions profile_defaults(void);

/* False if the series is too thin to derive what the options leave open. */
bool profile_plan(const Events *events, const ProfileOptions *options,
                  const GridOptions *grid_options, ProfilePlan *plan);

/* The events need not be the ones that the plan was made for. May be called inside a task. */
Surface profile_surface(const Events *events, const ProfilePlan *plan, Scale scale);

/* The sites as a field of the plan's curve. The caller frees its sources. */
Field profile_field(const Events *events, const ProfilePlan *plan);

/* The profile as a model, which borrows the options. */
Model profile_model(const ProfileOptions *options);

/* How many metres from an event a given curve still scores well. 0 for any other model. */
double profile_reach(Model model);
bool model_is_profile(Model model);

/* The plan behind a fit of that model, for studies with a shortcut. NULL for any other model. */
ProfilePlan *fit_profile_plan(const Fit *fit);
bool fit_has_rossmo_curve(const Fit *fit);

/* The plan, if the fit is a plain sum of Rossmo's curve. */
ProfilePlan *fit_rossmo_sum(const Fit *fit);

#endif

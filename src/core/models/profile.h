/*
 * The profile: Rossmo's curve, or another decay curve, summed or multiplied over the events.
 * Planning settles the curve and the grid once, so that studies can score many series on them.
 */
#ifndef GEOPROF_PROFILE_H
#define GEOPROF_PROFILE_H

#include "core/engine/engine.h"

#define DEFAULT_EXPONENT 1.2

typedef enum
{
    COMBINE_SUM,
    COMBINE_PRODUCT,
    COMBINE_GEOMETRIC_MEAN
} Combine;

typedef enum
{
    SCALE_RELATIVE,
    SCALE_RAW
} Scale;

typedef struct
{
    double b; /* NaN to derive it */
    double f, g;
    Metric metric;
    Combine combine;
    const Curve *decay; /* replaces b, f and g if not NULL */
} ProfileOptions;

typedef struct
{
    Curve curve; /* `curve.peak` is the b in use */
    Metric metric;
    Combine combine;
    Map map;
} ProfilePlan;

ProfileOptions profile_defaults(void);

/* Half the mean distance between nearest sites. NaN below two sites. Refuses strays. */
double default_buffer(const Events *events, Metric metric);

/* Rossmo's hunting area, with a margin of at least 1.25 `buffer`. Refuses strays. */
Box default_area(const Events *events, Metric metric, double buffer);

/* The curve that the options name, with no grid in mind. False if b cannot be derived. */
bool profile_curve(const Events *events, const ProfileOptions *options, Curve *curve);

/* The b to use on `grid`: a derived one is raised to two cells where the grid is at its finest. */
double buffer_on_grid(double derived_buffer, const Grid *grid, const GridOptions *grid_options);

/*
 * Plans the map for a buffer of `*buffer` metres. A derived buffer that is too small for the grid is
 * raised, with a notice; a given one gets a warning or an error.
 */
Map profile_map(const Events *events, Metric metric, const GridOptions *grid_options,
                double *buffer, bool derived);

/* False if the series is too thin to derive what the options leave open. */
bool profile_plan(const Events *events, const ProfileOptions *options,
                  const GridOptions *grid_options, ProfilePlan *plan);

/* The events need not be the ones that the plan was made for. May be called inside a task. */
Surface profile_surface(const Events *events, const ProfilePlan *plan, Scale scale);

/* The raw score at one place. Ignores `plan->map`. May be called inside a task. */
double profile_score_at(const Events *events, const ProfilePlan *plan, Point place);

#endif

/*
 * The profile: Rossmo's curve, or another decay curve, summed or multiplied over the events.
 * Planning settles the curve and the grid once, so that studies can score many series on them.
 */
#ifndef GEOPROF_PROFILE_H
#define GEOPROF_PROFILE_H

#include "core/models/scaling.h"

#define DEFAULT_EXPONENT 1.2
#define MAX_EXPONENT 50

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

/*
 * Plans the map for a buffer of `*buffer` metres. A derived buffer that is too small for the grid
 * is raised, with a notice; a given one gets a warning or an error. If the user's b is a cost,
 * `rate` is that of a metre, and these messages quote costs; otherwise it is 0.
 */
Map profile_map(const Events *events, Metric metric, const GridOptions *grid_options,
                double *buffer, bool derived, double rate);

/* The map of a model with no b. `area` is its default one, which refuses strays. */
Map density_map(const Events *events, const GridOptions *options, Box area);

/* The b to use in place of a derived one on a map that was planned with these options. */
double buffer_on_grid(double derived, const Grid *grid, const GridOptions *grid_options);

/* Whether the cells sample the buffer ring so poorly that planning warns of it. */
bool grid_is_coarse(double buffer, const Grid *grid, const GridOptions *grid_options);

/* False if the series is too thin to derive what the options leave open. */
bool profile_plan(const Events *events, const ProfileOptions *options,
                  const GridOptions *grid_options, ProfilePlan *plan);

/* A field's sums over a map, as finished scores. May be called inside a task. */
Surface field_surface(Field field, const Map *map, Combine combine, Scale scale);

/* The events need not be the ones that the plan was made for. May be called inside a task. */
Surface profile_surface(const Events *events, const ProfilePlan *plan, Scale scale);

/* Plans and scores in one step. False where profile_plan is. */
bool profile_of(const Events *events, const ProfileOptions *options,
                const GridOptions *grid_options, Scale scale, Surface *surface);

/* The raw score at one place. Ignores `plan->map`. May be called inside a task. */
double profile_score_at(const Events *events, const ProfilePlan *plan, Point place);

#endif

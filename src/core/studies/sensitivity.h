/*
 * How a profile's red, yellow and green zones move when b is wrong, and as the series grows
 * (Santosuosso and Papini 2018). Each added event costs one pass over the grid.
 */
#ifndef GEOPROF_SENSITIVITY_H
#define GEOPROF_SENSITIVITY_H

#include "core/models/profile.h"

enum
{
    SENSITIVITY_ZONES = 3, /* red, yellow, green; nested */
    MAX_FACTORS = 1000
};

typedef struct
{
    const double *factors; /* of b; positive */
    int factor_count;
    int from_event;      /* the shortest series to profile; 0 for the whole one only */
    const Point *anchor; /* may be NULL */
} SensitivityOptions;

typedef struct
{
    size_t cells;
    double area;
    Point barycenter;
    double error_distance; /* to the anchor, or to this zone of all events at factor 1 */
} SensitivityZone;

/* One profile: the first `events` events, with the plan's b times `factor`. */
typedef struct
{
    int events;
    double factor, b;
    double hit_score; /* of the anchor; NaN without one */
    SensitivityZone zones[SENSITIVITY_ZONES];
} Trial;

/* The whole series at 0.6, 0.8, 0.9, 1, 1.1, 1.2 and 1.4 times b, with no anchor. */
SensitivityOptions sensitivity_defaults(void);

/* Widens a default area for factors beyond the default ones, and warns of any too small to map. */
void sensitivity_fit_plan(const Events *events, const GridOptions *grid_options,
                          const SensitivityOptions *options, ProfilePlan *plan);

/* The plan must be for a sum of Rossmo's curve. Trials come by series length, then by factor. */
Trial *sensitivity_trials(const Events *events, const ProfilePlan *plan,
                          const SensitivityOptions *options, int *count);

#endif

/*
 * The buffer, area and cells that a series gets by default, and how they give way to the user's.
 */
#ifndef GEOPROF_MAP_PLANNING_H
#define GEOPROF_MAP_PLANNING_H

#include "core/geometry/events.h"
#include "core/geometry/grid.h"

/* Half the mean distance between nearest usual sites. NaN below two sites. Refuses strays. */
double default_buffer(const Events *events, Metric metric);

/* Rossmo's hunting area for the usual sites, with a margin of at least 1.25 `buffer`. Refuses
 * strays. */
Box default_area(const Events *events, Metric metric, double buffer);

/*
 * Square metres in the default area of the usual sites, for a `buffer` that may be NaN to derive
 * it. NaN if it cannot be derived.
 */
double series_own_area(const Events *events, double buffer);

/*
 * Plans the map for a buffer of `*buffer` metres. A derived buffer that is too small for the grid
 * is raised, with a notice; a given one gets a warning or an error. If the user's b is a cost,
 * `rate` is that of a metre, and these messages quote costs; otherwise it is 0.
 */
Map profile_map(const Events *events, Metric metric, const GridOptions *grid_options,
                double *buffer, bool derived, double rate);

/* The map of a model with no b. `area` is its default one, which refuses strays. */
Map density_map(const Events *events, const GridOptions *options, Box area);

/* The same, where the model says how many metres wide a default cell may be. */
Map density_map_for_cell(const Events *events, const GridOptions *options, Box area, double cell);

/* The b to use in place of a derived one on a map that was planned with these options. */
double buffer_on_grid(double derived, const Grid *grid, const GridOptions *grid_options);

/* Whether the cells sample the buffer ring so poorly that planning warns of it. */
bool grid_is_coarse(double buffer, const Grid *grid, const GridOptions *grid_options);

#endif

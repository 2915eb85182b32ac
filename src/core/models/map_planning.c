#include "core/models/map_planning.h"

#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/limits.h"

/* The margin that keeps the buffer ring, and so the peak, on the map. */
#define RING_MARGIN 1.25

#define IN_COSTS                                                                                   \
    "b and the cell's size here are in the unit of the streets' costs; cell_size is in metres. "
#define FINER_CELLS "Use a larger b, a smaller area or a smaller cell_size."

static double half_spacing(const Events *events, Metric metric)
{
    Events usual = events_usual(events);
    double buffer = mean_nearest_distance(&usual, metric, true) / 2;

    return buffer >= MIN_DISTANCE ? buffer : (double)NAN;
}

double default_buffer(const Events *events, Metric metric)
{
    events_refuse_strays(events, true);
    events_require_metric(events, metric, true);
    return half_spacing(events, metric);
}

Box default_area(const Events *events, Metric metric, double buffer)
{
    const Frame *frame = &events->frame;
    Box sites = events_range(events);
    int count = events_usual(events).site_count;
    double share = count > 1 ? 0.5 / (count - 1) : 0;
    Point margin = {(sites.right - sites.left) * share, (sites.top - sites.bottom) * share};

    events_refuse_strays(events, true);
    /* Sites along an axis would leave the area no width. */
    if (buffer == 0 && margin.x == 0)
        margin.x = margin.y * frame->y_metres / frame->x_metres;
    if (buffer == 0 && margin.y == 0)
        margin.y = margin.x * frame->x_metres / frame->y_metres;

    Box area = frame_widen(frame, metric, sites, RING_MARGIN * buffer, RING_MARGIN * buffer);

    area = box_with(area, (Point){sites.left - margin.x, sites.bottom - margin.y});
    area = box_with(area, (Point){sites.right + margin.x, sites.top + margin.y});
    return frame_widen(frame, metric, area, 0, 0);
}

double series_own_area(const Events *events, double buffer)
{
    Events usual = events_usual(events);
    Metric metric =
        events_allow_metric(&usual, METRIC_MANHATTAN) ? METRIC_MANHATTAN : METRIC_EUCLIDEAN;

    if (isnan(buffer))
        buffer = half_spacing(&usual, metric);
    return isnan(buffer) ? buffer : frame_area(&usual.frame, default_area(&usual, metric, buffer));
}

static bool sizes_cells(const GridOptions *options)
{
    return options->cell_size > 0 || options->cells > 0;
}

static Grid grid_around(const Events *events, Metric metric, const GridOptions *options,
                        double margin, double buffer)
{
    return grid_plan(&events->frame, options,
                     options->area ? box_empty() : default_area(events, metric, margin), buffer);
}

double buffer_on_grid(double derived, const Grid *grid, const GridOptions *grid_options)
{
    double least = 2 * grid_cell_size(grid);

    return sizes_cells(grid_options) || derived >= least * (1 - 1e-9) ? derived : least;
}

bool grid_is_coarse(double buffer, const Grid *grid, const GridOptions *grid_options)
{
    double cell = grid_cell_size(grid);

    /* Whoever sizes the cells has chosen their grain, until the whole ring fits inside one. */
    return sizes_cells(grid_options) ? buffer < cell / 2 : buffer < 2 * cell * (1 - 1e-9);
}

static void judge_buffer(double buffer, const Grid *grid, const GridOptions *options, double rate)
{
    double cell = grid_cell_size(grid);
    double unit = rate > 0 ? rate : 1;

    if (!sizes_cells(options) && buffer < cell / 20)
        host_fail(FAULT_ARGUMENT,
                  rate > 0 ? IN_COSTS "If b is right, give a smaller area or a cell_size."
                           : "b is in metres, whatever the SRID. If it is right, give a smaller "
                             "area or a cell_size.",
                  "b = %.6g is under a twentieth of the finest default cell, %.6g", buffer * unit,
                  cell * unit);
    if (grid_is_coarse(buffer, grid, options))
        host_remark(REMARK_WARNING,
                    rate > 0 ? IN_COSTS FINER_CELLS : "b is in metres. " FINER_CELLS,
                    "cells of %.6g are too coarse to sample the buffer ring at b = %.6g",
                    cell * unit, buffer * unit);
}

Map profile_map(const Events *events, Metric metric, const GridOptions *grid_options,
                double *buffer, bool derived, double rate)
{
    double unit = rate > 0 ? rate : 1;
    double asked = *buffer;
    Grid grid = grid_around(events, metric, grid_options, asked, asked);

    /* A larger b widens the default area, and so its cells again; that soon settles. */
    for (int round = 0; derived && round < 60; round++)
    {
        double raised = buffer_on_grid(*buffer, &grid, grid_options);

        if (raised == *buffer)
            break;
        *buffer = raised;
        grid = grid_around(events, metric, grid_options, raised, raised);
    }
    if (*buffer != asked)
        host_remark(REMARK_NOTICE, "Give a smaller area, or a cell_size, to keep it.",
                    "raised the derived b from %.6g to %.6g, two cells of a million-cell grid",
                    asked * unit, *buffer * unit);
    else
        judge_buffer(asked, &grid, grid_options, rate);
    return grid_map(&grid, grid_options);
}

Map density_map(const Events *events, const GridOptions *options, Box area)
{
    double spacing = sizes_cells(options) ? (double)NAN : half_spacing(events, METRIC_EUCLIDEAN);

    return density_map_for_cell(events, options, area, spacing / 2);
}

Map density_map_for_cell(const Events *events, const GridOptions *options, Box area, double cell)
{
    if (!options->area)
        events_refuse_strays(events, false);

    Grid grid = grid_plan(&events->frame, options, area, 2 * cell);

    /* The middle is put on a corner, so that a slightly wider area has the very same cells. */
    if (!options->area && !sizes_cells(options) && fabs(grid_cell_size(&grid) / cell - 1) < 1e-6)
    {
        Point middle = box_middle(area);

        grid.left += remainder(middle.x - grid.left, grid.cell_width);
        grid.top += remainder(middle.y - grid.top, grid.cell_height);
    }
    return grid_map(&grid, options);
}

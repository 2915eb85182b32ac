/*
 * A polygon gives each cell the exact share that it covers. Each edge adds its height to all cells
 * on its right, and a part of that to the cells it crosses; downward and upward edges cancel
 * outside the polygon. Only the changes along a row are stored, and then summed.
 *
 * A point gives a Gaussian kernel whose width follows the spacing of the points around it, so the
 * centres of wide rural wards and of small city blocks both make an even cover.
 */
#include "core/readers/counts.h"

#include <string.h>

#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"

/* A smaller share of a cell, or of a smaller polygon, is rounding along a shared line. */
#define SLIVER 1e-7

#define KERNEL_REACH 5.0 /* standard deviations */

enum
{
    NEIGHBOURS = 6, /* a kernel's standard deviation is half the distance to the last of these */
    MOST_PIECES = 1000
};

/* The cells that a box reaches into: columns from `left` and rows from `top`. */
typedef struct
{
    int left, top, columns, rows;
} CellWindow;

static Point in_cells(const Grid *grid, Point point)
{
    return (Point){(point.x - grid->left) / grid->cell_width,
                   (grid->top - point.y) / grid->cell_height};
}

static CellWindow window_over(const Grid *grid, Box box)
{
    Point first = in_cells(grid, (Point){box.left, box.top});
    Point last = in_cells(grid, (Point){box.right, box.bottom});
    int left = (int)clamped(floor(first.x), 0, grid->columns);
    int top = (int)clamped(floor(first.y), 0, grid->rows);
    int columns = (int)clamped(floor(last.x) + 1, left, grid->columns) - left;

    return (CellWindow){left, top, columns,
                        columns ? (int)clamped(floor(last.y) + 1, top, grid->rows) - top : 0};
}

/* The grid, or its copy a number of turns round the earth. */
static Grid turned(const Grid *grid, int turns)
{
    Grid copy = *grid;

    copy.left += turns * grid->frame.turn;
    return copy;
}

bool counts_reach(const Counts *counts, Box box)
{
    int most = counts->grid.frame.turn > 0;

    for (int turns = -most; turns <= most; turns++)
    {
        Grid grid = turned(&counts->grid, turns);

        if (window_over(&grid, box).rows > 0)
            return true;
    }
    return false;
}

void counts_add_polygons(Counts *counts, const Shape *shape, double density)
{
    for (const Part *part = shape->parts; part < shape->parts + shape->part_count; part++)
    {
        if (part->kind == PART_SHELL)
        {
            GROW(counts->polygons, counts->polygon_capacity, counts->polygon_count + 1);
            counts->polygons[counts->polygon_count++] =
                (CountedPolygon){counts->rings.part_count, 0, density};
        }
        counts->polygons[counts->polygon_count - 1].count++;
        memcpy(shape_add(&counts->rings, part->kind, part->count), shape->points + part->first,
               part->count * sizeof(Point));
    }
}

static void add_point(Counts *counts, Point at, double count)
{
    if (counts->point_count == MAX_EVENTS)
        host_fail(FAULT_LIMIT, "Leave out the places that are far from the surface.",
                  "places make more than the limit of 10 million points");
    GROW(counts->points, counts->point_capacity, counts->point_count + 1);
    counts->points[counts->point_count++] = (Event){.at = at, .weight = count, .ordinal = 1};
    host_tick_at(counts->point_count);
}

/* Adds a point in each stretch of about a cell, unless `rate` is NaN. Returns the lines' length. */
static double walk_lines(Counts *counts, const Shape *shape, double rate)
{
    double total = 0;

    for (const Part *part = shape->parts; part < shape->parts + shape->part_count; part++)
        for (size_t i = part->first + 1; i < part->first + part->count; i++)
        {
            Point from = shape->points[i - 1];
            Point to = shape->points[i];
            double length = frame_distance(&counts->grid.frame, METRIC_EUCLIDEAN, from, to);
            int pieces = (int)lesser(ceil(length / grid_cell_size(&counts->grid)), MOST_PIECES);

            total += length;
            for (int piece = 0; !isnan(rate) && piece < pieces; piece++)
            {
                double along = (piece + 0.5) / pieces;

                add_point(
                    counts,
                    (Point){from.x + (to.x - from.x) * along, from.y + (to.y - from.y) * along},
                    rate * length / pieces);
            }
            host_tick_at(i);
        }
    return total;
}

void counts_add_points(Counts *counts, const Shape *shape, double count)
{
    double length = walk_lines(counts, shape, NAN);

    if (length > 0)
        walk_lines(counts, shape, count / length);
    else
        for (size_t i = 0; i < shape->point_count; i++)
            add_point(counts, shape->points[i], count / (double)shape->point_count);
}

/* A piece of an edge within one row, from `from` to `to` across, with a signed height. */
static void add_piece(double *changes, int columns, double from, double to, double height)
{
    double left = lesser(from, to);
    double right = greater(from, to);

    if (left < 0)
        changes[0] += right <= 0 ? height : height * -left / (right - left);
    if (right <= 0 && left < 0)
        return;
    for (int column = (int)clamped(left, 0, columns); column < columns && column <= right; column++)
    {
        double enters = greater(left, column);
        double leaves = lesser(right, column + 1);
        double part = right > left ? height * (leaves - enters) / (right - left) : height;
        double before = (enters + leaves) / 2 - column;

        changes[column] += part * (1 - before);
        changes[column + 1] += part * before;
    }
}

/* The ends are in cells from the window's corner. Each row has one change more than columns. */
static void add_edge(double *changes, CellWindow window, Point from, Point to, double sense)
{
    Point upper = from.y < to.y ? from : to;
    Point lower = from.y < to.y ? to : from;

    for (int row = (int)clamped(upper.y, 0, window.rows);
         upper.y < lower.y && row < window.rows && row < lower.y; row++)
    {
        double top = greater(upper.y, row);
        double bottom = lesser(lower.y, row + 1);
        double slope = (lower.x - upper.x) / (lower.y - upper.y);

        add_piece(changes + (size_t)row * (size_t)(window.columns + 1), window.columns,
                  upper.x + (top - upper.y) * slope, upper.x + (bottom - upper.y) * slope,
                  (from.y < to.y ? sense : -sense) * (bottom - top));
    }
}

static void spread_polygon(const Shape *rings, CountedPolygon polygon, const Grid *grid,
                           double *densities)
{
    const Part *shell = &rings->parts[polygon.first];
    CellWindow window =
        window_over(grid, points_extent(rings->points + shell->first, shell->count));

    if (window.rows == 0)
        return;

    Grid corner = *grid;
    double *changes = NEW_ZEROED(double, (size_t)(window.columns + 1) * (size_t)window.rows);
    double cells = fabs(ring_area(rings->points + shell->first, shell->count)) / grid->cell_width /
                   grid->cell_height;

    corner.left += window.left * grid->cell_width;
    corner.top -= window.top * grid->cell_height;
    for (const Part *ring = shell; ring < shell + polygon.count; ring++)
    {
        const Point *points = rings->points + ring->first;
        double sense = (ring_area(points, ring->count) > 0) == (ring == shell) ? 1 : -1;

        for (size_t i = 1; i < ring->count; i++)
        {
            add_edge(changes, window, in_cells(&corner, points[i - 1]),
                     in_cells(&corner, points[i]), sense);
            host_tick();
        }
    }
    for (int row = 0; row < window.rows; row++)
    {
        const double *change = changes + (size_t)row * (size_t)(window.columns + 1);
        double *line = densities + (size_t)(window.top + row) * (size_t)grid->columns + window.left;
        double share = 0;

        for (int column = 0; column < window.columns; column++)
        {
            share += change[column];
            line[column] += share > SLIVER * lesser(cells, 1) ? share * polygon.density : 0;
        }
        host_tick();
    }
    host_free(changes);
}

static void spread_polygons(const Counts *counts, Surface *density)
{
    Keyed *order = NEW(Keyed, counts->polygon_count);
    int most = counts->grid.frame.turn > 0;

    /* Any order will do that depends only on the polygons, so that sums round alike. */
    for (size_t i = 0; i < counts->polygon_count; i++)
    {
        CountedPolygon polygon = counts->polygons[i];
        const Point *start = counts->rings.points + counts->rings.parts[polygon.first].first;

        order[i] = (Keyed){.key = start[0].x + M_PI * start[0].y + M_E * start[1].x +
                                  M_SQRT2 * start[1].y + log(polygon.density),
                           .index = i};
        host_tick_at(i);
    }
    sort_keyed(order, counts->polygon_count);
    for (int turns = -most; turns <= most; turns++)
    {
        Grid grid = turned(&counts->grid, turns);

        for (size_t i = 0; i < counts->polygon_count; i++)
        {
            spread_polygon(&counts->rings, counts->polygons[order[i].index], &grid, density->wide);
            host_tick_at(i);
        }
    }
    host_free(order);
}

/* `across` has room for a row of the grid. */
static void spread_kernel(const Grid *grid, const Site *site, double metres, double *across,
                          double *densities)
{
    Point scale = frame_scale_at(&grid->frame, site->at.y);
    Point width = {greater(metres / scale.x, grid->cell_width),
                   greater(metres / scale.y, grid->cell_height)};
    Box square = {0, site->at.y - width.y / 2, width.x, site->at.y + width.y / 2};
    double peak = site->weight / (2 * M_PI * frame_area(&grid->frame, square));
    CellWindow window = window_over(
        grid, (Box){site->at.x - KERNEL_REACH * width.x, site->at.y - KERNEL_REACH * width.y,
                    site->at.x + KERNEL_REACH * width.x, site->at.y + KERNEL_REACH * width.y});

    for (int column = 0; window.rows > 0 && column < window.columns; column++)
    {
        double z = (grid_center(grid, window.left + column, 0).x - site->at.x) / width.x;

        across[column] = exp(-z * z / 2);
    }
    for (int row = window.top; row < window.top + window.rows; row++)
    {
        double z = (grid_center(grid, 0, row).y - site->at.y) / width.y;
        double height = peak * exp(-z * z / 2);
        double *line = densities + (size_t)row * (size_t)grid->columns + window.left;

        for (int column = 0; column < window.columns; column++)
            line[column] += height * across[column];
        host_tick();
    }
}

static void spread_points(const Counts *counts, Surface *density)
{
    const Grid *grid = &counts->grid;
    Events points = events_in_frame(&grid->frame, counts->points, (int)counts->point_count);
    NeighbourIndex *index = neighbour_index_of_sites(&points, METRIC_EUCLIDEAN);
    double *across = NEW(double, grid->columns);
    double alone = grid_cell_size(grid) * greater(grid->columns, grid->rows) / 10;

    for (int i = 0; i < points.site_count; i++)
    {
        Neighbour near[NEIGHBOURS];
        const Site *site = &points.sites[i];
        int found = neighbours_nearest(index, site->at, i, NEIGHBOURS, near);

        if (site->weight > 0)
            spread_kernel(grid, site, found ? near[found - 1].distance / 2 : alone, across,
                          density->wide);
        host_tick();
    }
    neighbour_index_free(index);
    host_free(across);
    host_free(points.sites);
}

Surface counts_density(const Counts *counts)
{
    Surface density = surface_new(&counts->grid, true);

    for (size_t cell = 0; cell < grid_cells(&counts->grid); cell++)
    {
        density.wide[cell] = 0;
        host_tick_at(cell);
    }
    spread_polygons(counts, &density);
    if (counts->point_count > 0)
        spread_points(counts, &density);
    return density;
}

#include "core/geometry/grid.h"

#include "core/host/host.h"
#include "core/host/limits.h"

#define USUAL_CELLS 40000.0
#define MOST_DEFAULT_CELLS 1e6

/* Narrower cells than this share of their coordinates cannot be told apart in a double. */
#define LEAST_CELL_SHARE 1e-13

Box grid_extent(const Grid *grid)
{
    return (Box){grid->left, grid->top - grid->rows * grid->cell_height,
                 grid->left + grid->columns * grid->cell_width, grid->top};
}

Box grid_cell_box(const Grid *grid, int column, int row)
{
    return (Box){grid->left + column * grid->cell_width, grid->top - (row + 1) * grid->cell_height,
                 grid->left + (column + 1) * grid->cell_width, grid->top - row * grid->cell_height};
}

double grid_cell_area(const Grid *grid, int row)
{
    /* On a plane every row must give the same bits, wherever it lies. */
    if (grid->frame.ground == GROUND_PLANE)
        return frame_area(&grid->frame, (Box){0, 0, grid->cell_width, grid->cell_height});

    Box cell = grid_cell_box(grid, 0, row);

    return frame_area(&grid->frame, (Box){0, cell.bottom, grid->cell_width, cell.top});
}

void grid_require_size(double columns, double rows)
{
    if (!(columns <= MAX_SIDE && rows <= MAX_SIDE && columns * rows <= MAX_CELLS))
        host_fail(FAULT_LIMIT,
                  "Use a larger cell_size, which is in metres, fewer cells or a smaller area.",
                  "a grid of %.6g by %.6g cells is past the limit of 64 million cells and 65535 a "
                  "side",
                  columns, rows);
}

/* The fewest whole cells that cover a length, forgiving the rounding of its ends. */
static double cells_along(double length, double cell)
{
    return greater(ceil(length / cell - 1e-7), 1);
}

/* The cell size that gives about `count` cells, and never more than `most`. */
static double cell_for_count(Point metres, double count, double most)
{
    double longer = greater(metres.x, metres.y);
    double cell =
        greater(sqrt(metres.x / count) * sqrt(metres.y), longer / lesser(count, MAX_SIDE));

    while (cells_along(metres.x, cell) * cells_along(metres.y, cell) > most)
        cell *= 1.0001;
    return cell;
}

static double planned_cell(Point metres, const GridOptions *options, double buffer)
{
    if (options->cell_size > 0)
        return options->cell_size;
    if (options->cells > 0)
        return cell_for_count(metres, options->cells, MAX_CELLS);

    double usual = cell_for_count(metres, USUAL_CELLS, MAX_CELLS);

    if (!(buffer / 2 < usual))
        return usual;
    return greater(buffer / 2, cell_for_count(metres, MOST_DEFAULT_CELLS, MOST_DEFAULT_CELLS));
}

Grid grid_plan(const Frame *frame, const GridOptions *options, Box default_area, double buffer)
{
    Box box = options->area ? shape_extent(options->area) : default_area;

    if (!options->area && options->within)
        box = (Box){
            greater(box.left, options->within->left), greater(box.bottom, options->within->bottom),
            lesser(box.right, options->within->right), lesser(box.top, options->within->top)};

    Point metres = {(box.right - box.left) * frame->x_metres,
                    (box.top - box.bottom) * frame->y_metres};

    if (!(lesser(metres.x, metres.y) >= MIN_DISTANCE))
        host_fail(FAULT_ARGUMENT, "Give an area with some width and height, or a larger b.",
                  "the area to map has no extent");

    double cell = planned_cell(metres, options, buffer);
    double columns = cells_along(metres.x, cell);
    double rows = cells_along(metres.y, cell);

    grid_require_size(columns, rows);

    Grid grid = {*frame,       box.left, box.top, cell / frame->x_metres, cell / frame->y_metres,
                 (int)columns, (int)rows};

    if (grid.cell_width < LEAST_CELL_SHARE * fabs(box.left) ||
        grid.cell_height < LEAST_CELL_SHARE * fabs(box.top))
        host_fail(FAULT_RANGE, "Use a larger b, cell_size or area; lengths are in metres.",
                  "cells of %.3g are too small to place at coordinates (%.10g, %.10g)", cell,
                  box.left, box.top);
    return grid;
}

/* Whether the area is an upright rectangle that holds the centre of every cell. */
static bool boxes_in(const Shape *area, const Grid *grid)
{
    const Point *corners = area->points;

    if (area->part_count != 1 || area->point_count != 5 || corners[0].x == corners[2].x ||
        corners[0].y == corners[2].y || corners[1].x == corners[3].x)
        return false;
    for (int i = 0; i < 4; i++)
        if (corners[i].x != corners[i + 1].x && corners[i].y != corners[i + 1].y)
            return false;

    Box box = shape_extent(area);
    Point first = grid_center(grid, 0, 0);
    Point last = grid_center(grid, grid->columns - 1, grid->rows - 1);

    return box.left < first.x && last.x < box.right && box.bottom < last.y && first.y < box.top;
}

Map grid_map(const Grid *grid, const GridOptions *options)
{
    if (!options->area || boxes_in(options->area, grid))
        return (Map){*grid, NULL};

    uint8_t *inside = grid_cover(grid, options->area);
    size_t count = 0;

    for (size_t cell = 0; cell < grid_cells(grid); cell++)
    {
        count += inside[cell];
        host_tick_at(cell);
    }
    if (count == 0)
        host_fail(FAULT_ARGUMENT, "Use a smaller cell_size or more cells.",
                  "area holds the centre of no cell");
    if (count < grid_cells(grid))
        return (Map){*grid, inside};
    host_free(inside);
    return (Map){*grid, NULL};
}

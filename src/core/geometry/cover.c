/*
 * Which cells lie in a polygon, by the winding number along each row of cell centres.
 */
#include "core/geometry/grid.h"

#include "core/host/host.h"

/* How many of the `count` cell centres come before a position that is counted in cells. */
static int centers_before(double position, int count)
{
    return (int)clamped(ceil(position - 0.5), 0, count);
}

/* Notes a change of winding at the first cell to the right of each crossing. */
static void add_ring(const Grid *grid, const Point *points, size_t count, double shift, int sense,
                     int32_t *changes)
{
    for (size_t i = 1; i < count; i++)
    {
        bool downward = points[i].y < points[i - 1].y;
        /* Always from the top, so that an edge shared by two rings crosses at the same bits. */
        Point upper = points[downward ? i - 1 : i];
        Point lower = points[downward ? i : i - 1];
        int first = centers_before((grid->top - upper.y) / grid->cell_height, grid->rows);
        int end = centers_before((grid->top - lower.y) / grid->cell_height, grid->rows);

        for (int row = first; row < end; row++)
        {
            double along = (upper.y - grid_center(grid, 0, row).y) / (upper.y - lower.y);
            double x = upper.x + along * (lower.x - upper.x) + shift;
            int column = centers_before((x - grid->left) / grid->cell_width, grid->columns);

            if (column < grid->columns)
                changes[(size_t)row * (size_t)grid->columns + (size_t)column] +=
                    downward ? sense : -sense;
        }
        host_tick();
    }
}

uint8_t *grid_cover(const Grid *grid, const Shape *shape)
{
    size_t columns = (size_t)grid->columns;
    uint8_t *inside = NEW(uint8_t, grid_cells(grid));
    int32_t *changes = NEW_ZEROED(int32_t, grid_cells(grid));
    Box extent = grid_extent(grid);
    int turns = grid->frame.turn > 0; /* a ring as wide as the world also covers its far side */

    for (const Part *part = shape->parts; part < shape->parts + shape->part_count; part++)
    {
        if (part->kind != PART_SHELL && part->kind != PART_HOLE)
            continue;

        const Point *points = shape->points + part->first;
        Box ring = points_extent(points, part->count);
        /* Shells count up and holes down, however they were drawn, so overlapping parts unite. */
        int sense = (ring_area(points, part->count) >= 0) == (part->kind == PART_SHELL) ? 1 : -1;

        for (int turn = -turns; turn <= turns; turn++)
        {
            double shift = turn * grid->frame.turn;

            if (ring.left + shift < extent.right && ring.right + shift > extent.left)
                add_ring(grid, points, part->count, shift, sense, changes);
        }
    }
    for (size_t start = 0; start < grid_cells(grid); start += columns)
    {
        int32_t winding = 0;

        for (size_t cell = start; cell < start + columns; cell++)
        {
            winding += changes[cell];
            inside[cell] = winding != 0;
        }
        host_tick();
    }
    host_free(changes);
    return inside;
}

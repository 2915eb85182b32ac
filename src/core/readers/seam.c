#include "core/readers/seam.h"

#include "core/host/host.h"

static void set_edges(double *edges, const Grid *grid, int first, int end, double shift)
{
    for (int column = first; column <= end; column++)
        edges[column - first] = grid->left + column * grid->cell_width + shift;
}

/* A position in cells, moved onto a grid line that it misses only by rounding. */
static double snapped(double position, double slack)
{
    return fabs(position - rint(position)) <= slack ? rint(position) : position;
}

static void cut_columns(Columns *columns, const Grid *grid)
{
    double turn = grid->frame.turn;
    double seam = grid->left < -turn / 2 ? -turn / 2 : turn / 2;
    double slack = 1e-6 + 1e-15 * turn / grid->cell_width;
    double round_trip = snapped(turn / grid->cell_width, slack);
    /* What lies more than a turn from the left edge is on the map already. */
    double end = lesser(grid->columns, round_trip);
    double cut = lesser(snapped((seam - grid->left) / grid->cell_width, slack), end);
    bool has_far = end - cut > slack;

    columns->cut = true;
    columns->far_first = (int)cut;
    columns->far_end = has_far ? (int)ceil(end) : columns->far_first;
    columns->near_end = (int)ceil(cut);

    int far_count = columns->far_end - columns->far_first;

    columns->near_offset = far_count + (has_far && end < round_trip);
    set_edges(columns->edges, grid, columns->far_first, columns->far_end, -turn / 2 - seam);
    columns->edges[0] = -turn / 2;
    set_edges(columns->edges + columns->near_offset, grid, 0, columns->near_end, turn / 2 - seam);
    columns->edges[columns->near_offset + columns->near_end] = turn / 2;
}

Columns grid_columns(const Grid *grid, bool wrapped)
{
    Columns columns = {.edges = NEW(double, grid->columns + 3)};
    Box extent = grid_extent(grid);
    double turn = grid->frame.turn;

    /* A projected grid that is far wider than the world is no map of it, and stays as it is. */
    if (wrapped && grid->frame.wraps && (extent.left < -turn / 2 || extent.right > turn / 2) &&
        grid->cell_width < turn && (grid->columns - 2) * grid->cell_width <= turn &&
        extent.left > -1.5 * turn)
        cut_columns(&columns, grid);
    else
        set_edges(columns.edges, grid, 0, grid->columns, 0);
    return columns;
}

static void add_clipped(Runs *moved, Run run, int first, int end, int offset)
{
    first = run.first > first ? run.first : first;
    end = run.end < end ? run.end : end;
    if (first < end)
        runs_add(moved, (Run){run.row, first + offset, end + offset});
}

Runs runs_across_seam(const Columns *columns, const Runs *runs)
{
    Runs moved = {0};

    for (size_t first = 0, end = 0; first < runs->count; first = end)
    {
        for (; end < runs->count && runs->items[end].row == runs->items[first].row; end++)
            add_clipped(&moved, runs->items[end], columns->far_first, columns->far_end,
                        -columns->far_first);
        for (size_t i = first; i < end; i++)
            add_clipped(&moved, runs->items[i], 0, columns->near_end, columns->near_offset);
        host_tick();
    }
    return moved;
}

#include "core/engine/tiling.h"

#include "core/host/host.h"

enum
{
    TOP_TILES_A_SIDE = 8 /* enough tasks to share out; more would look at every source too often */
};

static AxisPlace column_place(const Frame *frame, double x)
{
    if (frame->ground == GROUND_PLANE)
        return (AxisPlace){(x - frame->middle.x) * frame->x_metres, 0};

    double longitude = frame_longitude(frame, x);

    return (AxisPlace){cos(longitude), sin(longitude)};
}

static AxisPlace row_place(const Frame *frame, double y)
{
    if (frame->ground == GROUND_PLANE)
        return (AxisPlace){(y - frame->middle.y) * frame->y_metres, 0};

    Position position = frame_position(frame, (Point){frame->middle.x, y});

    return (AxisPlace){position.x, position.z};
}

/* `cells` counts from the grid's left or top edge. */
static AxisPlace place_at(const Grid *grid, bool rows, double cells)
{
    return rows ? row_place(&grid->frame, grid->top - cells * grid->cell_height)
                : column_place(&grid->frame, grid->left + cells * grid->cell_width);
}

static double half_side_at(const Grid *grid, double middle, double half)
{
    double longest = 0;

    if (grid->frame.ground == GROUND_PLANE)
        return half * grid_cell_size(grid);
    /* Parallels bend too much for interpolation across a tile this wide. */
    if (half * grid->cell_width > grid->frame.turn / 64)
        return INFINITY;
    for (int edge = -1; edge <= 1; edge++)
    {
        Point scale =
            frame_scale_at(&grid->frame, grid->top - (middle + edge * half) * grid->cell_height);

        longest =
            greater(longest, greater(scale.x * grid->cell_width, scale.y * grid->cell_height));
    }
    return 1.02 * half * longest;
}

static void build_axis(TilingAxis *axis, const Grid *grid, bool rows, int top_level)
{
    int cells = rows ? grid->rows : grid->columns;
    int whole = LEAF_CELLS << LEAST_TOP_LEVEL;
    int padded = (cells + whole - 1) / whole * whole;

    axis->u = NEW(double, padded);
    axis->v = NEW(double, padded);
    for (int cell = 0; cell < padded; cell++)
    {
        AxisPlace place = place_at(grid, rows, (cell < cells ? cell : cells - 1) + 0.5);

        axis->u[cell] = place.u;
        axis->v[cell] = place.v;
    }
    for (int level = 0; level <= top_level; level++)
    {
        int side = LEAF_CELLS << level;

        axis->tile_counts[level] = (cells + side - 1) / side;
        axis->tiles[level] = NEW(TileAxis, axis->tile_counts[level]);
        for (int index = 0; index < axis->tile_counts[level]; index++)
        {
            TileAxis *tile = &axis->tiles[level][index];
            double middle = (index + 0.5) * side;

            for (int node = 0; node < NODES; node++)
            {
                AxisPlace place = place_at(grid, rows, middle + node_places[node] * side / 2);

                tile->u[node] = place.u;
                tile->v[node] = place.v;
            }
            tile->middle = place_at(grid, rows, middle);
            tile->half_side = rows ? half_side_at(grid, middle, side / 2.0) : 0;
        }
    }
}

void tiling_build(Tiling *tiling, const Field *field, const Grid *grid)
{
    int longer = grid->columns > grid->rows ? grid->columns : grid->rows;

    tiling->top_level = LEAST_TOP_LEVEL;
    while ((LEAF_CELLS << tiling->top_level) * TOP_TILES_A_SIDE < longer)
        tiling->top_level++;
    build_axis(&tiling->columns, grid, false, tiling->top_level);
    build_axis(&tiling->rows, grid, true, tiling->top_level);
    tiling->sources = NEW(TilePlace, field->count);
    for (int i = 0; i < field->count; i++)
    {
        tiling->sources[i] = (TilePlace){column_place(&grid->frame, field->sources[i].at.x),
                                         row_place(&grid->frame, field->sources[i].at.y)};
        host_tick_at((size_t)i);
    }
    weigh_halves(tiling->to_half);
    for (int row = 0; row < LEAF_CELLS / 2; row++)
        weigh_folded((2 * row + 1.0) / LEAF_CELLS - 1, tiling->to_folded_rows[row]);
    for (int node = 0; node < NODES; node++)
        for (int cell = 0; cell < LEAF_CELLS; cell++)
            tiling->to_cells[node][cell] = node_weight(node, (2 * cell + 1.0) / LEAF_CELLS - 1);
}

void tiling_free(Tiling *tiling)
{
    TilingAxis *axes[] = {&tiling->columns, &tiling->rows};

    host_free(tiling->sources);
    for (int i = 0; i < 2; i++)
    {
        host_free(axes[i]->u);
        host_free(axes[i]->v);
        for (int level = 0; level <= tiling->top_level; level++)
            host_free(axes[i]->tiles[level]);
    }
}

/*
 * Branch and bound. No cell of a block can score more than it would with every source as near the
 * curve's peak as the block's radius allows, so most blocks are ruled out whole.
 */
#include "core/engine/peak_search.h"

#include "core/engine/surface_arithmetic.h"
#include "core/engine/vector.h"
#include "core/host/host.h"

/* Up to this share of the earth's radius, two terms turn a chord into an arc within 1e-9. */
#define LONGEST_CHORD 0.1

enum
{
    MOST_SOURCES = 64, /* the bound slackens with more, and filling the grid is quicker */
    QUARTERS = 4
};

typedef struct
{
    int column, row, columns, rows;
    double bound; /* for one cell, its sum */
} Block;

typedef struct
{
    const Field *field;
    const Map *map;
    double x[MOST_SOURCES], y[MOST_SOURCES], z[MOST_SOURCES];
    /* On a plane a cell's place is its column's plus its row's; over the earth, the row's turned.
     */
    Position *columns, *rows;
    double bend;     /* one over the earth's radius squared, or 0 */
    Point most_step; /* between neighbouring cells, on the ground */
    double best;
} PeakSearch;

KERNEL Position cell_position(const PeakSearch *search, int column, int row)
{
    Position across = search->columns[column];
    Position down = search->rows[row];

    if (search->bend == 0)
        return (Position){across.x + down.x, across.y + down.y, 0};
    return (Position){down.x * across.x, down.x * across.y, down.z};
}

/* For each source, the distance nearest the curve's peak that any cell of the block may have. */
KERNEL void best_distances(const PeakSearch *search, const Block *block, double *restrict distances)
{
    int across = block->columns / 2;
    int down = block->rows / 2;
    Position at = cell_position(search, block->column + across, block->row + down);
    Point reach = {across * search->most_step.x, down * search->most_step.y};
    double radius = sqrt(reach.x * reach.x + reach.y * reach.y);
    double peak = search->field->curve.peak;

    for (int i = 0; i < search->field->count; i++)
    {
        Position gap = {search->x[i] - at.x, search->y[i] - at.y, search->z[i] - at.z};
        double square = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
        double bent = square * search->bend;
        double distance = sqrt(square) * (1 + bent * (1.0 / 24 + bent * (3.0 / 640)));

        distances[i] = clamped(peak, distance - radius, distance + radius);
    }
}

KERNEL void bound_kernel(const PeakSearch *search, Block *blocks, int count)
{
    const Field *field = search->field;
    size_t sources = (size_t)field->count;
    _Alignas(64) double values[QUARTERS * MOST_SOURCES];

    for (size_t block = 0; block < (size_t)count; block++)
        best_distances(search, &blocks[block], values + block * sources);
    curve_apply(&field->curve, false, values, (size_t)count * sources);
    for (size_t block = 0; block < (size_t)count; block++)
    {
        double bound = 0;

        for (size_t i = 0; i < sources; i++)
            bound += field->sources[i].weight * values[block * sources + i];
        blocks[block].bound = bound;
    }
}

VECTOR_FUNCTION(bound_blocks, bound_kernel, (const PeakSearch *search, Block *blocks, int count),
                (search, blocks, count))

static int split(const Block *block, Block *quarters)
{
    int left = block->columns / 2;
    int upper = block->rows / 2;
    int count = 0;

    for (int i = 0; i < QUARTERS; i++)
    {
        quarters[count] =
            (Block){block->column + (i & 1 ? left : 0), block->row + (i & 2 ? upper : 0),
                    i & 1 ? block->columns - left : left, i & 2 ? block->rows - upper : upper, 0};
        count += quarters[count].columns > 0 && quarters[count].rows > 0;
    }
    return count;
}

/* Takes the most promising quarter first, so that `best` rises early. */
static void explore(PeakSearch *search, const Block *block)
{
    const Map *map = search->map;
    Block quarters[QUARTERS];
    int count = split(block, quarters);

    bound_blocks(search, quarters, count);
    host_tick();
    while (count > 0)
    {
        int highest = 0;

        for (int i = 1; i < count; i++)
            highest = quarters[i].bound > quarters[highest].bound ? i : highest;

        Block next = quarters[highest];

        quarters[highest] = quarters[--count];
        if (next.bound <= search->best)
            return;
        if (next.columns > 1 || next.rows > 1)
            explore(search, &next);
        else if (!map->inside ||
                 map->inside[(size_t)next.row * (size_t)map->grid.columns + (size_t)next.column])
            search->best = next.bound;
    }
}

static void place_cells(PeakSearch *search, const Grid *grid)
{
    const Frame *frame = &grid->frame;
    /* Covers skewed axes, and the sphere's small differences from the ellipsoid. */
    double slack = frame->ground == GROUND_PLANE ? sqrt(1 + fabs(frame->skew)) : 1.01;

    for (int column = 0; column < grid->columns; column++)
    {
        double x = grid_center(grid, column, 0).x;
        double longitude = frame->ground == GROUND_PLANE ? 0 : frame_longitude(frame, x);

        search->columns[column] = frame->ground == GROUND_PLANE
                                      ? frame_position(frame, (Point){x, frame->middle.y})
                                      : (Position){cos(longitude), sin(longitude), 0};
    }
    for (int row = 0; row < grid->rows; row++)
        search->rows[row] =
            frame_position(frame, (Point){frame->middle.x, grid_center(grid, 0, row).y});
    for (int edge = 0; edge < 2; edge++)
    {
        Point scale = frame_scale_at(frame, grid_center(grid, 0, edge * (grid->rows - 1)).y);

        search->most_step.x = greater(search->most_step.x, slack * scale.x * grid->cell_width);
        search->most_step.y = greater(search->most_step.y, slack * scale.y * grid->cell_height);
    }
}

static double search_peak(const Field *field, const Map *map)
{
    const Grid *grid = &map->grid;
    const Frame *frame = &grid->frame;
    PeakSearch search = {.field = field,
                         .map = map,
                         .columns = NEW(Position, grid->columns),
                         .rows = NEW(Position, grid->rows),
                         .bend = frame->ground == GROUND_PLANE ? 0 : pow(frame->radius, -2)};

    for (int i = 0; i < field->count; i++)
    {
        Position at = frame_position(frame, field->sources[i].at);

        search.x[i] = at.x;
        search.y[i] = at.y;
        search.z[i] = at.z;
    }
    place_cells(&search, grid);
    explore(&search, &(Block){0, 0, grid->columns, grid->rows, 0});
    host_free(search.rows);
    host_free(search.columns);
    return search.best;
}

static bool suits_search(const Field *field, const Grid *grid)
{
    const Frame *frame = &grid->frame;

    /* The other metrics fill a grid in about the time that the search takes. */
    if (field->metric != METRIC_EUCLIDEAN || field->count > MOST_SOURCES)
        return false;
    /* Near a pole, lengths at the frame's middle say little of lengths elsewhere. */
    return frame->ground == GROUND_PLANE ||
           (engine_distances(field, grid).high < LONGEST_CHORD * frame->radius &&
            fabs(frame->latitude) < M_PI_2 - 3 * LONGEST_CHORD);
}

double engine_peak_score(const Field *field, const Map *map, bool wide)
{
    if (suits_search(field, &map->grid))
        return search_peak(field, map);

    Surface surface = surface_new(&map->grid, wide);

    engine_fill(field, &surface);
    surface_keep(&surface, map->inside);

    double highest = surface_range(&surface).high;

    surface_free(&surface);
    return highest;
}

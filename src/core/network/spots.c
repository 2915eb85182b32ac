#include "core/network/spots.h"

#include "core/host/host.h"
#include "core/host/parallel.h"

/* Metres from any street beyond which a place is suspect. */
#define LONG_GAP 1000.0

enum
{
    SNAP_BLOCK = 1024,
    TILE_SIDE = 8,
    TILE_CELLS = TILE_SIDE * TILE_SIDE
};

typedef struct
{
    const Network *network;
    const Site *sites; /* or else: */
    const Map *map;
    int first_row, rows;
    size_t *row_starts; /* counting from that row */
    size_t count;
    Spot *spots;
} Snapping;

static Point flat_place(const Network *network, Point place)
{
    return frame_flatten(&network->frame, frame_unwrap(&network->frame, place));
}

static void snap_sites(void *context, int block)
{
    const Snapping *job = context;
    size_t first = (size_t)block * SNAP_BLOCK;
    Spot spot = {0};

    for (size_t i = first; i < first + SNAP_BLOCK && i < job->count; i++)
        job->spots[i] = spot =
            nearest_spot(&job->network->tree, &job->network->cut,
                         flat_place(job->network, job->sites[i].at), spot.segment);
}

Spot *spots_of_sites(const Network *network, const Events *events)
{
    Snapping job = {.network = network, .sites = events->sites};

    job.count = (size_t)events->site_count;
    job.spots = NEW(Spot, job.count);
    parallel_for((int)(job.count / SNAP_BLOCK + 1), 1000 * (double)job.count, snap_sites, &job);
    return job.spots;
}

void require_near_streets(const Network *network, const Events *events, const Spot *spots,
                          Box judged, const char *name)
{
    Box extent = network->tree.boxes[network->tree.top][0];
    double diagonal = hypot(extent.right - extent.left, extent.top - extent.bottom);
    const Site *farthest = events->sites;
    double gap = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        Point at = events->sites[i].at;

        if (spots[i].gap > gap && at.x >= judged.left && at.x <= judged.right &&
            at.y >= judged.bottom && at.y <= judged.top)
        {
            farthest = &events->sites[i];
            gap = spots[i].gap;
        }
        host_tick_at((size_t)i);
    }

    Point at = frame_wrap(&events->frame, farthest->at);
    ElementName element = element_name(events->particulars, farthest->ordinal, name);

    if (gap > clamped(LONG_GAP, diagonal / 4, diagonal))
        host_fail(
            FAULT_DATA,
            "Check its coordinates, and that streets covers it with lines that join the rest.",
            "%s, at (%.10g, %.10g), is far outside the network: %.6g%s from the nearest street",
            element.text, at.x, at.y, gap, network->frame.srid ? " m" : "");
    if (gap > LONG_GAP && network->frame.srid)
        host_remark(REMARK_WARNING,
                    "That part of each journey is taken as a straight line. Check that streets "
                    "covers it with lines that join the rest.",
                    "%s is %.0f m from the nearest street", element.text, gap);
}

/* A cell's place in its tile when the tile is walked quarter by quarter (Morton order). */
static int place_in_tile(int column, int row)
{
    static const int spread[TILE_SIDE] = {0, 1, 4, 5, 16, 17, 20, 21};

    return spread[column] + 2 * spread[row];
}

/* `next` has where each row's next spot goes. Returns a segment near the tile. */
static int snap_tile(const Snapping *job, int left, int top, int rows, Spot **next, int guess)
{
    const Grid *grid = &job->map->grid;
    Spot *results[TILE_CELLS] = {0};
    Point places[TILE_CELLS];
    Spot spots[TILE_CELLS];
    int count = 0;

    for (int row = top; row < top + rows; row++)
        for (int column = left; column < left + TILE_SIDE && column < grid->columns; column++)
        {
            int at = place_in_tile(column - left, row - top);

            if (job->map->inside &&
                !job->map->inside[(size_t)row * (size_t)grid->columns + (size_t)column])
                continue;
            results[at] = next[row - top]++;
            places[at] = flat_place(job->network, grid_center(grid, column, row));
        }
    for (int at = 0; at < TILE_CELLS; at++)
        if (results[at])
        {
            results[count] = results[at];
            places[count++] = places[at];
        }
    if (count == 0)
        return guess;
    nearest_spots(&job->network->tree, &job->network->cut, places, count, guess, spots);
    for (int i = 0; i < count; i++)
        *results[i] = spots[i];
    return spots[count - 1].segment;
}

static void snap_row_of_tiles(void *context, int index)
{
    const Snapping *job = context;
    int first = index * TILE_SIDE;
    int rows = job->rows - first < TILE_SIDE ? job->rows - first : TILE_SIDE;
    Spot *next[TILE_SIDE] = {0};
    int guess = 0;

    for (int row = 0; row < rows; row++)
        next[row] = job->spots + job->row_starts[first + row];
    for (int left = 0; left < job->map->grid.columns; left += TILE_SIDE)
    {
        guess = snap_tile(job, left, job->first_row + first, rows, next, guess);
        host_tick();
    }
}

Spot *spots_of_cells(const Network *network, const Map *map, int first_row, int rows, size_t *count)
{
    Snapping job = {.network = network,
                    .map = map,
                    .first_row = first_row,
                    .rows = rows,
                    .row_starts = NEW(size_t, rows)};
    size_t cell = (size_t)first_row * (size_t)map->grid.columns;

    for (int row = 0; row < rows; row++)
    {
        job.row_starts[row] = job.count;
        for (int column = 0; column < map->grid.columns; column++, cell++)
            job.count += !map->inside || map->inside[cell];
        host_tick();
    }
    job.spots = NEW(Spot, job.count);
    parallel_for((rows + TILE_SIDE - 1) / TILE_SIDE, 100 * (double)job.count, snap_row_of_tiles,
                 &job);
    host_free(job.row_starts);
    *count = job.count;
    return job.spots;
}

#include "core/readers/peaks.h"

#include "core/host/host.h"

typedef struct
{
    const Surface *surface;
    uint8_t *seen;
    uint32_t *waiting; /* cells of the current level patch whose neighbours are still to see */
    size_t count, capacity;
    size_t steps;
} PlateauWalk;

static void add_waiting(PlateauWalk *walk, size_t cell)
{
    if (walk->count == walk->capacity)
        GROW(walk->waiting, walk->capacity, walk->count + 64);
    walk->waiting[walk->count++] = (uint32_t)cell;
    walk->seen[cell] = 1;
}

/* Whether a neighbour is higher. Neighbours that tie join the walk. */
static bool look_around(PlateauWalk *walk, size_t cell)
{
    const Grid *grid = &walk->surface->grid;
    double score = surface_at(walk->surface, cell);
    int column = cell_column(grid, cell);
    int row = cell_row(grid, cell);
    bool beaten = false;

    for (int y = row - (row > 0); y <= row + (row + 1 < grid->rows); y++)
        for (int x = column - (column > 0); x <= column + (column + 1 < grid->columns); x++)
        {
            size_t other = cell_index(grid, x, y);
            double other_score = surface_at(walk->surface, other);

            beaten |= other_score > score;
            if (other_score == score && !walk->seen[other])
                add_waiting(walk, other);
        }
    host_tick_at(walk->steps++);
    return beaten;
}

static bool tops_a_peak(PlateauWalk *walk, size_t cell)
{
    bool beaten = false;

    for (add_waiting(walk, cell); walk->count > 0;)
        beaten |= look_around(walk, walk->waiting[--walk->count]);
    return !beaten;
}

Keyed *local_peaks(const Surface *surface, size_t *count)
{
    const Grid *grid = &surface->grid;
    PlateauWalk walk = {.surface = surface, .seen = NEW_ZEROED(uint8_t, grid_cells(grid))};
    Keyed *peaks = NULL;
    size_t capacity = 0;

    *count = 0;
    for (int row = 0; row < grid->rows; row++)
    {
        for (int column = 0; column < grid->columns; column++)
        {
            size_t cell = cell_index(grid, column, row);
            double score = surface_at(surface, cell);

            /* Most cells lie on a slope, which a look along the row shows. */
            if (isnan(score) || walk.seen[cell] ||
                (column > 0 && surface_at(surface, cell - 1) > score) ||
                (column + 1 < grid->columns && surface_at(surface, cell + 1) > score) ||
                !tops_a_peak(&walk, cell))
                continue;
            GROW(peaks, capacity, *count + 1);
            peaks[(*count)++] = (Keyed){-score, cell};
        }
        host_tick();
    }
    host_free(walk.waiting);
    host_free(walk.seen);
    sort_keyed(peaks, *count);
    return peaks;
}

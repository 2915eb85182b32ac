#include "core/readers/cells.h"

#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"

CellWeights cell_weights(const Grid *grid)
{
    if (grid->frame.ground == GROUND_PLANE)
        return (CellWeights){NULL, grid_cell_area(grid, 0)};

    double *rows = NEW(double, grid->rows);
    double largest = 1e-280; /* a Mercator grid may lie so far north that it has no area */

    for (int row = 0; row < grid->rows; row++)
    {
        rows[row] = grid_cell_area(grid, row);
        largest = greater(largest, rows[row]);
    }

    double unit_area = largest / floor(0x1p52 / (double)grid_cells(grid));

    for (int row = 0; row < grid->rows; row++)
        rows[row] = greater(rint(rows[row] / unit_area), 1);
    return (CellWeights){rows, unit_area};
}

Stretch stretch_from(const Surface *surface, size_t first)
{
    size_t left = grid_cells(&surface->grid) - first;

    host_tick();
    return (Stretch){surface, first, left < STRETCH_CELLS ? left : STRETCH_CELLS};
}

void runs_add(Runs *runs, Run run)
{
    Run *last = runs->count > 0 ? &runs->items[runs->count - 1] : NULL;

    if (last && last->row == run.row && last->end == run.first)
    {
        last->end = run.end;
        return;
    }
    if (runs->count == runs->capacity)
        GROW(runs->items, runs->capacity, runs->count + 256);
    runs->items[runs->count++] = run;
}

/* Adds consecutive cells, which may span several rows. */
static void add_cells(Runs *runs, const Grid *grid, size_t first, size_t count)
{
    Run run = {cell_row(grid, first), cell_column(grid, first), 0};

    for (int left = (int)count; left > 0; run = (Run){run.row + 1, 0, 0})
    {
        run.end = left < grid->columns - run.first ? run.first + left : grid->columns;
        left -= run.end - run.first;
        runs_add(runs, run);
    }
}

Runs band_runs(const Surface *surface, Band band)
{
    Runs runs = {0};
    uint8_t marks[STRETCH_CELLS];

    for (size_t first = 0; first < grid_cells(&surface->grid); first += STRETCH_CELLS)
    {
        Stretch stretch = stretch_from(surface, first);
        const uint8_t *end = marks + stretch.count;
        const uint8_t *start = NULL;

        scan_mark(stretch, (Range){band.threshold, band.ceiling}, marks);
        for (const uint8_t *at = marks; (start = memchr(at, 1, (size_t)(end - at)));)
        {
            at = memchr(start, 0, (size_t)(end - start));
            at = at ? at : end;
            add_cells(&runs, &surface->grid, first + (size_t)(start - marks), (size_t)(at - start));
        }
    }
    return runs;
}

size_t runs_cells(const Runs *runs)
{
    size_t cells = 0;

    for (size_t i = 0; i < runs->count; i++)
    {
        cells += (size_t)(runs->items[i].end - runs->items[i].first);
        host_tick_at(i);
    }
    return cells;
}

Keyed *runs_sorted(const Surface *surface, const Runs *runs)
{
    Keyed *cells = NEW(Keyed, runs_cells(runs));
    size_t count = 0;

    for (size_t i = 0; i < runs->count; i++)
    {
        Stretch stretch = run_stretch(surface, runs->items[i]);

        for (size_t cell = stretch.first; cell < stretch.first + stretch.count; cell++, count++)
        {
            cells[count] =
                (Keyed){-surface_at(surface, cell), count << 16 | (size_t)runs->items[i].row};
            host_tick_at(count);
        }
    }
    sort_keyed(cells, count);
    return cells;
}

double runs_mass(const Surface *surface, const CellWeights *weights, const Runs *runs,
                 double factor)
{
    double mass = 0;

    for (size_t i = 0; i < runs->count; i++)
    {
        Run run = runs->items[i];

        mass += row_weight(weights, run.row) * scan_sum(run_stretch(surface, run), factor);
        if (i % 64 == 0)
            host_tick();
    }
    return mass;
}

double band_weight(const Surface *surface, const CellWeights *weights, Band band)
{
    const Grid *grid = &surface->grid;
    Range range = {band.threshold, band.ceiling};
    double weight = 0;

    for (size_t first = 0; !weights->rows && first < grid_cells(grid); first += STRETCH_CELLS)
        weight += (double)scan_count(stretch_from(surface, first), range);
    for (int row = 0; weights->rows && row < grid->rows; row++)
    {
        Stretch stretch = run_stretch(surface, (Run){row, 0, grid->columns});

        weight += weights->rows[row] * (double)scan_count(stretch, range);
        if (row % 64 == 0)
            host_tick();
    }
    return weight;
}

size_t surface_peak(const Surface *surface)
{
    Range best = {surface_range(surface).high, INFINITY};
    uint8_t marks[STRETCH_CELLS];

    for (size_t first = 0; first < grid_cells(&surface->grid); first += STRETCH_CELLS)
    {
        Stretch stretch = stretch_from(surface, first);

        scan_mark(stretch, best, marks);

        const uint8_t *found = memchr(marks, 1, stretch.count);

        if (found)
            return first + (size_t)(found - marks);
    }
    return NO_CELL;
}

/*
 * Manhattan and Chebyshev profiles, in time that grows with sources * (columns + rows) + cells.
 *
 * The places at one distance from a source form a diamond or a square, whose sides lie along two
 * families of grid lines: the diagonals, or the rows and columns. So on each line of a family a
 * source adds one and the same value to one unbroken run of cells. The value is noted where the run
 * starts and taken off where it ends, and one running sum along the line then gives every cell the
 * total of all sources. Neighbouring lines are done together, as a bundle, one in each vector lane.
 *
 * This is the formula itself, only added up in another order. Both families split the cells round a
 * source by the same whole numbers, so each cell is in exactly one of its runs. The one hazard is
 * that taking a large value off again leaves its rounding in cells whose sum is tiny. If there are
 * such cells, runs are cut at fixed blocks instead, and summed from both ends of each block with no
 * subtraction. On a long, thin grid most sources are far from a line, and are grouped
 * (sweep_far.h).
 */
#include "core/engine/fill_methods.h"
#include "core/engine/surface_arithmetic.h"
#include "core/engine/sweep_far.h"
#include "core/host/parallel.h"

/* Taking a run's value off at its end leaves 1e-16 of it behind, which must not show. */
#define SAFE_LOG_RANGE 17.0
#define SAFE_LOG_SUM 1e7

/* Adds sign * values[lane] at position start + slope * lane of each lane. */
KERNEL void note_ends(const LineBundle *bundle, int start, int slope, const double *restrict values,
                      double sign)
{
    int stop = start + slope * (LANES - 1);
    int low = start < stop ? start : stop;
    int high = start < stop ? stop : start;

    if (low >= bundle->span)
        return;
    if (high <= 0 || slope == 0)
    {
        double *restrict lanes = bundle->starts[high > 0 ? high : 0];

        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += sign * values[lane];
    }
    else if (low >= 0 && high <= bundle->span)
    {
        double *at = bundle->starts[start];
        ptrdiff_t stride = slope * LANES + 1;

#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            at[lane * stride] += sign * values[lane];
    }
    else
        for (int lane = 0; lane < LANES; lane++)
            bundle->starts[clamped_int(start + slope * lane, 0, bundle->span)][lane] +=
                sign * values[lane];
}

KERNEL void note_gentle_runs(const LineBundle *bundle, int a, int b, double *values, double weight)
{
    int a_slope = bundle->sweep->a_slope;
    int b_slope = bundle->sweep->b_slope;

    for (int lane = 0; lane < LANES; lane++)
        values[lane] *= a + a_slope * lane < b + b_slope * lane ? weight : -weight;
    note_ends(bundle, a, a_slope, values, 1);
    note_ends(bundle, b, b_slope, values, -1);
}

/* A run is the end of one block, some whole blocks, and the start of another. */
KERNEL void note_steep_runs(const LineBundle *bundle, int a, int b, double *values, double weight)
{
    int lows[LANES];
    int highs[LANES];
    int lowest = bundle->span;
    int highest = 0;

    for (int lane = 0; lane < LANES; lane++)
    {
        int from = clamped_int(a + bundle->sweep->a_slope * lane, 0, bundle->span);
        int to = clamped_int(b + bundle->sweep->b_slope * lane, 0, bundle->span);

        lows[lane] = from < to ? from : to;
        highs[lane] = from < to ? to : from;
        lowest = lows[lane] < lowest ? lows[lane] : lowest;
        highest = highs[lane] > highest ? highs[lane] : highest;
        values[lane] *= weight;
    }
    for (int block = (lowest / BLOCK + 1) * BLOCK; block + BLOCK <= highest; block += BLOCK)
        for (int lane = 0; lane < LANES; lane++)
            bundle->starts[block][lane] +=
                ((lows[lane] < block) & (block + BLOCK <= highs[lane])) ? values[lane] : 0;
    for (int lane = 0; lane < LANES; lane++)
    {
        if (lows[lane] / BLOCK == highs[lane] / BLOCK)
        {
            for (int position = lows[lane]; position < highs[lane]; position++)
                bundle->singles[position][lane] += values[lane];
            continue;
        }
        bundle->starts[lows[lane]][lane] += values[lane];
        if (highs[lane] % BLOCK != 0)
            bundle->ends[highs[lane] - 1][lane] += values[lane];
    }
}

KERNEL void note_runs(const LineBundle *bundle, int source, double *values, double weight)
{
    const LineSweep *sweep = bundle->sweep;
    const SourceRuns *runs = &sweep->runs[source];
    int a = runs->a + sweep->a_slope * bundle->line - bundle->first;
    int b = runs->b + sweep->b_slope * bundle->line - bundle->first;

    if (sweep->steep)
        note_steep_runs(bundle, a, b, values, weight);
    else
        note_gentle_runs(bundle, a, b, values, weight);
}

KERNEL void note_group(const LineBundle *bundle, const FarGroup *group)
{
    _Alignas(64) Lanes values = {0};

    for (int node = 0; node < NODES; node++)
        for (int lane = 0; lane < LANES; lane++)
            values[lane] += group->sums[node] * bundle->sweep->to_lanes[node][lane];
    note_runs(bundle, group->member, values, 1);
}

KERNEL void note_sources(const LineBundle *bundle, const StripStretch *stretch, int first,
                         int count)
{
    const LineSweep *sweep = bundle->sweep;
    const Field *field = sweep->field;
    double cell = grid_cell_size(&sweep->surface->grid);
    Range range = sweep->distances;
    _Alignas(64) Lanes values[BATCH];

    for (int i = 0; i < count; i++)
    {
        int source = stretch_source(stretch, first + i);
        double offset = bundle->line - sweep->runs[source].line;
        double step = field->widths ? cell / field->widths[source] : cell;

        /* The bounds only touch runs that miss the grid, which must not be the larger for it. */
        for (int lane = 0; lane < LANES; lane++)
            values[i][lane] = clamped(fabs(offset + lane) * step, range.low, range.high);
    }
    curve_apply(&field->curve, field->logarithms, (double *)values, (size_t)count * LANES);
    for (int i = 0; i < count; i++)
    {
        int source = stretch_source(stretch, first + i);

        note_runs(bundle, source, values[i], field->sources[source].weight);
    }
}

static LineBundle bundle_at(const LineSweep *sweep, int line)
{
    int columns = sweep->surface->grid.columns;
    int rows = sweep->surface->grid.rows;
    int first = 0;
    int end = sweep->family == FAMILY_ROWS ? columns : rows;

    if (sweep->family == FAMILY_RISING)
    {
        first = clamped_int(line - columns + 1, 0, rows);
        end = clamped_int(line + LANES, 0, rows);
    }
    else if (sweep->family == FAMILY_FALLING)
    {
        first = clamped_int(rows - line - LANES, 0, rows);
        end = clamped_int(rows - 1 - line + columns, 0, rows);
    }

    LineBundle bundle = {sweep, line, first, end - first, NULL, NULL, NULL};

    bundle.starts = NEW_ZEROED(Lanes, bundle.span + 1);
    bundle.ends = sweep->steep ? NEW_ZEROED(Lanes, bundle.span) : NULL;
    bundle.singles = sweep->steep ? NEW_ZEROED(Lanes, bundle.span) : NULL;
    return bundle;
}

KERNEL void bundle_kernel(const LineSweep *sweep, const StripStretch *stretch)
{
    LineBundle bundle = bundle_at(sweep, stretch->line);
    int count = stretch->count;

    for (int first = 0; first < count; first += BATCH)
    {
        note_sources(&bundle, stretch, first, count - first < BATCH ? count - first : BATCH);
        host_tick();
    }
    for (int group = 0; group < stretch->group_count; group++)
        if (stretch->groups[group].member >= 0)
            note_group(&bundle, &stretch->groups[group]);
    store_bundle(&bundle);
    host_free(bundle.singles);
    host_free(bundle.ends);
    host_free(bundle.starts);
}

VECTOR_FUNCTION(sweep_bundle, bundle_kernel, (const LineSweep *sweep, const StripStretch *stretch),
                (sweep, stretch))

static void sweep_plain_bundle(void *context, int task)
{
    const LineSweep *sweep = context;

    sweep_bundle(sweep, &(StripStretch){.line = task * LANES, .count = sweep->field->count});
}

static SourceRuns runs_of(const Grid *grid, LineFamily family, Point at)
{
    double u = cell_coordinates(grid, at).x;
    double v = cell_coordinates(grid, at).y;

    if (is_diagonal(family))
    {
        int column = first_at_or_after(u, 0, grid->columns);
        int row = first_at_or_after(v, 0, grid->rows);

        return family == FAMILY_RISING
                   ? (SourceRuns){u + v, row, 1 - column}
                   : (SourceRuns){u - v + (grid->rows - 1), row, column + grid->rows - 1};
    }

    int rising = first_at_or_after(u + v, 0, grid->columns + grid->rows);
    int falling = first_at_or_after(u - v, -grid->rows, grid->columns);

    return family == FAMILY_COLUMNS ? (SourceRuns){u, rising, 1 - falling}
                                    : (SourceRuns){v, rising, falling};
}

static void sweep_family(LineSweep *sweep, LineFamily family)
{
    const Grid *grid = &sweep->surface->grid;
    bool diagonal = is_diagonal(family);

    sweep->family = family;
    sweep->a_slope = diagonal ? 0 : -1;
    sweep->b_slope = family == FAMILY_FALLING ? -1 : 1;
    sweep->lines = diagonal                ? grid->columns + grid->rows - 1
                   : family == FAMILY_ROWS ? grid->rows
                                           : grid->columns;
    for (int i = 0; i < sweep->field->count; i++)
    {
        sweep->runs[i] = runs_of(grid, family, sweep->field->sources[i].at);
        host_tick_at((size_t)i);
    }
    if (is_strip(sweep))
        sweep_strip(sweep, sweep_bundle);
    else
        parallel_for((sweep->lines + LANES - 1) / LANES,
                     1.0 * sweep->lines * sweep->field->count + 0.25 * (double)grid_cells(grid),
                     sweep_plain_bundle, sweep);
}

static void sweep_families(const Field *field, Surface *surface, Range distances, bool steep)
{
    LineSweep sweep = {.field = field, .surface = surface, .distances = distances, .steep = steep};

    sweep.runs = NEW(SourceRuns, field->count);
    sweep_family(&sweep, field->metric == METRIC_MANHATTAN ? FAMILY_RISING : FAMILY_COLUMNS);
    sweep_family(&sweep, field->metric == METRIC_MANHATTAN ? FAMILY_FALLING : FAMILY_ROWS);
    host_free(sweep.runs);
}

/* Judges by the grid's corners, the middles of its sides, and its centre. */
static bool sums_seem_above(const Field *field, const Grid *grid, double least)
{
    for (int probe = 0; probe < 9; probe++)
    {
        Point place = grid_center(grid, probe % 3 * (grid->columns - 1) / 2,
                                  probe / 3 * (grid->rows - 1) / 2);

        if (!(engine_at(field, &grid->frame, place) > least))
            return false;
    }
    return true;
}

void fill_by_sweep(const Field *field, Surface *surface)
{
    Range distances = engine_distances(field, &surface->grid);
    double least = curve_log_least(&field->curve, distances.low, distances.high);
    double most = curve_log_most(&field->curve, distances.low, distances.high);
    bool gentle = field->logarithms ? greater(-least, most) * field_weight(field) < SAFE_LOG_SUM
                                    : most - least < SAFE_LOG_RANGE;

    /* Even a steep curve may be subtracted if every cell proves to be near enough to some source.
     */
    if (!gentle && !field->logarithms)
    {
        double safe_sum = field_weight(field) * exp(most - SAFE_LOG_RANGE);

        if (sums_seem_above(field, &surface->grid, 10 * safe_sum))
        {
            sweep_families(field, surface, distances, false);
            if (surface_range(surface).low > safe_sum)
                return;
        }
    }
    sweep_families(field, surface, distances, !gentle);
}

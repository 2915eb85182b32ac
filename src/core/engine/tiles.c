/*
 * Euclidean profiles, by interpolation over a tree of square tiles.
 *
 * Away from its source and its kinks a curve is smooth, and across a small enough tile it is as
 * good as a polynomial of degree 7 each way. There it is worked out at the tile's 8 by 8 Chebyshev
 * nodes only. All such sources share one set of sums at the nodes, which is handed down to the
 * tile's four quarters by interpolation; that adds no error, since a polynomial is its own
 * interpolant. The other sources are tried again on each quarter, and those that are still rough on
 * a leaf of 16 by 16 cells are worked out cell by cell. A source thus meets a few tiles at each
 * level, and the leaves along its kinks. Where a tile has many kinks, they are summed along its
 * rows (kink_runs.h).
 *
 * Every cell is within 1e-5 of the formula, as no term is negative and each errs by a few
 * millionths of itself at most (roughness.h, quick_curve.h). Where a curve falls fast, a tile also
 * keeps a lower bound on its cells' sums. A term that is a small share of that may err by more of
 * itself, and one that is a negligible share is left out.
 */
#include "core/engine/tile_interpolation.h"
#include "core/engine/tile_survey.h"
#include "core/host/parallel.h"

enum
{
    BATCH = 16 /* sources summed in single precision before they join a double sum */
};

/* Each step is done for the whole batch, which keeps more of the processor busy than one chain. */
KERNEL void add_batch(const TileJob *job, const TileSurvey *survey, const int *chosen, int count,
                      TilePlaces lattice, int side, double *restrict sums)
{
    const Field *field = job->field;
    const Frame *frame = &job->surface->grid.frame;
    int places = side * side;
    _Alignas(64) float values[BATCH][LEAF_CELLS * LEAF_CELLS];
    _Alignas(64) Chords chords;
    QuickTerm terms[BATCH];
    int quick = 0;

    for (int i = 0; i < count; i++)
    {
        int source = survey->sources[chosen[i]];
        double width = survey->widths[chosen[i]];
        Range reach = {survey->near[chosen[i]], survey->far[chosen[i]]};

        chords_from(frame, job->tiling.sources[source], lattice, side, &chords);
        if (survey_quick_term(job, survey, chosen[i], &terms[quick]))
        {
            quick_squares(frame, &chords, job->quick.unit * width, side, values[quick]);
            if (!quick_on_edge(&terms[quick], places, values[quick]))
            {
                quick++;
                continue;
            }
        }
        add_finely(field, frame, source, (Range){reach.low * width, reach.high * width}, &chords,
                   side, sums);
    }
    quick_add(&job->quick, terms, quick, places, values, sums);
}

KERNEL void add_chosen(const TileJob *job, const TileSurvey *survey, const int *chosen, int count,
                       TilePlaces lattice, int side, double *sums)
{
    for (int first = 0; first < count; first += BATCH)
        add_batch(job, survey, chosen + first, count - first < BATCH ? count - first : BATCH,
                  lattice, side, sums);
}

KERNEL TilePlaces leaf_cells(const Tiling *tiling, const Tile *tile)
{
    int column = tile->column * LEAF_CELLS;
    int row = tile->row * LEAF_CELLS;

    return (TilePlaces){tiling->columns.u + column, tiling->columns.v + column,
                        tiling->rows.u + row, tiling->rows.v + row};
}

/* Takes out of `rough` the sources that can be summed along rows. Returns how many are left. */
KERNEL int note_kinks(const TileJob *job, const Tile *tile, const TileSurvey *survey, int *rough,
                      int count, KinkRuns *runs)
{
    double half_side = job->tiling.rows.tiles[tile->level][tile->row].half_side;
    int left = 0;

    for (int i = 0; i < count; i++)
    {
        int source = survey->sources[rough[i]];
        QuickTerm term;

        if (survey_quick_term(job, survey, rough[i], &term) &&
            has_only_kinks(&job->quick, &term, half_side * job->quick.per_unit) &&
            kink_runs_can_place(runs, source))
            kink_runs_note(runs, source, &term);
        else
            rough[left++] = rough[i];
    }
    return left;
}

KERNEL void sum_kinks(const TileJob *job, Tile *tile, const KinkRuns *runs)
{
    const Grid *grid = &job->surface->grid;
    int side = LEAF_CELLS << tile->level;
    int columns = (int)lesser(side, grid->columns - tile->column * side);
    int rows = (int)lesser(side, grid->rows - tile->row * side);
    double least[KINK_SIDE];

    if (!tile->kink_sums)
    {
        tile->kink_sums = tile->kink_room + KINK_NOTES;
        memset(tile->kink_sums, 0, (size_t)side * KINK_SIDE * sizeof *tile->kink_sums);
    }
    kink_runs_sum(runs, tile->kink_sums);
    memcpy(least, tile->kink_sums, (size_t)columns * sizeof *least);
    for (int j = 1; j < rows; j++)
        for (int i = 0; i < columns; i++)
            least[i] = lesser(least[i], tile->kink_sums[j * KINK_SIDE + i]);
    for (int i = 1; i < columns; i++)
        least[0] = lesser(least[0], least[i]);
    tile->least_sum = greater(tile->least_sum, least[0]);
}

/*
 * Moves the smooth sources into the tile's sums. The others are listed in `left`, or for a leaf
 * summed in its `cells`. Returns whether there were any to set the cells.
 */
KERNEL bool absorb_sources(const TileJob *job, Tile *tile, int *left, double *cells)
{
    const TileAxis *column = &job->tiling.columns.tiles[tile->level][tile->column];
    const TileAxis *row = &job->tiling.rows.tiles[tile->level][tile->row];
    TilePlaces nodes = {column->u, column->v, row->u, row->v};
    bool by_rows = !cells && job->kink_weights && tile->level <= KINK_TOP_LEVEL &&
                   tile->count >= KINK_LEAST_SOURCES;
    double first_sums[NODES * NODES];
    KinkRuns runs = {job->field,        &job->surface->grid, &job->tiling, &job->quick,
                     job->kink_weights, tile->kink_room,     first_sums,   tile->level,
                     tile->column,      tile->row,           false};
    bool cells_set = false;
    int left_count = 0;
    TileSurvey survey;

    if (tile->count > 0 && (job->log_weights || job->quick.spans))
        raise_least_sum(job, tile);
    for (int first = 0; first < tile->count; first += SURVEYED)
    {
        double coarseness[SURVEYED];
        int smooth[SURVEYED];
        int rough[SURVEYED];
        int smooth_count = 0;
        int rough_count = 0;

        survey_distances(job, tile, first, &survey);
        if (job->log_weights)
            survey_shares(job, tile, &survey);
        survey_coarseness(job, tile, &survey, coarseness);
        /* Each source is written to both lists and kept in one: a branch would guess badly. */
        for (int i = 0; i < survey.count; i++)
        {
            bool counts = (survey.log_shares[i] > LOG_NEGLIGIBLE) & (survey.near[i] <= job->end);

            rough[rough_count] = smooth[smooth_count] = i;
            smooth_count += counts & (coarseness[i] < 1);
            rough_count += counts & !(coarseness[i] < 1);
        }
        add_chosen(job, &survey, smooth, smooth_count, nodes, NODES, tile->sums);
        if (by_rows)
            rough_count = note_kinks(job, tile, &survey, rough, rough_count, &runs);
        if (cells && rough_count > 0 && !cells_set)
        {
            memset(cells, 0, sizeof *cells * LEAF_CELLS * LEAF_CELLS);
            cells_set = true;
        }
        if (cells)
            add_chosen(job, &survey, rough, rough_count, leaf_cells(&job->tiling, tile), LEAF_CELLS,
                       cells);
        else
            for (int i = 0; i < rough_count; i++)
                /* NOLINTNEXTLINE(clang-analyzer-core.*): each is written before it is counted */
                left[left_count++] = survey.sources[rough[i]];
    }
    if (runs.begun)
        sum_kinks(job, tile, &runs);
    tile->sources = left;
    tile->count = left_count;
    return cells_set;
}

KERNEL void store_row(Surface *surface, size_t cell, const double *restrict sums, int count)
{
    float *restrict narrow = surface->narrow;

    if (narrow)
#pragma GCC unroll 1
        for (int i = 0; i < count; i++)
            narrow[cell + (size_t)i] = (float)sums[i];
    else if (surface->wide)
        memcpy(surface->wide + cell, sums, (size_t)count * sizeof *sums);
}

KERNEL void fill_leaf(const TileJob *job, Tile *tile)
{
    const Tiling *tiling = &job->tiling;
    const Grid *grid = &job->surface->grid;
    int column = tile->column * LEAF_CELLS;
    int row = tile->row * LEAF_CELLS;
    _Alignas(64) double sums[LEAF_CELLS * LEAF_CELLS];

    if (tile->count > 0 && absorb_sources(job, tile, NULL, sums))
        interpolate_cells(tiling, tile->sums, true, sums);
    else
        interpolate_cells(tiling, tile->sums, false, sums);
    for (int j = 0; tile->kink_sums && j < LEAF_CELLS; j++)
        for (int i = 0; i < LEAF_CELLS; i++)
            sums[j * LEAF_CELLS + i] += tile->kink_sums[j * KINK_SIDE + i];
    for (int j = 0; j < LEAF_CELLS && row + j < grid->rows; j++)
    {
        size_t cell = (size_t)(row + j) * (size_t)grid->columns + (size_t)column;

        if (column + LEAF_CELLS <= grid->columns)
            store_row(job->surface, cell, sums + (ptrdiff_t)j * LEAF_CELLS, LEAF_CELLS);
        else
            store_row(job->surface, cell, sums + (ptrdiff_t)j * LEAF_CELLS, grid->columns - column);
    }
}

static void fill_tile(const TileJob *job, Tile *tile, int *spare);

/* `spare` has room for the tile's sources once for each level from here down. */
KERNEL void tile_kernel(const TileJob *job, Tile *tile, int *spare)
{
    const Tiling *tiling = &job->tiling;

    if (tile->level == 0)
    {
        fill_leaf(job, tile);
        return;
    }
    absorb_sources(job, tile, spare, NULL);
    host_tick();
    for (int quarter = 0; quarter < 4; quarter++)
    {
        Tile part;

        part.level = tile->level - 1;
        part.column = 2 * tile->column + quarter % 2;
        part.row = 2 * tile->row + quarter / 2;
        part.sources = tile->sources;
        part.count = tile->count;
        part.least_sum = tile->least_sum;
        part.kink_room = tile->kink_room;
        part.kink_sums = tile->kink_sums
                             ? tile->kink_sums + (LEAF_CELLS << part.level) *
                                                     (quarter / 2 * KINK_SIDE + quarter % 2)
                             : NULL;
        if (part.column >= tiling->columns.tile_counts[part.level] ||
            part.row >= tiling->rows.tile_counts[part.level])
            continue;
        interpolate_quarter(tiling, tile->sums, quarter, part.sums);
        fill_tile(job, &part, spare + tile->count);
    }
}

VECTOR_FUNCTION(fill_tile, tile_kernel, (const TileJob *job, Tile *tile, int *spare),
                (job, tile, spare))

static void fill_top_tile(void *context, int task)
{
    const TileJob *job = context;
    int level = job->tiling.top_level;
    int across = job->tiling.columns.tile_counts[level];
    int count = job->field->count;
    int *lists = NEW(int, (size_t)count *(size_t)(level + 1));
    /* Sums below the range of the pixel type are not kept. */
    Tile tile = {.level = level,
                 .column = task % across,
                 .row = task / across,
                 .sources = lists,
                 .count = count,
                 .least_sum = job->surface->wide ? 1e-307 : 1e-38};

    if (job->kink_weights)
    {
        double *room = NEW(double, KINK_NOTES + (size_t)KINK_SIDE * KINK_SIDE + NODES);

        tile.kink_room = room + -(uintptr_t)room % 64 / sizeof *room;
    }
    for (int i = 0; i < count; i++)
        lists[i] = i;
    fill_tile(job, &tile, lists);
}

/* Only a curve with one peak, whose bounds over a range are quick to find. */
static bool falls_fast(const Curve *curve)
{
    if (curve->kind == CURVE_ROSSMO)
        return greater(curve->f, curve->g) > 4;
    return curve->kind == CURVE_STUDENT ? curve->f > 3 : isinf(curve_end(curve));
}

void fill_by_tiles(const Field *field, Surface *surface)
{
    const Grid *grid = &surface->grid;
    TileJob job = {.field = field,
                   .surface = surface,
                   .earth = grid->frame.ground != GROUND_PLANE,
                   .strictness = field_strictness(field),
                   .end = field->logarithms ? (double)INFINITY : curve_end(&field->curve)};

    if (!field->logarithms && falls_fast(&field->curve))
        job.log_weights = NEW(double, field->count);
    for (int i = 0; job.log_weights && i < field->count; i++)
    {
        job.log_weights[i] = log(field->sources[i].weight);
        host_tick_at((size_t)i);
    }
    if (!field->logarithms && surface->narrow)
        job.quick = quick_curve(&field->curve, grid_cell_size(grid));
    if (job.quick.unit > 0 && !field->widths && field->count >= KINK_LEAST_SOURCES)
        job.kink_weights = kink_weights_new();
    tiling_build(&job.tiling, field, grid);

    int level = job.tiling.top_level;

    parallel_for(job.tiling.columns.tile_counts[level] * job.tiling.rows.tile_counts[level],
                 4e3 * field->count + 0.6 * (double)grid_cells(grid), fill_top_tile, &job);
    tiling_free(&job.tiling);
    host_free(job.kink_weights);
    host_free(job.quick.spans);
    host_free(job.log_weights);
}

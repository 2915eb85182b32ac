/*
 * Euclidean profiles in about O(sources * log(cells) + cells).
 *
 * Where a source's curve is smooth across a tile, it is worked out at a few nodes only. The nodes'
 * sums pass down to ever smaller tiles by interpolation, and only the sources that are still rough
 * at the smallest ones, being near or having their ring there, are worked out cell by cell.
 */
#include "core/engine/tile_kernel.h"
#include "core/host/parallel.h"

/* Single precision serves until a curve has fallen by this many powers of two. */
#define QUICK_OCTAVES 14.0
#define PLAIN_OCTAVES 60.0 /* where no logarithm is taken */

/* Sources that together hold less of a sum than this are left out. */
#define NEGLIGIBLE 1e-8

enum
{
    BATCH = 16 /* sources summed in single precision before they join a double sum */
};

typedef struct
{
    const Field *field;
    Surface *surface;
    Tiling tiling;
    bool earth;
    double
        strictness; /* a tile is smooth if its half side times this and the roughness is under 1 */
    bool prune;     /* the curve falls so fast that far sources are rough, but do not count */
    double quick_length; /* the curve's unit of distance */
    double quick_reach;  /* how far single precision serves; 0 if not at all */
    double quick_gain;
} Descent;

typedef struct
{
    _Alignas(64) double sums[NODES * NODES];
    int level, column, row;
    const int *sources; /* those not yet in `sums` */
    int count;
    double log_threshold; /* no cell's sum is less */
} Tile;

/* Bounds on the ground distance from a source to any place in a tile. */
KERNEL Range reach_of(const Descent *descent, const Tile *tile, int source)
{
    const Frame *frame = &descent->surface->grid.frame;
    const TileAxis *column = &descent->tiling.columns.tiles[tile->level][tile->column];
    const TileAxis *row = &descent->tiling.rows.tiles[tile->level][tile->row];
    TilePlaces middle = {&column->middle.u, &column->middle.v, &row->middle.u, &row->middle.v};
    double radius = row->half_side * (M_SQRT2 + fabs(frame->skew));
    Chords chords;

    chords_from(frame, descent->tiling.sources[source], middle, 1, &chords);

    double squared = squared_chord(&chords, 0, 0);

    if (descent->earth)
        arcs_from_chords(frame, squared > square(SHORT_ARC_METRES) ? (double)INFINITY : 0, &squared,
                         1);

    double distance = sqrt(squared);

    return (Range){greater(distance - radius, 0), lesser(distance + radius, 1e150)};
}

/* From a batch's squared distances to the sum of its curves, in the first row. */
KERNEL void sum_powers(const Curve *curve, const double *nears, const float *gains, int count,
                       int places, float values[BATCH][LEAF_CELLS * LEAF_CELLS])
{
    for (int i = 0; i < count; i++)
        quick_logs(curve, nears[i], places, values[i]);
    for (int place = 0; count > 0 && place < places; place++)
        values[0][place] = gains[0] * quick_exp2(values[0][place]);
    for (int i = 1; i < count; i++)
        for (int place = 0; place < places; place++)
            values[0][place] += gains[i] * quick_exp2(values[i][place]);
}

KERNEL void sum_plain_students(const float *gains, int count, int places,
                               float values[BATCH][LEAF_CELLS * LEAF_CELLS])
{
    for (int place = 0; count > 0 && place < places; place++)
        values[0][place] = gains[0] / ((1 + values[0][place]) * (1 + values[0][place]));
    for (int i = 1; i < count; i++)
        for (int place = 0; place < places; place++)
            values[0][place] += gains[i] / ((1 + values[i][place]) * (1 + values[i][place]));
}

/* Each step is done for the whole batch, which keeps more of the processor busy than one chain. */
KERNEL void add_batch(const Descent *descent, const int *sources, const Range *reaches, int count,
                      TilePlaces lattice, int side, double *restrict sums)
{
    const Field *field = descent->field;
    const Frame *frame = &descent->surface->grid.frame;
    int places = side * side;
    _Alignas(64) float values[BATCH][LEAF_CELLS * LEAF_CELLS];
    _Alignas(64) Chords chords;
    double nears[BATCH];
    float gains[BATCH];
    int quick = 0;

    for (int i = 0; i < count; i++)
    {
        double width = source_width(field, sources[i]);

        chords_from(frame, descent->tiling.sources[sources[i]], lattice, side, &chords);
        if (reaches[i].high >= descent->quick_reach * width ||
            (descent->earth && reaches[i].high > SHORT_ARC_METRES))
        {
            add_finely(field, frame, sources[i], reaches[i], &chords, side, sums);
            continue;
        }
        quick_squares(frame, &chords, descent->quick_length * width, side, values[quick]);
        nears[quick] = reaches[i].low / (descent->quick_length * width);
        gains[quick++] = (float)(field->sources[sources[i]].weight * descent->quick_gain);
    }
    if (is_plain_student(&field->curve))
        sum_plain_students(gains, quick, places, values);
    else
        sum_powers(&field->curve, nears, gains, quick, places, values);
    for (int place = 0; quick > 0 && place < places; place++)
        sums[place] += (double)values[0][place];
}

/* Distances are worked out ahead for a batch, so that their square roots overlap. */
KERNEL int batch_reaches(const Descent *descent, const Tile *tile, int first, Range *reaches)
{
    int count = tile->count - first < BATCH ? tile->count - first : BATCH;

    for (int i = 0; i < count; i++)
        reaches[i] = reach_of(descent, tile, tile->sources[first + i]);
    if (first % (16 * BATCH) == 15 * BATCH)
        host_tick();
    return count;
}

KERNEL bool is_smooth(const Descent *descent, const Tile *tile, int source, Range reach)
{
    const Field *field = descent->field;
    double half_side = descent->tiling.rows.tiles[tile->level][tile->row].half_side;
    double width = source_width(field, source);

    /* Distance is a cone at the source's antipode too. */
    if (descent->earth && reach.high + 4 * half_side > M_PI * descent->surface->grid.frame.radius)
        return false;
    if (field->widths)
        reach = (Range){reach.low / width, reach.high / width};
    return half_side * descent->strictness *
               curve_roughness(&field->curve, field->logarithms, reach.low, reach.high) <
           width;
}

/* Keeps the sources that can matter to the tile, and raises its floor. */
static int prune_sources(const Descent *descent, Tile *tile, int *kept)
{
    const Field *field = descent->field;
    double *log_mosts = NEW(double, tile->count);
    int count = 0;

    for (int i = 0; i < tile->count; i++)
    {
        int source = tile->sources[i];
        Range reach = reach_of(descent, tile, source);
        double weight = field->sources[source].weight;
        double log_weight = vector_log(weight, false);
        double near = reach.low / source_width(field, source);
        double far = reach.high / source_width(field, source);

        log_mosts[i] = log_weight + curve_log_most(&field->curve, near, far);
        if (log_mosts[i] > tile->log_threshold)
            tile->log_threshold = greater(tile->log_threshold,
                                          log_weight + curve_log_least(&field->curve, near, far));
        host_tick_at((size_t)i);
    }

    double least = tile->log_threshold + log(NEGLIGIBLE / field->count);

    for (int i = 0; i < tile->count; i++)
        if (log_mosts[i] > least)
            kept[count++] = tile->sources[i];
    host_free(log_mosts);
    return count;
}

/* One row of a matrix product. The left factor's entries are `stride` apart. */
KERNEL void multiply_row(const double *restrict left, int stride, const double *restrict right,
                         int side, double *restrict product)
{
#pragma GCC unroll 1
    for (int i = 0; i < side; i++)
    {
        double sum = 0;

        for (int node = 0; node < NODES; node++)
            sum += left[node * stride] * right[node * side + i];
        product[i] = sum;
    }
}

/* to[j][i] = sum of down[m][j] * from[m][n] * across[n][i], for `side` by `side` results. */
KERNEL void interpolate(const double *restrict from, const double *restrict down,
                        const double *restrict across, int side, double *restrict to)
{
    _Alignas(64) double rows[NODES * LEAF_CELLS];

    for (int m = 0; m < NODES; m++)
        multiply_row(from + m * NODES, 1, across, side, rows + m * side);
    for (int j = 0; j < side; j++)
        multiply_row(down + j, side, rows, side, to + j * side);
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

KERNEL void fill_leaf(const Descent *descent, const Tile *tile)
{
    const Tiling *tiling = &descent->tiling;
    const Grid *grid = &descent->surface->grid;
    int column = tile->column * LEAF_CELLS;
    int row = tile->row * LEAF_CELLS;
    TilePlaces cells = {tiling->columns.u + column, tiling->columns.v + column,
                        tiling->rows.u + row, tiling->rows.v + row};
    _Alignas(64) double sums[LEAF_CELLS * LEAF_CELLS];

    interpolate(tile->sums, (const double *)tiling->to_cells, (const double *)tiling->to_cells,
                LEAF_CELLS, sums);
    for (int first = 0; first < tile->count; first += BATCH)
    {
        Range reaches[BATCH];
        int count = batch_reaches(descent, tile, first, reaches);

        add_batch(descent, tile->sources + first, reaches, count, cells, LEAF_CELLS, sums);
    }
    for (int j = 0; j < LEAF_CELLS && row + j < grid->rows; j++)
    {
        size_t cell = (size_t)(row + j) * (size_t)grid->columns + (size_t)column;

        if (column + LEAF_CELLS <= grid->columns)
            store_row(descent->surface, cell, sums + (ptrdiff_t)j * LEAF_CELLS, LEAF_CELLS);
        else
            store_row(descent->surface, cell, sums + (ptrdiff_t)j * LEAF_CELLS,
                      grid->columns - column);
    }
}

/* Moves the smooth sources into the tile's sums, and lists the others in `rough`. */
KERNEL void absorb_sources(const Descent *descent, Tile *tile, int *rough)
{
    const TileAxis *column = &descent->tiling.columns.tiles[tile->level][tile->column];
    const TileAxis *row = &descent->tiling.rows.tiles[tile->level][tile->row];
    TilePlaces nodes = {column->u, column->v, row->u, row->v};
    int count = 0;

    if (descent->prune && tile->count > 0)
    {
        tile->count = prune_sources(descent, tile, rough);
        tile->sources = rough;
    }
    for (int first = 0; first < tile->count; first += BATCH)
    {
        Range reaches[BATCH];
        int smooth[BATCH];
        int size = batch_reaches(descent, tile, first, reaches);
        int smooth_count = 0;

        /* Each source is written to both lists and kept in one: a branch would guess badly. */
        for (int i = 0; i < size; i++)
        {
            int source = tile->sources[first + i];
            bool absorbed = is_smooth(descent, tile, source, reaches[i]);

            rough[count] = smooth[smooth_count] = source;
            reaches[smooth_count] = reaches[i];
            smooth_count += absorbed;
            count += !absorbed;
        }
        add_batch(descent, smooth, reaches, smooth_count, nodes, NODES, tile->sums);
    }
    tile->sources = rough;
    tile->count = count;
}

static void fill_tile(const Descent *descent, Tile *tile, int *spare);

/* `spare` has room for the tile's sources once for each level from here down. */
KERNEL void tile_kernel(const Descent *descent, Tile *tile, int *spare)
{
    const Tiling *tiling = &descent->tiling;

    absorb_sources(descent, tile, spare);
    if (tile->level == 0)
    {
        fill_leaf(descent, tile);
        return;
    }
    host_tick();
    for (int quarter = 0; quarter < 4; quarter++)
    {
        Tile part;

        part.level = tile->level - 1;
        part.column = 2 * tile->column + quarter % 2;
        part.row = 2 * tile->row + quarter / 2;
        part.sources = tile->sources;
        part.count = tile->count;
        part.log_threshold = tile->log_threshold;
        if (part.column >= tiling->columns.tile_counts[part.level] ||
            part.row >= tiling->rows.tile_counts[part.level])
            continue;
        interpolate(tile->sums, (const double *)tiling->to_half[quarter / 2],
                    (const double *)tiling->to_half[quarter % 2], NODES, part.sums);
        fill_tile(descent, &part, spare + tile->count);
    }
}

VECTOR_FUNCTION(fill_tile, tile_kernel, (const Descent *descent, Tile *tile, int *spare),
                (descent, tile, spare))

static void fill_top_tile(void *context, int task)
{
    const Descent *descent = context;
    int level = descent->tiling.top_level;
    int across = descent->tiling.columns.tile_counts[level];
    int count = descent->field->count;
    int *lists = NEW(int, (size_t)count *(size_t)(level + 1));
    /* The floor starts where the pixel type ends. */
    Tile tile = {.level = level,
                 .column = task % across,
                 .row = task / across,
                 .sources = lists,
                 .count = count,
                 .log_threshold = descent->surface->wide ? -708 : -88};

    for (int i = 0; i < count; i++)
        lists[i] = i;
    fill_tile(descent, &tile, lists);
}

void descend_tiles(const Field *field, Surface *surface)
{
    const Curve *curve = &field->curve;
    const Grid *grid = &surface->grid;
    bool gentle = curve->kind == CURVE_ROSSMO ? greater(curve->f, curve->g) <= 4
                                              : curve->kind == CURVE_STUDENT && curve->f <= 3;
    Descent descent = {.field = field,
                       .surface = surface,
                       .earth = grid->frame.ground != GROUND_PLANE,
                       .strictness = 1,
                       .prune = !gentle && !field->logarithms};

    /* The errors of logarithms add up, and fall with the eighth power of a tile's side. */
    if (field->logarithms)
        descent.strictness = greater(pow(field_weight(field) / 8, 1.0 / NODES), 1);
    if (gentle && !field->logarithms && surface->narrow && fabs(curve->log_gain) < 10 &&
        greater(curve->peak, curve->scale) < 1e9 * grid_cell_size(grid))
    {
        double power = curve->kind == CURVE_ROSSMO ? curve->f : 2 * curve->f;

        descent.quick_length = curve->kind == CURVE_ROSSMO ? curve->peak : curve->scale;
        descent.quick_reach =
            descent.quick_length *
            exp2((is_plain_student(curve) ? PLAIN_OCTAVES : QUICK_OCTAVES) / greater(power, 1));
        descent.quick_gain = exp(curve->log_gain);
    }
    tiling_build(&descent.tiling, field, grid);

    int level = descent.tiling.top_level;

    parallel_for(descent.tiling.columns.tile_counts[level] * descent.tiling.rows.tile_counts[level],
                 4e3 * field->count + 0.6 * (double)grid_cells(grid), fill_top_tile, &descent);
    tiling_free(&descent.tiling);
}

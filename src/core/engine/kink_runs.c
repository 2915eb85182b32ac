#include "core/engine/kink_runs.h"

#include "core/engine/tile_distances.h"
#include "core/host/host.h"

/* Within this share of a turn of longitude, three terms give an arcsine to 1e-9. */
#define NEAR_LONGITUDES (1.0 / 60)

typedef float NodeRow[NODES];

/* Where one source's circles cross the rows of a tile. Lengths are in the curve's unit. */
typedef struct
{
    float middle[KINK_SIDE];  /* the column, in the tile, that is nearest the source */
    float offset[KINK_SIDE];  /* the squared chord from the source to there */
    float stretch[KINK_SIDE]; /* squared columns in a squared chord along the row */
    float bend;               /* over the earth, squared half radians in a squared column */
    bool enters, leaves;      /* rows may enter, and may leave, a circle within the tile */
} RowGeometry;

KinkWeights *kink_weights_new(void)
{
    KinkWeights *weights = NEW(KinkWeights, 1);

    for (int level = 1; level <= KINK_TOP_LEVEL; level++)
        for (int cell = 0, side = LEAF_CELLS << level; cell < side; cell++)
        {
            double at = (2 * cell + 1.0) / side - 1;
            double folded[NODES];

            weigh_folded(at, folded);
            for (int node = 0; node < NODES; node++)
            {
                weights->fine[level - 1][cell][node] = node_weight(node, at);
                weights->folded[level - 1][cell][node] = (float)folded[node];
            }
        }
    return weights;
}

/* Counted from the centre of the tile's first column. */
static double source_column(const KinkRuns *runs, int source)
{
    return (runs->field->sources[source].at.x - runs->grid->left) / runs->grid->cell_width - 0.5 -
           runs->column * (LEAF_CELLS << runs->level);
}

bool kink_runs_can_place(const KinkRuns *runs, int source)
{
    const Grid *grid = runs->grid;

    return grid->frame.ground == GROUND_PLANE ||
           (fabs(source_column(runs, source)) + KINK_SIDE) * grid->cell_width <
               NEAR_LONGITUDES * grid->frame.turn;
}

KERNEL void measure_rows(const KinkRuns *runs, int source, int side, RowGeometry *restrict rows)
{
    const Frame *frame = &runs->grid->frame;
    const double *u = runs->tiling->rows.u + runs->row * side;
    const double *v = runs->tiling->rows.v + runs->row * side;
    AxisPlace from = runs->tiling->sources[source].row;
    double column = source_column(runs, source);
    double per_unit = runs->curve->per_unit;

    if (frame->ground == GROUND_PLANE)
    {
        double cell = runs->grid->cell_width * frame->x_metres;
        double lean = frame->skew / cell;
        double upright = (1 - square(frame->skew)) * square(per_unit);
        float stretch = (float)square(runs->curve->unit / cell);

        for (int j = 0; j < side; j++)
        {
            rows->middle[j] = (float)(column - lean * (u[j] - from.u));
            rows->offset[j] = (float)(square(u[j] - from.u) * upright);
            rows->stretch[j] = stretch;
        }
        rows->bend = 0;
    }
    else
    {
        double radians = 2 * M_PI * runs->grid->cell_width / frame->turn;
        double across = from.u * square(radians * per_unit);

        for (int j = 0; j < side; j++)
        {
            rows->middle[j] = (float)column;
            rows->offset[j] =
                (float)((square(u[j] - from.u) + square(v[j] - from.v)) * square(per_unit));
            rows->stretch[j] = 1 / (float)greater(u[j] * across, 1e-25);
        }
        rows->bend = (float)square(radians / 2);
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.*): a tile has rows */
    rows->enters = rows->middle[0] > -1 || rows->middle[side - 1] > -1;
    rows->leaves = rows->middle[0] < (float)side || rows->middle[side - 1] < (float)side;
}

KERNEL void note_at(double *restrict note, double level, double factor,
                    const float *restrict values)
{
#pragma GCC unroll 1
    for (int node = 0; node < NODES; node++)
        note[node] += level + factor * (double)values[node];
}

/* Adds level + factor * values[row] to each row's notes, at the first cell past `sign` half widths.
 */
KERNEL void note_crossings(double *restrict notes, const RowGeometry *rows, const float *halves,
                           float sign, double level, double factor, const float *restrict values,
                           int side)
{
    int places[KINK_SIDE];

    for (int j = 0; j < side; j++)
    {
        float column = positive_part(rows->middle[j] + sign * halves[j] + 1);

        places[j] = (j * (side + 1) + (int)(column < (float)side ? column : (float)side)) * NODES;
    }
    for (int j = 0; j < side; j++)
        note_at(notes + places[j], level, factor, values + j * NODES);
}

/* Within `radius` of the source, its formula is level + factor * values more than beyond. */
KERNEL void note_circle(const KinkRuns *runs, const RowGeometry *rows, double radius, double level,
                        double factor, const float *values, int side)
{
    const Frame *frame = &runs->grid->frame;
    double arc = frame->ground == GROUND_PLANE
                     ? 0
                     : square(radius * runs->curve->unit / (2 * frame->radius));
    float chord = (float)square(radius * (1 - arc * (1.0 / 6 - arc * (1.0 / 120))));
    float halves[KINK_SIDE];

    for (int j = 0; j < side; j++)
    {
        float squared = positive_part(chord - rows->offset[j]) * rows->stretch[j];
        float sine = squared * rows->bend;

        halves[j] = sqrtf(squared) * (1 + sine * (1.0F / 6 + sine * (3.0F / 40)));
    }
    if (rows->enters)
        note_crossings(runs->notes, rows, halves, -1, level, factor, values, side);
    if (rows->leaves)
        note_crossings(runs->notes, rows, halves, 1, -level, -factor, values, side);
}

/* From the tile's 8 rows of nodes to its rows of cells. */
KERNEL void spread_over_rows(const KinkRuns *runs, const float *restrict nodes, int side,
                             float *restrict values)
{
    const NodeRow *weights = runs->weights->folded[runs->level - 1];
    _Alignas(64) float folded[NODES * NODES];

    FOLD_NODE_ROWS(nodes, folded);
    UNFOLD_ROWS(float, weights, folded, side, NODES, false, values);
}

KERNEL void note_table(KinkRuns *runs, const RowGeometry *rows, const QuickTerm *term,
                       const float *distances, int side)
{
    const TableSpan *spans = runs->curve->spans;
    int last = term->last_span + (term->reach.high > 1);
    const TableSpan *inner = &spans[term->first_span];
    const TableSpan *outer = &spans[last];
    double gain = (double)term->gain;
    _Alignas(64) float values[KINK_SIDE * NODES];

    for (int i = 0; i < NODES * NODES; i++)
        runs->first_sums[i] += gain * (outer->level + outer->slope * (double)distances[i]);
    if (inner == outer)
        return;
    spread_over_rows(runs, distances, side, values);
    /* From the very values that are taken off again, so that their rounding cancels. */
    for (int j = 0; !rows->enters && j < side; j++)
        note_at(runs->notes + j * (side + 1) * NODES, gain * (inner->level - outer->level),
                gain * (inner->slope - outer->slope), values + j * NODES);
    for (const TableSpan *span = inner; span < outer; span++)
        note_circle(runs, rows, span[1].start, gain * (span[0].level - span[1].level),
                    gain * (span[0].slope - span[1].slope), values, side);
}

/* Rossmo's curve and the truncated exponential have one kink, at their peak. */
KERNEL void note_peak(KinkRuns *runs, const RowGeometry *rows, const QuickTerm *term,
                      const float *distances, int side)
{
    float outer = runs->curve->outer;
    float inner = runs->curve->inner;
    bool rossmo = runs->curve->kind == CURVE_ROSSMO;
    _Alignas(64) float beyond[NODES * NODES];
    _Alignas(64) float within[NODES * NODES];
    _Alignas(64) float values[KINK_SIDE * NODES];

    for (int i = 0; i < NODES * NODES; i++)
        beyond[i] = rossmo ? quick_log2(distances[i], outer) : outer * (distances[i] - 1);
    for (int i = 0; i < NODES * NODES; i++)
        within[i] = rossmo ? quick_log2(2 - distances[i], inner) : distances[i];
    for (int i = 0; i < NODES * NODES; i++)
        beyond[i] = quick_exp2(beyond[i]);
    for (int i = 0; rossmo && i < NODES * NODES; i++)
        within[i] = quick_exp2(within[i]);

    const float *first = rows->enters ? beyond : within;

    for (int i = 0; i < NODES * NODES; i++)
        runs->first_sums[i] += (double)(term->gain * first[i]);
    for (int i = 0; i < NODES * NODES; i++)
        within[i] -= beyond[i];
    spread_over_rows(runs, within, side, values);
    note_circle(runs, rows, 1, 0, (double)term->gain, values, side);
}

KERNEL void note_kernel(KinkRuns *runs, int source, const QuickTerm *term)
{
    const Frame *frame = &runs->grid->frame;
    const TileAxis *column = &runs->tiling->columns.tiles[runs->level][runs->column];
    const TileAxis *row = &runs->tiling->rows.tiles[runs->level][runs->row];
    int side = LEAF_CELLS << runs->level;
    _Alignas(64) float distances[NODES * NODES];
    _Alignas(64) RowGeometry rows;
    _Alignas(64) Chords chords;

    if (!runs->begun)
    {
        memset(runs->notes, 0, (size_t)(side * (side + 1) * NODES) * sizeof *runs->notes);
        memset(runs->first_sums, 0, (size_t)NODES * NODES * sizeof *runs->first_sums);
        runs->begun = true;
    }
    chords_from(frame, runs->tiling->sources[source],
                (TilePlaces){column->u, column->v, row->u, row->v}, NODES, &chords);
    quick_squares(frame, &chords, runs->curve->unit, NODES, distances);
    take_roots(NODES * NODES, distances);
    measure_rows(runs, source, side, &rows);
    if (runs->curve->spans)
        note_table(runs, &rows, term, distances, side);
    else
        note_peak(runs, &rows, term, distances, side);
}

VECTOR_FUNCTION(note, note_kernel, (KinkRuns * runs, int source, const QuickTerm *term),
                (runs, source, term))

void kink_runs_note(KinkRuns *runs, int source, const QuickTerm *term)
{
    note(runs, source, term);
}

KERNEL void sum_kernel(const KinkRuns *runs, double *restrict cells)
{
    const double(*weights)[NODES] = runs->weights->fine[runs->level - 1];
    int side = LEAF_CELLS << runs->level;

    for (int j = 0; j < side; j++)
    {
        const double *notes = runs->notes + j * (side + 1) * NODES;
        double running[NODES] = {0};
        double by_cell[KINK_SIDE][NODES];

        for (int m = 0; m < NODES; m++)
#pragma GCC unroll 1
            for (int node = 0; node < NODES; node++)
                running[node] += weights[j][m] * runs->first_sums[m * NODES + node];
        for (int i = 0; i < side; i++)
            for (int node = 0; node < NODES; node++)
            {
                running[node] += notes[i * NODES + node];
                by_cell[i][node] = running[node] * weights[i][node];
            }
        for (int i = 0; i < side; i++)
            for (int node = 0; node < NODES; node++)
                cells[j * KINK_SIDE + i] += by_cell[i][node];
    }
}

VECTOR_FUNCTION(sum, sum_kernel, (const KinkRuns *runs, double *cells), (runs, cells))

void kink_runs_sum(const KinkRuns *runs, double *cells)
{
    sum(runs, cells);
}

/*
 * Where the grid's axes are square on the ground, a normal curve is the product of one across and
 * one up. So a source costs an exponential for each column and row that it reaches, and a single
 * multiplication for each cell.
 */
#include "core/engine/normal_sums.h"

#include "core/engine/vector.h"
#include "core/host/parallel.h"

/* Of the ground length of a coordinate unit, from one edge of the grid to the other. */
#define MOST_SCALE_CHANGE 0.005

enum
{
    BLOCK_ROWS = 64,
    BLOCK_COLUMNS = 512
};

/* A source, in columns and rows from the centre of the first cell. */
typedef struct
{
    Point at, width;
    double weight;
    double reach; /* in widths */
} GridNormal;

typedef struct
{
    const GridNormal *normals;
    int count;
    int blocks_across;
    Surface *surface;
} NormalSums;

typedef struct
{
    int first, count;
} CellSpan;

/* The cells of `span` within `reach` of `middle`. */
static CellSpan span_within(CellSpan span, double middle, double reach)
{
    double first = greater(ceil(middle - reach), span.first);
    double last = lesser(floor(middle + reach), span.first + span.count - 1);

    return first <= last ? (CellSpan){(int)first, (int)(last - first) + 1} : (CellSpan){0, 0};
}

KERNEL void fill_factors(CellSpan span, double middle, double width, double *restrict factors)
{
    const double steepness = -0.5 / (width * width);

    /* Cut off, so that no product of two is subnormal, which is slow. */
    for (int i = 0; i < span.count; i++)
    {
        double exponent = steepness * (span.first + i - middle) * (span.first + i - middle);

        factors[i] = exponent > -300 ? vector_exp(exponent) : 0;
    }
}

KERNEL void add_normal_kernel(const GridNormal *normal, CellSpan columns, CellSpan rows,
                              double *restrict across, Surface *surface)
{
    double *up = across + BLOCK_COLUMNS;

    fill_factors(columns, normal->at.x, normal->width.x, across);
    fill_factors(rows, normal->at.y, normal->width.y, up);
    for (int row = 0; row < rows.count; row++)
    {
        double *restrict sums = surface->wide + columns.first +
                                (size_t)(rows.first + row) * (size_t)surface->grid.columns;
        const double factor = normal->weight * up[row];

        for (int i = 0; i < columns.count; i++)
            sums[i] += factor * across[i];
    }
}

VECTOR_FUNCTION(add_normal, add_normal_kernel,
                (const GridNormal *normal, CellSpan columns, CellSpan rows, double *factors,
                 Surface *surface),
                (normal, columns, rows, factors, surface))

static CellSpan block_span(int block, int length, int cells)
{
    return (CellSpan){block * length, (int)lesser(cells - block * length, length)};
}

static void fill_block(void *context, int block)
{
    const NormalSums *sums = context;
    const Grid *grid = &sums->surface->grid;
    CellSpan columns = block_span(block % sums->blocks_across, BLOCK_COLUMNS, grid->columns);
    CellSpan rows = block_span(block / sums->blocks_across, BLOCK_ROWS, grid->rows);
    double factors[BLOCK_COLUMNS + BLOCK_ROWS] = {0};

    for (int row = rows.first; row < rows.first + rows.count; row++)
        memset(sums->surface->wide + (size_t)row * (size_t)grid->columns + columns.first, 0,
               (size_t)columns.count * sizeof(double));
    for (int i = 0; i < sums->count; i++)
    {
        const GridNormal *normal = &sums->normals[i];
        CellSpan up = span_within(rows, normal->at.y, normal->reach * normal->width.y);
        CellSpan across = span_within(columns, normal->at.x, normal->reach * normal->width.x);

        if (up.count > 0 && across.count > 0)
            add_normal(normal, across, up, factors, sums->surface);
        if (i % 128 == 0)
            host_tick();
    }
}

static bool is_square_on_the_ground(const Grid *grid)
{
    Box box = grid_extent(grid);
    double middle = frame_scale_at(&grid->frame, box_middle(box).y).x;

    return fabs(grid->frame.skew) < 1e-6 &&
           fabs(frame_scale_at(&grid->frame, box.top).x / middle - 1) < MOST_SCALE_CHANGE / 2 &&
           fabs(frame_scale_at(&grid->frame, box.bottom).x / middle - 1) < MOST_SCALE_CHANGE / 2;
}

Surface normal_sums(const Field *field, const Grid *grid, double negligible)
{
    Surface surface = surface_new(grid, true);

    if (!is_square_on_the_ground(grid))
    {
        engine_fill(field, &surface);
        return surface;
    }

    GridNormal *normals = NEW(GridNormal, field->count);
    NormalSums sums = {normals, field->count, (grid->columns - 1) / BLOCK_COLUMNS + 1, &surface};
    Point corner = grid_center(grid, 0, 0);

    for (int i = 0; i < field->count; i++)
    {
        FieldSource source = field->sources[i];
        Point metres = frame_scale_at(&grid->frame, source.at.y);

        normals[i] = (GridNormal){{(source.at.x - corner.x) / grid->cell_width,
                                   (corner.y - source.at.y) / grid->cell_height},
                                  {field->widths[i] / (metres.x * grid->cell_width),
                                   field->widths[i] / (metres.y * grid->cell_height)},
                                  source.weight,
                                  sqrt(2 * log(greater(source.weight / negligible, 1)))};
        host_tick_at((size_t)i);
    }
    parallel_for(sums.blocks_across * ((grid->rows - 1) / BLOCK_ROWS + 1),
                 (double)grid_cells(grid) * (1 + 0.03 * field->count), fill_block, &sums);
    host_free(normals);
    surface.complete = true;
    return surface;
}

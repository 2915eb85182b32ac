/*
 * Only a lattice of points is reprojected; between them the map is taken to be bilinear. A cell's
 * image is taken to be the upright box with its centre and spread, which is exact in one SRID.
 */
#include "core/readers/prior.h"

#include "core/engine/surface_arithmetic.h"
#include "core/host/parallel.h"
#include "core/readers/zones.h"

enum
{
    MOST_PATCHES = 128 /* along a side of the lattice */
};

/* In prior cells: an overlap as thin as this is rounding, where two grids share their lines. */
#define SLIVER 1e-7

/* No smooth map makes a patch this many times as long as the next. */
#define TORN 20

/* The share of the map, best first, that a prior's extent must hold. */
#define BEST_SHARE 0.05

/* Marks a factor until off-extent cells have been counted. */
#define OFF_EXTENT (-1.0)

typedef struct
{
    int across, down; /* patches */
    Point *nodes;     /* (across + 1) * (down + 1), in the prior's coordinates */
} PatchMesh;

static PatchMesh lattice_over(const Grid *grid, int srid, Reproject reproject)
{
    int most = srid == grid->frame.srid ? 1 : MOST_PATCHES;
    /* Patches stay well under half a turn wide, so that a jump between nodes is the seam. */
    PatchMesh lattice = {most == 1 ? 4 : (int)clamped(grid->columns, 4, most),
                         (int)lesser(grid->rows, most), NULL};
    size_t count = 0;

    lattice.nodes = NEW(Point, (lattice.across + 1) * (lattice.down + 1));
    for (int j = 0; j <= lattice.down; j++)
        for (int i = 0; i <= lattice.across; i++)
        {
            double x = grid->left + grid->cell_width * grid->columns * i / lattice.across;
            double y = grid->top - grid->cell_height * grid->rows * j / lattice.down;
            double pole = grid->frame.turn / 4;

            if (most > 1 && grid->frame.ground == GROUND_LONLAT)
                y = clamped(y, -pole, pole);
            lattice.nodes[count++] = (Point){x, y};
        }
    if (most > 1)
        reproject(lattice.nodes, count, grid->frame.srid, srid);
    return lattice;
}

static Point step_between(Point from, Point to, double turn)
{
    double x = to.x - from.x;

    return (Point){turn > 0 && fabs(x) > turn / 2 ? remainder(x, turn) : x, to.y - from.y};
}

static double squared_step(const Point *node, double turn)
{
    Point step = step_between(node[0], node[1], turn);

    return step.x * step.x + step.y * step.y;
}

/*
 * The patch of a row of nodes to use at `position`. One that is far longer than its neighbour lies
 * across the edge of a world projection, such as Mollweide's, so the neighbour is extended instead.
 */
static int patch_at(const Point *nodes, int patches, double position, double turn)
{
    int own = (int)position;
    int neighbour = own == patches - 1 || (own > 0 && position - own < 0.5) ? own - 1 : own + 1;
    double length =
        greater(squared_step(nodes + own, turn), squared_step(nodes + own + patches + 1, turn));

    return length > TORN * TORN * squared_step(nodes + neighbour, turn) ? neighbour : own;
}

/* A cell's image, in prior cells from the prior's upper left: `bottom` is the upper side. */
static Box cell_image(const PatchMesh *lattice, const Grid *grid, const Grid *prior, int column,
                      int row)
{
    Point size = {(double)lattice->across / grid->columns, (double)lattice->down / grid->rows};
    Point at = {(column + 0.5) * size.x, (row + 0.5) * size.y};
    const Point *nodes = lattice->nodes + (size_t)at.y * (size_t)(lattice->across + 1);
    int patch = patch_at(nodes, lattice->across, at.x, prior->frame.turn);
    const Point *node = nodes + patch;
    double s = at.x - patch;
    double t = at.y - floor(at.y);
    Point right = step_between(node[0], node[1], prior->frame.turn);
    Point down = step_between(node[0], node[lattice->across + 1], prior->frame.turn);
    Point far = step_between(node[0], node[lattice->across + 2], prior->frame.turn);
    Point twist = {far.x - right.x - down.x, far.y - right.y - down.y};
    Point center = {node->x - prior->left + s * right.x + t * (down.x + s * twist.x),
                    prior->top - node->y - s * right.y - t * (down.y + s * twist.y)};
    Point across = {(right.x + t * twist.x) * size.x, (right.y + t * twist.y) * size.x};
    Point along = {(down.x + s * twist.x) * size.y, (down.y + s * twist.y) * size.y};
    Point half = {sqrt(across.x * across.x + along.x * along.x) / 2,
                  sqrt(across.y * across.y + along.y * along.y) / 2};

    return (Box){(center.x - half.x) / prior->cell_width, (center.y - half.y) / prior->cell_height,
                 (center.x + half.x) / prior->cell_width, (center.y + half.y) / prior->cell_height};
}

typedef struct
{
    double mean, weight;
    size_t steps;
    bool on_extent;
} Mean;

static void add_overlap(Mean *mean, const Surface *prior, Box box)
{
    Point sliver = {SLIVER * lesser(box.right - box.left, 1),
                    SLIVER * lesser(box.top - box.bottom, 1)};

    /* Written so that a box of NaNs, which could not be reprojected, overlaps nothing. */
    if (!(box.right > 0 && box.left < prior->grid.columns && box.top > 0 &&
          box.bottom < prior->grid.rows))
        return;
    for (int row = (int)greater(box.bottom, 0); row < lesser(box.top, prior->grid.rows); row++)
        for (int column = (int)greater(box.left, 0);
             column < lesser(box.right, prior->grid.columns); column++)
        {
            double width = lesser(box.right, column + 1) - greater(box.left, column);
            double height = lesser(box.top, row + 1) - greater(box.bottom, row);
            double value = surface_at(prior, cell_index(&prior->grid, column, row));
            double weight = width * height;

            host_tick_at(mean->steps++);
            if (width <= sliver.x || height <= sliver.y || weight == 0)
                continue;
            mean->on_extent = true;
            if (isnan(value))
                continue;
            /* A running mean cannot overflow, and keeps a level prior level to the bit. */
            mean->weight += weight;
            mean->mean += (value - mean->mean) * (weight / mean->weight);
        }
}

typedef struct
{
    const Surface *prior;
    PatchMesh lattice;
    Surface factors;
} Resampling;

static void resample_row(void *context, int row)
{
    const Resampling *job = context;
    const Grid *grid = &job->factors.grid;
    double turn = job->prior->grid.frame.turn / job->prior->grid.cell_width;
    Mean mean = {0};

    for (int column = 0; column < grid->columns; column++)
    {
        Box box = cell_image(&job->lattice, grid, &job->prior->grid, column, row);

        mean = (Mean){.steps = mean.steps};
        for (int turns = -(turn > 0); turns <= (turn > 0); turns++)
            add_overlap(
                &mean, job->prior,
                (Box){box.left + turns * turn, box.bottom, box.right + turns * turn, box.top});
        job->factors.wide[cell_index(grid, column, row)] = mean.weight > 0  ? mean.mean
                                                           : mean.on_extent ? (double)NAN
                                                                            : OFF_EXTENT;
    }
}

/* Nodata inside a prior is meant. Its edge is an accident, and must not decide the search. */
static void require_best_zone(const Surface *surface, Surface *factors)
{
    if (surface_range(factors).low >= 0)
        return;

    Range scores = surface_range(surface);
    double threshold = scores.low < scores.high
                           ? greater(zone_threshold(surface, RULE_AREA, BEST_SHARE),
                                     nextafter(scores.low, INFINITY))
                           : (double)INFINITY;
    size_t best = 0;
    size_t missed = 0;

    for (size_t cell = 0; cell < grid_cells(&surface->grid); cell++)
    {
        bool off = factors->wide[cell] < 0;

        best += surface_at(surface, cell) >= threshold;
        missed += off && surface_at(surface, cell) >= threshold;
        factors->wide[cell] = off ? (double)NAN : factors->wide[cell];
        host_tick_at(cell);
    }
    if (missed > 0)
        host_fail(FAULT_DATA,
                  "Give a prior that covers the map; join a tiled one with ST_Union. To search "
                  "only its extent, weight geoprof_mask(surface, keep => ST_Envelope(prior)).",
                  "the extent of prior misses %.3g%% of the surface's best zone, its top 5%%",
                  100.0 * (double)missed / (double)best);
}

Surface prior_factors(const Surface *prior, const Surface *surface, Reproject reproject)
{
    const Grid *grid = &surface->grid;
    double lowest = surface_range(prior).low;

    if (lowest < 0)
        host_fail(FAULT_DATA,
                  "If that value stands for no data, say so with ST_SetBandNoDataValue.",
                  "prior has the negative value %g", lowest);

    Resampling job = {prior, lattice_over(grid, prior->grid.frame.srid, reproject),
                      surface_new(grid, true)};

    parallel_for(grid->rows, 40 * (double)grid_cells(grid), resample_row, &job);
    host_free(job.lattice.nodes);
    require_best_zone(surface, &job.factors);
    return job.factors;
}

#include "core/pictures/heat.h"

#include "core/pictures/palette.h"
#include "core/readers/outline.h"

/* In pixels. Finer cells are sampled; those up to the second size have their corners cut. */
#define FINEST_CELL 1.5
#define SMOOTHED_CELL 12
#define INTERPOLATED_GRAIN 1.4 /* times the finest cell */

enum
{
    MAX_RUNS_TRACED = 30000,
    OUTLINED_SHADES = 4
};

const char *const shade_colours[SHADES] = {COLOUR_ZONE_1, COLOUR_ZONE_2, COLOUR_ZONE_3,
                                           COLOUR_ZONE_4, COLOUR_ZONE_5, COLOUR_BEYOND_ZONES};

static Point cell_pixels(const View *view, const Grid *grid)
{
    return (Point){grid->cell_width * grid->frame.x_metres * view->pixels_a_metre,
                   grid->cell_height * grid->frame.y_metres * view->pixels_a_metre};
}

/* On one axis: `count` samples, `stride` cells apart, over the cells from `first` on. */
typedef struct
{
    double first, stride;
    int count;
} Sampling;

/* `from` and `to` are in cells; `cell` and `grain` in pixels. */
static Sampling plan_sampling(double from, double to, int cells, double cell, double grain,
                              bool smooth)
{
    double first = clamped(floor(from), 0, cells - 1);
    double span = clamped(ceil(to), first + 1, cells) - first;
    double count = ceil(span / clamped(floor(grain / cell), 1, span));

    if (smooth)
        count *= clamped(floor(cell / (INTERPOLATED_GRAIN * grain)), 1, MAP_WIDTH / count + 1);
    count = floor(count);
    return (Sampling){first, span / count, (int)count};
}

/* In cells from the grid's edge. */
static double sampled_position(Sampling sampling, int index)
{
    return sampling.first + (index + 0.5) * sampling.stride;
}

/* Bilinear, or the cell's own score beside a cell with no data. */
static double score_between(const Surface *surface, Point position)
{
    const Grid *grid = &surface->grid;
    double x = clamped(position.x - 0.5, 0, grid->columns - 1);
    double y = clamped(position.y - 0.5, 0, grid->rows - 1);
    double score = 0;

    for (int corner = 0; corner < 4; corner++)
    {
        double column = corner % 2 ? ceil(x) : floor(x);
        double row = corner / 2 ? ceil(y) : floor(y);

        score += (corner % 2 ? x - floor(x) : 1 - (x - floor(x))) *
                 (corner / 2 ? y - floor(y) : 1 - (y - floor(y))) *
                 surface_at(surface, cell_index(grid, (int)column, (int)row));
    }
    return isnan(score) ? surface_at(surface, cell_index(grid, (int)position.x, (int)position.y))
                        : score;
}

/* Takes the middle cell of each block: its best would make every zone look larger than it is. */
static Surface sampled(const View *view, const Surface *surface, double grain, bool smooth)
{
    const Grid *full = &surface->grid;
    Point cell = cell_pixels(view, full);
    Sampling across = plan_sampling((view->window.left - full->left) / full->cell_width,
                                    (view->window.right - full->left) / full->cell_width,
                                    full->columns, cell.x, grain, smooth);
    Sampling down = plan_sampling((full->top - view->window.top) / full->cell_height,
                                  (full->top - view->window.bottom) / full->cell_height, full->rows,
                                  cell.y, grain, smooth);
    Grid grid = {.frame = full->frame,
                 .left = full->left + across.first * full->cell_width,
                 .top = full->top - down.first * full->cell_height,
                 .cell_width = across.stride * full->cell_width,
                 .cell_height = down.stride * full->cell_height,
                 .columns = across.count,
                 .rows = down.count};
    Surface sample = surface_new(&grid, surface->wide != NULL);

    for (int row = 0; row < grid.rows; row++)
    {
        for (int column = 0; column < grid.columns; column++)
        {
            Point at = {sampled_position(across, column), sampled_position(down, row)};

            surface_set(&sample, cell_index(&grid, column, row),
                        across.stride < 1
                            ? score_between(surface, at)
                            : surface_at(surface, cell_index(full, (int)at.x, (int)at.y)));
        }
        host_tick();
    }
    return sample;
}

/* Joins the middles of the cells' sides. Every cell's centre stays on its own side of the line. */
static void cut_corners(const Grid *grid, const Point *ring, size_t count, Shape *cut)
{
    shape_clear(cut);

    Point *points = shape_add(cut, PART_SHELL, 2 * count - 1);

    for (size_t i = 0; i + 1 < count; i++)
    {
        Point from = ring[i];
        Point to = ring[i + 1];
        Point half = {((to.x > from.x) - (to.x < from.x)) * grid->cell_width / 2,
                      ((to.y > from.y) - (to.y < from.y)) * grid->cell_height / 2};

        points[2 * i] = (Point){from.x + half.x, from.y + half.y};
        points[2 * i + 1] = (Point){to.x - half.x, to.y - half.y};
    }
    points[2 * count - 2] = points[0];
}

static void shape_free(Shape *shape)
{
    host_free(shape->points);
    host_free(shape->parts);
}

static void draw_shade(Markup *svg, const View *view, const Grid *grid, const Runs *runs, int shade)
{
    Point cell = cell_pixels(view, grid);
    Shape outline = runs_outline(grid, runs, false);
    Shape cut = {0};
    const char *stroke = shade < OUTLINED_SHADES ? COLOUR_ZONE_1 : "none";

    markup_add(svg, "<path class='shade' fill='%s' stroke='%s' d='", shade_colours[shade], stroke);
    for (size_t i = 0; i < outline.part_count; i++)
    {
        const Point *ring = outline.points + outline.parts[i].first;
        size_t count = outline.parts[i].count;

        if (greater(cell.x, cell.y) > SMOOTHED_CELL)
            path_ring(svg, view, ring, count);
        else
        {
            cut_corners(grid, ring, count, &cut);
            path_ring(svg, view, cut.points, cut.point_count);
        }
    }
    markup_add(svg, "'/>");
    shape_free(&cut);
    shape_free(&outline);
}

/* Worst first, each over the one before. False, with part of it drawn, if it is too intricate. */
static bool draw_shades(Markup *svg, const View *view, const Surface *surface,
                        const double *thresholds)
{
    size_t limit = svg->length + view->allowance / 3;
    bool fits = true;

    for (int shade = SHADES - 1; shade >= 0 && fits; shade--)
    {
        Runs runs = band_runs(surface, band_from(thresholds[shade]));

        fits = runs.count <= MAX_RUNS_TRACED;
        if (fits && runs.count > 0)
            draw_shade(svg, view, &surface->grid, &runs, shade);
        fits = fits && svg->length <= limit;
        host_free(runs.items);
    }
    return fits;
}

bool draw_heat(Markup *svg, const View *view, const Surface *surface,
               const double thresholds[SHADES], bool smooth)
{
    double grain = FINEST_CELL;

    markup_add(svg, "<g " PATH_TRANSFORM " fill-rule='evenodd' stroke-width='2.8' "
                    "stroke-opacity='.75' stroke-linejoin='round'>");
    for (size_t start = svg->length;; svg->length = start)
    {
        Surface sample = sampled(view, surface, grain, smooth);
        bool fits = draw_shades(svg, view, &sample, thresholds);

        surface_free(&sample);
        if (fits)
            break;
        grain *= 1.5;
    }
    markup_add(svg, "</g>");
    return grain > FINEST_CELL;
}

#include "core/pictures/heat.h"

#include <float.h>

#include "core/readers/outline.h"
#include "core/readers/ranking.h"
#include "core/readers/zones.h"

/* In pixels. Finer cells are sampled; those up to the second size have their corners cut. */
#define FINEST_CELL 1.5
#define SMOOTHED_CELL 12

enum
{
    MAX_RUNS_TRACED = 30000
};

/* Steps of the magma colour map, as in the QGIS styles. */
const Shade heat_shades[SHADES] = {{0.01, "#3b0f70"}, {0.05, "#8c2981"}, {0.1, "#de4968"},
                                   {0.25, "#fe9f6d"}, {0.5, "#fde2a3"},  {1, "#fffbee"}};

bool zone_is_swollen(double share, double level)
{
    return share > 1.1 * level;
}

bool shade_thresholds(const Surface *surface, double thresholds[SHADES])
{
    double levels[SHADES - 1];

    for (int i = 0; i < SHADES - 1; i++)
        levels[i] = heat_shades[i].level;
    if (!zone_thresholds(surface, &(Levels){RULE_AREA, SHADES - 1, levels}, thresholds))
        return false;

    Ranking ranking = ranking_new(surface);

    for (int i = 0; i < SHADES - 1; i++)
        if (zone_is_swollen(band_weight(surface, &ranking.weights, band_from(thresholds[i])) /
                                ranking.total,
                            levels[i]))
            thresholds[i] = nextafter(thresholds[i], INFINITY);
    thresholds[SHADES - 1] = -DBL_MAX;
    ranking_free(&ranking);
    return true;
}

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
static Sampling plan_sampling(double from, double to, int cells, double cell, double grain)
{
    double first = clamped(floor(from), 0, cells - 1);
    double span = clamped(ceil(to), first + 1, cells) - first;
    double count = ceil(span / clamped(floor(grain / cell), 1, span));

    return (Sampling){first, span / count, (int)count};
}

static int sampled_line(Sampling sampling, int index)
{
    return (int)(sampling.first + (index + 0.5) * sampling.stride);
}

/* Takes the middle cell of each block: its best would make every zone look larger than it is. */
static Surface sampled(const View *view, const Surface *surface, double grain)
{
    const Grid *full = &surface->grid;
    Point cell = cell_pixels(view, full);
    Sampling across = plan_sampling((view->window.left - full->left) / full->cell_width,
                                    (view->window.right - full->left) / full->cell_width,
                                    full->columns, cell.x, grain);
    Sampling down = plan_sampling((full->top - view->window.top) / full->cell_height,
                                  (full->top - view->window.bottom) / full->cell_height, full->rows,
                                  cell.y, grain);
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
            surface_set(&sample, cell_index(&grid, column, row),
                        surface_at(surface, cell_index(full, sampled_line(across, column),
                                                       sampled_line(down, row))));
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
    const char *stroke = shade < OUTLINED_SHADES ? "#3b0f70" : shade < SHADES - 1 ? "none" : "#999";

    markup_add(svg, "<path class='shade' fill='%s' stroke='%s' d='", heat_shades[shade].colour,
               stroke);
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

/* The runs around the peak's, as far up and down as each row's overlap those found so far. */
static Box piece_around(const Grid *grid, const Runs *runs, size_t peak)
{
    Run found = {cell_row(grid, peak), cell_column(grid, peak), cell_column(grid, peak) + 1};
    int last_row = found.row;

    for (int pass = 0; pass < 4; pass++)
        for (size_t i = 0; i < runs->count; i++)
        {
            Run run = runs->items[pass % 2 ? runs->count - 1 - i : i];

            host_tick_at(i);
            if (run.row < found.row - 1 || run.row > last_row + 1 || run.end < found.first ||
                run.first > found.end)
                continue;
            found = (Run){(int)lesser(found.row, run.row), (int)lesser(found.first, run.first),
                          (int)greater(found.end, run.end)};
            last_row = (int)greater(last_row, run.row);
        }
    return box_with(box_at(grid_center(grid, found.first - 4, found.row - 4)),
                    grid_center(grid, found.end + 3, last_row + 4));
}

Box heat_core(const Surface *surface, double level)
{
    Runs runs = band_runs(surface, band_from(zone_threshold(surface, RULE_AREA, level)));
    Box core = piece_around(&surface->grid, &runs, surface_peak(surface));

    host_free(runs.items);
    return core;
}

bool draw_heat(Markup *svg, const View *view, const Surface *surface)
{
    double thresholds[SHADES];
    double grain = FINEST_CELL;

    if (!shade_thresholds(surface, thresholds))
        return false;
    markup_add(svg, "<g " PATH_TRANSFORM " fill-rule='evenodd' stroke-width='2.8' "
                    "stroke-opacity='.75' stroke-linejoin='round'>");
    for (size_t start = svg->length;; svg->length = start)
    {
        Surface sample = sampled(view, surface, grain);
        bool fits = draw_shades(svg, view, &sample, thresholds);

        surface_free(&sample);
        if (fits)
            break;
        grain *= 1.5;
    }
    markup_add(svg, "</g>");
    return grain > FINEST_CELL;
}

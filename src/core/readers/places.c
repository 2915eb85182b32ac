#include "core/readers/places.h"

#include "core/host/host.h"

/* A polygon drawn along grid lines must not take in the cells beyond them through rounding. */
#define EDGE_SLACK 1e-6

typedef struct
{
    const Grid *grid;
    RunVisitor visit;
    void *context;
    double shift; /* of x, by whole turns */
} Visit;

static Point in_cells(const Grid *grid, Point point, double shift)
{
    return (Point){(point.x + shift - grid->left) / grid->cell_width,
                   (grid->top - point.y) / grid->cell_height};
}

static int line_at(double position, int count)
{
    return (int)clamped(position, 0, count - 1);
}

size_t grid_cell_at(const Grid *grid, Point point)
{
    Box extent = grid_extent(grid);
    double turn = grid->frame.turn;

    if (turn > 0 && (point.x < extent.left || point.x > extent.right))
        point.x -= turn * floor((point.x - extent.left) / turn);
    if (!(point.x >= extent.left && point.x <= extent.right && point.y >= extent.bottom &&
          point.y <= extent.top))
        return NO_CELL;

    Point at = in_cells(grid, point, 0);

    return cell_index(grid, line_at(at.x, grid->columns), line_at(at.y, grid->rows));
}

/* The columns, or rows, that an interval reaches into by more than `slack`. False if none. */
static bool reached(double one, double other, double slack, int count, int *first, int *end)
{
    double low = lesser(one, other) + slack;
    double high = greater(one, other) - slack;

    *first = line_at(low, count);
    *end = line_at(high, count) + 1;
    return high >= 0 && low <= count && *first < *end;
}

static double x_along(Point from, Point to, double y)
{
    if (y <= from.y || y >= to.y)
        return y <= from.y ? from.x : to.x;
    return from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x);
}

/* The ends are in cells. */
static void visit_segment(const Visit *visit, Point one, Point other, double slack)
{
    Point from = one.y <= other.y ? one : other;
    Point to = one.y <= other.y ? other : one;
    int first_row = 0;
    int end_row = 0;

    host_tick();
    if (!reached(from.y, to.y, slack, visit->grid->rows, &first_row, &end_row))
        return;
    for (Run run = {first_row, 0, 0}; run.row < end_row; run.row++)
    {
        double enters = from.y == to.y ? from.x : x_along(from, to, run.row);
        double leaves = from.y == to.y ? to.x : x_along(from, to, run.row + 1);

        if (reached(enters, leaves, slack, visit->grid->columns, &run.first, &run.end))
            visit->visit(visit->context, run);
    }
}

/* Works on the window of the grid around `extent`, so a small polygon costs little. */
static void visit_interior(const Visit *visit, const Shape *place, Box extent)
{
    const Grid *grid = visit->grid;
    Point from = in_cells(grid, (Point){extent.left, extent.top}, visit->shift);
    Point to = in_cells(grid, (Point){extent.right, extent.bottom}, visit->shift);
    Grid window = *grid;
    int left = 0;
    int top = 0;

    if (!reached(from.x, to.x, 0, grid->columns, &left, &window.columns) ||
        !reached(from.y, to.y, 0, grid->rows, &top, &window.rows))
        return;
    window.columns -= left;
    window.rows -= top;
    window.left += left * grid->cell_width;
    window.top -= top * grid->cell_height;

    uint8_t *inside = grid_cover(&window, place);

    for (int row = 0; row < window.rows; row++)
    {
        const uint8_t *marks = inside + cell_index(&window, 0, row);

        for (int first = 0, end = 0; first < window.columns; first = end)
        {
            while (end < window.columns && marks[end] == marks[first])
                end++;
            if (marks[first])
                visit->visit(visit->context, (Run){top + row, left + first, left + end});
        }
        host_tick();
    }
    host_free(inside);
}

static void visit_shifted(const Visit *visit, const Shape *place, bool edges)
{
    Box polygons = box_empty();

    for (const Part *part = place->parts; part < place->parts + place->part_count; part++)
    {
        const Point *points = place->points + part->first;
        bool ring = part->kind == PART_SHELL || part->kind == PART_HOLE;

        for (size_t i = 0; i < part->count; i++)
        {
            if (ring)
                polygons = box_with(polygons, points[i]);
            if (!ring || edges)
                visit_segment(visit, in_cells(visit->grid, points[i ? i - 1 : 0], visit->shift),
                              in_cells(visit->grid, points[i], visit->shift),
                              ring ? EDGE_SLACK : 0);
        }
    }
    if (polygons.left < polygons.right)
        visit_interior(visit, place, polygons);
}

void place_visit(const Grid *grid, const Shape *place, bool edges, RunVisitor visit, void *context)
{
    int turns = grid->frame.turn > 0;

    for (int turn = -turns; turn <= turns; turn++)
        visit_shifted(&(Visit){grid, visit, context, turn * grid->frame.turn}, place, edges);
}

typedef struct
{
    const Surface *surface;
    size_t cell;
    double score;
} Best;

static void keep_best(void *context, Run run)
{
    Best *best = context;
    Stretch stretch = run_stretch(best->surface, run);

    for (size_t cell = stretch.first; cell < stretch.first + stretch.count; cell++)
        if (surface_at(best->surface, cell) > best->score)
            *best = (Best){best->surface, cell, surface_at(best->surface, cell)};
}

size_t place_best_cell(const Surface *surface, const Shape *place)
{
    const Grid *grid = &surface->grid;
    Best best = {surface, NO_CELL, -(double)INFINITY};
    Box extent = shape_extent(place);

    /* A polygon within the slack of a grid line would otherwise be in no cell. */
    if (extent.right - extent.left <= 2 * EDGE_SLACK * grid->cell_width &&
        extent.top - extent.bottom <= 2 * EDGE_SLACK * grid->cell_height && place->point_count > 0)
    {
        size_t cell = grid_cell_at(grid, place->points[0]);

        return isnan(cell_score(surface, cell)) ? NO_CELL : cell;
    }
    place_visit(grid, place, true, keep_best, &best);
    return best.cell;
}

static double distance_to_box(const Frame *frame, Box box, Point point)
{
    Point nearest = {clamped(point.x, box.left, box.right), clamped(point.y, box.bottom, box.top)};

    return frame_distance(frame, METRIC_EUCLIDEAN, nearest, point);
}

/* A segment is nearest to a box at an end, abreast of a corner, or where it crosses a side. */
static double segment_distance(const Frame *frame, Box box, Point from, Point to)
{
    Point step = {to.x - from.x, to.y - from.y};
    Point scale = frame_scale_at(frame, clamped(from.y, box.bottom, box.top));
    Point metres = {step.x * scale.x, step.y * scale.y};
    double length = metres.x * metres.x + metres.y * metres.y;
    double least = distance_to_box(frame, box, to);

    for (int i = 0; length > 0 && i < 4; i++)
    {
        Point corner = {(i & 1 ? box.left : box.right) - from.x,
                        (i & 2 ? box.top : box.bottom) - from.y};
        double shares[] = {(corner.x * scale.x * metres.x + corner.y * scale.y * metres.y) / length,
                           corner.x / step.x, corner.y / step.y};

        for (int k = 0; k < 3; k++)
            if (shares[k] > 0 && shares[k] < 1)
                least = lesser(least, distance_to_box(frame, box,
                                                      (Point){from.x + shares[k] * step.x,
                                                              from.y + shares[k] * step.y}));
    }
    return least;
}

static bool covers(const Frame *frame, const Shape *place, Point point)
{
    double side = 1e-9 * (fabs(point.x) + fabs(point.y)) + 1e-90;
    Grid cell = {*frame, point.x - side / 2, point.y + side / 2, side, side, 1, 1};
    uint8_t *inside = grid_cover(&cell, place);
    bool covered = inside[0];

    host_free(inside);
    return covered;
}

double place_distance(const Frame *frame, Box from, const Shape *place)
{
    double least = INFINITY;

    if (place->point_count > place->part_count && covers(frame, place, box_middle(from)))
        return 0;
    for (const Part *part = place->parts; part < place->parts + place->part_count; part++)
        for (size_t i = part->first; i < part->first + part->count; i++)
        {
            Point previous = place->points[i > part->first ? i - 1 : i];

            least = lesser(least, segment_distance(frame, from, previous, place->points[i]));
            host_tick_at(i);
        }
    return least;
}

/*
 * Each run has two sides, a left one that the outline follows down and a right one that it follows
 * up. Linking the sides along each line between two rows gives the rings. Runs that share an edge
 * form one polygon.
 */
#include "core/readers/outline.h"

#include "core/host/host.h"
#include "core/readers/seam.h"

#define NO_SIDE UINT32_MAX

enum
{
    /* At five points a run, the geometry stays under PostgreSQL's gigabyte. */
    MAX_OUTLINE_RUNS = 8000000
};

typedef struct
{
    const Run *runs;
    uint32_t count;
    uint32_t *polygon; /* for each run, the first run of its polygon */
    uint32_t *next;    /* for each side (2 * run, + 1 on the right), the one that follows it */
} Tracing;

/* Some consecutive runs, or sides. */
typedef struct
{
    uint32_t first, end;
} Span;

static int side_column(const Tracing *tracing, uint32_t side)
{
    return side % 2 ? tracing->runs[side / 2].end : tracing->runs[side / 2].first;
}

static uint32_t first_of_polygon(uint32_t *polygon, uint32_t run)
{
    for (; polygon[run] != run; run = polygon[run])
        polygon[run] = polygon[polygon[run]];
    return run;
}

static void group_runs(Tracing *tracing)
{
    const Run *runs = tracing->runs;
    uint32_t *polygon = tracing->polygon;
    uint32_t above = 0;

    for (uint32_t run = 0; run < tracing->count; run++)
    {
        int row = runs[run].row - 1;

        polygon[run] = run;
        while (runs[above].row < row ||
               (runs[above].row == row && runs[above].end <= runs[run].first))
            above++;
        for (uint32_t other = above; runs[other].row == row && runs[other].first < runs[run].end;
             other++)
        {
            uint32_t one = first_of_polygon(polygon, run);
            uint32_t two = first_of_polygon(polygon, other);

            polygon[one > two ? one : two] = one > two ? two : one;
        }
        host_tick_at(run);
    }
    for (uint32_t run = 0; run < tracing->count; run++)
        polygon[run] = polygon[polygon[run]];
}

/*
 * Where two cells touch only at a corner, rings must not touch themselves. So cells of different
 * polygons are kept apart there, and cells of one polygon are joined, which closes a hole.
 */
static bool upper_side_first(const Tracing *tracing, uint32_t upper, uint32_t lower)
{
    if (side_column(tracing, upper) != side_column(tracing, lower))
        return side_column(tracing, upper) < side_column(tracing, lower);
    return (upper % 2 == 1) == (tracing->polygon[upper / 2] != tracing->polygon[lower / 2]);
}

/* From left to right, the sides that end on one line pair up. */
static void link_sides(Tracing *tracing, Span upper, Span lower)
{
    uint32_t waiting = NO_SIDE;

    while (upper.first < upper.end || lower.first < lower.end)
    {
        bool from_above =
            lower.first == lower.end ||
            (upper.first < upper.end && upper_side_first(tracing, upper.first, lower.first));
        uint32_t side = from_above ? upper.first++ : lower.first++;
        bool arrives = from_above == (side % 2 == 0);

        if (waiting != NO_SIDE)
            tracing->next[arrives ? side : waiting] = arrives ? waiting : side;
        waiting = waiting == NO_SIDE ? side : NO_SIDE;
        host_tick_at(side);
    }
}

static void link_rows(Tracing *tracing)
{
    const Span none = {0, 0};
    Span upper = none;

    for (uint32_t first = 0, end = 0; first < tracing->count; first = end)
    {
        int row = tracing->runs[first].row;

        while (end < tracing->count && tracing->runs[end].row == row)
            end++;
        if (first > 0 && tracing->runs[first - 1].row < row - 1)
        {
            link_sides(tracing, upper, none);
            upper = none;
        }
        link_sides(tracing, upper, (Span){2 * first, 2 * end});
        upper = (Span){2 * first, 2 * end};
    }
    link_sides(tracing, upper, none);
}

/* Each ring as its first side, keyed so that a shell sorts just before its holes. */
static Keyed *find_rings(const Tracing *tracing, size_t *count)
{
    uint8_t *seen = NEW_ZEROED(uint8_t, 2 * (size_t)tracing->count);
    Keyed *rings = NULL;
    size_t capacity = 0;
    size_t steps = 0;

    for (uint32_t first = 0; first < 2 * tracing->count; first++)
    {
        if (seen[first])
            continue;

        uint32_t polygon = tracing->polygon[first / 2];

        GROW(rings, capacity, *count + 1);
        rings[(*count)++] = (Keyed){polygon, first};
        for (uint32_t side = first; !seen[side]; side = tracing->next[side])
        {
            seen[side] = 1;
            host_tick_at(steps++);
        }
    }
    host_free(seen);
    sort_keyed(rings, *count);
    return rings;
}

/* Returns the number of corners, and writes them unless `corners` is NULL. */
static size_t walk_ring(const Tracing *tracing, const Grid *grid, const double *edges,
                        uint32_t first, Point *corners)
{
    size_t count = 0;
    size_t steps = 0;
    uint32_t side = first;

    do
    {
        int from = side_column(tracing, side);
        int to = side_column(tracing, tracing->next[side]);

        if (from != to && corners)
        {
            double y = row_edge(grid, tracing->runs[side / 2].row + (side % 2 == 0));

            corners[count] = (Point){edges[from], y};
            corners[count + 1] = (Point){edges[to], y};
        }
        count += from != to ? 2 : 0;
        side = tracing->next[side];
        host_tick_at(steps++);
    } while (side != first);
    return count;
}

static Shape trace(const Grid *grid, const Runs *runs, const double *edges)
{
    Shape shape = {.srid = grid->frame.srid};
    Tracing tracing = {runs->items, (uint32_t)runs->count, NEW(uint32_t, runs->count),
                       NEW(uint32_t, 2 * runs->count)};
    size_t ring_count = 0;

    group_runs(&tracing);
    link_rows(&tracing);

    Keyed *rings = find_rings(&tracing, &ring_count);

    for (size_t i = 0; i < ring_count; i++)
    {
        uint32_t first = (uint32_t)rings[i].index;
        size_t count = walk_ring(&tracing, grid, edges, first, NULL);
        Point *corners = shape_add(&shape, first % 2 ? PART_HOLE : PART_SHELL, count + 1);

        walk_ring(&tracing, grid, edges, first, corners);
        corners[count] = corners[0];
        if (i % 64 == 0)
            host_tick();
    }
    host_free(rings);
    host_free(tracing.next);
    host_free(tracing.polygon);
    return shape;
}

Shape runs_outline(const Grid *grid, const Runs *runs, bool wrapped)
{
    if (runs->count > MAX_OUTLINE_RUNS)
        host_fail(FAULT_LIMIT, "Use a coarser or smoother surface, or a smaller zone.",
                  "a zone of %zu separate strips of cells is past the limit of 8 million",
                  runs->count);

    Columns columns = grid_columns(grid, wrapped);
    Runs moved = columns.cut ? runs_across_seam(&columns, runs) : (Runs){0};
    Shape shape = trace(grid, columns.cut ? &moved : runs, columns.edges);

    host_free(moved.items);
    host_free(columns.edges);
    return shape;
}

Shape band_outline(const Surface *surface, Band band, bool wrapped)
{
    Runs runs = band_runs(surface, band);
    Shape shape = runs_outline(&surface->grid, &runs, wrapped);

    host_free(runs.items);
    return shape;
}

Box wrapped_cell_box(const Grid *grid, int column, int row)
{
    Point center = grid_center(grid, column, row);
    Box box = grid_cell_box(grid, column, row);
    double moved = frame_wrap(&grid->frame, center).x - center.x;
    double shift = moved == 0 ? 0 : grid->frame.turn * round(moved / grid->frame.turn);

    return (Box){box.left + shift, row_edge(grid, row + 1), box.right + shift, row_edge(grid, row)};
}

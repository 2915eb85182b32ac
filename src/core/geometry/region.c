/*
 * A line sweeps up the polygons. Each gap between two neighbouring edges is one trapezoid for as
 * long as they stay neighbours, so there are only a few trapezoids for each vertex.
 */
#include "core/geometry/region.h"

#include <string.h>

#include "core/host/host.h"
#include "core/host/sort.h"

/* Over the earth, long things are measured in steps of this many radians. */
#define STEP_RADIANS (1.0 / 32)
#define MOST_STEPS 640

/* A site this share of the area's width and height from its edge is on it. */
#define EDGE_SHARE 1e-7

typedef struct
{
    Point low, high;
    bool opens;   /* the inside is on its right */
    double since; /* the y from which it has had its present neighbour on the right */
} RingEdge;

typedef struct
{
    Region *region;
    RingEdge **active; /* the edges that the line crosses, from left to right */
    size_t count;
} EdgeSweep;

static bool is_ring(const Part *part)
{
    return part->kind == PART_SHELL || part->kind == PART_HOLE;
}

static double between(double from, double to, double share)
{
    return from + share * (to - from);
}

static double edge_x(const RingEdge *edge, double y)
{
    return between(edge->low.x, edge->high.x, (y - edge->low.y) / (edge->high.y - edge->low.y));
}

static double ground_density(const Frame *frame, double y)
{
    Point scale = frame_scale_at(frame, y);

    return scale.x * scale.y * sqrt(1 - frame->skew * frame->skew);
}

static int steps_over(const Frame *frame, double length)
{
    double steps = frame->ground == GROUND_PLANE ? 1 : length * frame->y_radians / STEP_RADIANS;

    if (steps > MOST_STEPS)
        host_fail(FAULT_ARGUMENT, "Check its coordinates and its SRID.",
                  "area reaches far beyond the map of the earth");
    return steps > 1 ? (int)ceil(steps) : 1;
}

static void add_trapezoid(Region *region, const RingEdge *left, const RingEdge *right,
                          double bottom, double top)
{
    Trapezoid piece = {bottom, top, edge_x(left, bottom), edge_x(left, top), 0, 0, 0, 0};
    double low = ground_density(&region->frame, bottom);
    double middle = ground_density(&region->frame, (bottom + top) / 2);
    double high = ground_density(&region->frame, top);

    piece.bottom_width = greater(edge_x(right, bottom) - piece.bottom_left, 0);
    piece.top_width = greater(edge_x(right, top) - piece.top_left, 0);

    double width = (piece.bottom_width + piece.top_width) / 2;

    if (!(width * (top - bottom) > 0))
        return;
    piece.ceiling = greater(low, high) * (region->frame.ground == GROUND_PLANE ? 1 : 1.001);
    piece.cumulated = width * (top - bottom) * piece.ceiling +
                      (region->count > 0 ? region->pieces[region->count - 1].cumulated : 0);
    /* Simpson's rule. */
    region->area += (piece.bottom_width * low + 4 * width * middle + piece.top_width * high) / 6 *
                    (top - bottom);
    GROW(region->pieces, region->capacity, region->count + 1);
    region->pieces[region->count++] = piece;
}

/* Ends, at height y, the gap just before position `place`, and begins it anew. */
static void close_gap(EdgeSweep *sweep, size_t place, double y)
{
    if (place == 0)
        return;

    RingEdge *left = sweep->active[place - 1];

    if (left->opens && place < sweep->count && y > left->since)
    {
        int steps = steps_over(&sweep->region->frame, y - left->since);

        for (int step = 0; step < steps; step++)
            add_trapezoid(sweep->region, left, sweep->active[place],
                          between(left->since, y, (double)step / steps),
                          between(left->since, y, (step + 1.0) / steps));
    }
    left->since = y;
}

/* Edges may meet at their ends, so they are compared halfway along the heights they share. */
static size_t place_of(const EdgeSweep *sweep, const RingEdge *edge)
{
    size_t low = 0;

    for (size_t high = sweep->count; low < high;)
    {
        size_t middle = (low + high) / 2;
        const RingEdge *other = sweep->active[middle];
        double y = (greater(edge->low.y, other->low.y) + lesser(edge->high.y, other->high.y)) / 2;

        if (edge_x(other, y) < edge_x(edge, y))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert_edge(EdgeSweep *sweep, RingEdge *edge)
{
    size_t place = place_of(sweep, edge);

    close_gap(sweep, place, edge->low.y);
    memmove(&sweep->active[place + 1], &sweep->active[place],
            (sweep->count++ - place) * sizeof(RingEdge *));
    sweep->active[place] = edge;
}

static void remove_edge(EdgeSweep *sweep, const RingEdge *edge)
{
    size_t place = place_of(sweep, edge);

    /* Rounding may have left a sliver's two sides out of order. */
    while (place == sweep->count || sweep->active[place] != edge)
        place = place < sweep->count ? place + 1 : 0;
    close_gap(sweep, place, edge->high.y);
    close_gap(sweep, place + 1, edge->high.y);
    memmove(&sweep->active[place], &sweep->active[place + 1],
            (--sweep->count - place) * sizeof(RingEdge *));
}

/* The edges that are not level. */
static size_t collect_edges(const Shape *shape, RingEdge *edges)
{
    size_t count = 0;

    for (size_t index = 0; index < shape->part_count; index++)
    {
        const Part *part = &shape->parts[index];
        const Point *points = shape->points + part->first;
        bool inside_on_left = (ring_area(points, part->count) > 0) == (part->kind == PART_SHELL);

        for (size_t i = 1; is_ring(part) && i < part->count; i++)
        {
            bool falls = points[i].y < points[i - 1].y;
            Point low = points[falls ? i : i - 1];

            if (points[i].y != points[i - 1].y)
                edges[count++] =
                    (RingEdge){low, points[falls ? i - 1 : i], falls == inside_on_left, low.y};
            host_tick_at(part->first + i);
        }
    }
    return count;
}

Region region_of(const Shape *shape, const Frame *frame)
{
    Region region = {.frame = *frame};
    RingEdge *edges = NEW(RingEdge, shape->point_count);
    size_t count = collect_edges(shape, edges);
    EdgeSweep sweep = {&region, NEW(RingEdge *, count), 0};
    Keyed *ends = NEW(Keyed, 2 * count);

    /* The sort is stable, so at one height edges leave before others join. */
    for (size_t i = 0; i < 2 * count; i++)
    {
        ends[i] = (Keyed){i < count ? edges[i].high.y : edges[i - count].low.y, i};
        host_tick_at(i);
    }
    sort_keyed(ends, 2 * count);
    for (size_t i = 0; i < 2 * count; i++)
    {
        if (ends[i].index < count)
            remove_edge(&sweep, &edges[ends[i].index]);
        else
            insert_edge(&sweep, &edges[ends[i].index - count]);
        host_tick();
    }
    host_free(ends);
    host_free((void *)sweep.active);
    host_free(edges);
    if (!(region.area > 0))
        host_fail(FAULT_ARGUMENT, "Give a polygon with some width and height.",
                  "area covers no ground");
    return region;
}

static const Trapezoid *draw_trapezoid(const Region *region, Random *random)
{
    double target = random_uniform(random) * region->pieces[region->count - 1].cumulated;
    const Trapezoid *piece = region->pieces;

    for (size_t span = region->count; span > 1; span -= span / 2)
        piece += piece[span / 2 - 1].cumulated < target ? span / 2 : 0;
    return piece;
}

/* The share of the height below which lies `share` of a trapezoid's area. */
static double height_share(const Trapezoid *piece, double share)
{
    double bottom = piece->bottom_width / (piece->bottom_width + piece->top_width);
    double top = 1 - bottom;

    return share / (bottom + sqrt(between(bottom * bottom, top * top, share)));
}

Point region_draw(const Region *region, Random *random)
{
    for (;;)
    {
        const Trapezoid *piece = draw_trapezoid(region, random);
        double up = height_share(piece, random_uniform(random));
        double y = between(piece->bottom, piece->top, up);
        double x = between(piece->bottom_left, piece->top_left, up) +
                   random_uniform(random) * between(piece->bottom_width, piece->top_width, up);

        /* Toward a pole a square unit holds less ground, and must get fewer points. */
        if (region->frame.ground == GROUND_PLANE ||
            random_uniform(random) * piece->ceiling <= ground_density(&region->frame, y))
            return (Point){x, y};
    }
}

static double edge_length(const Frame *frame, Point from, Point to)
{
    if (frame->ground == GROUND_PLANE)
        return frame_distance(frame, METRIC_EUCLIDEAN, from, to);

    int steps = steps_over(frame, fabs(to.y - from.y));
    double length = 0;

    for (int step = 0; step < steps; step++)
    {
        Point scale = frame_scale_at(frame, between(from.y, to.y, (step + 0.5) / steps));

        length += hypot((to.x - from.x) * scale.x, (to.y - from.y) * scale.y) / steps;
    }
    return length;
}

double shape_perimeter(const Shape *shape, const Frame *frame)
{
    double length = 0;

    for (size_t index = 0; index < shape->part_count; index++)
    {
        const Part *part = &shape->parts[index];

        for (size_t i = part->first + 1; is_ring(part) && i < part->first + part->count; i++)
        {
            length += edge_length(frame, shape->points[i - 1], shape->points[i]);
            host_tick_at(i);
        }
    }
    return length;
}

enum
{
    ODD_CROSSINGS = 1,
    ON_EDGE = 2
};

/* Marks the sites from which a ray straight up crosses this edge, and those that lie on it. */
static void cross_edge(const Events *events, Point left, Point right, double margin,
                       unsigned char *marks)
{
    const Site *sites = events->sites;
    Point along = {right.x - left.x, right.y - left.y};
    double length = hypot(along.x, along.y);
    int first = 0;

    for (int span = events->site_count; span > 1; span -= span / 2)
        first += sites[first + span / 2].at.x < left.x - margin ? span / 2 : 0;
    for (int i = first; i < events->site_count && sites[i].at.x <= right.x + margin; i++)
    {
        Point at = sites[i].at;
        double above = along.x * (at.y - left.y) - along.y * (at.x - left.x);

        if (at.x >= left.x && at.x < right.x && above < 0)
            marks[i] ^= ODD_CROSSINGS;
        if (fabs(above) <= margin * length && at.x >= left.x - margin &&
            fabs(at.y - (left.y + right.y) / 2) <= fabs(along.y) / 2 + margin)
            marks[i] |= ON_EDGE;
        host_tick_at((size_t)i);
    }
}

int count_sites_outside(const Events *events, const Shape *area, int *first)
{
    unsigned char *marks = NEW_ZEROED(unsigned char, events->site_count);
    Box extent = shape_extent(area);
    double margin = EDGE_SHARE * (extent.right - extent.left + extent.top - extent.bottom);
    int outside = 0;

    for (size_t index = 0; index < area->part_count; index++)
    {
        const Part *part = &area->parts[index];
        const Point *points = area->points + part->first;

        for (size_t i = 1; is_ring(part) && i < part->count; i++)
        {
            bool forward = points[i - 1].x < points[i].x;

            cross_edge(events, points[forward ? i - 1 : i], points[forward ? i : i - 1], margin,
                       marks);
            host_tick();
        }
    }
    for (int i = 0; i < events->site_count; i++)
        if (marks[i] == 0 && (outside++ == 0 || events->sites[i].ordinal < *first))
            *first = events->sites[i].ordinal;
    host_free(marks);
    return outside;
}

void warn_of_sites_outside(const Events *events, const Shape *area)
{
    int first = 0;
    int outside = count_sites_outside(events, area, &first);

    if (outside > 0)
        host_remark(REMARK_WARNING,
                    "Chance is modelled inside the area only. Widen it, or leave those events out.",
                    "%d of %d sites %s outside area, the first being %s", outside,
                    events->site_count, outside == 1 ? "lies" : "lie",
                    element_name(events->particulars, first, NULL).text);
}

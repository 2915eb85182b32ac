#include "core/models/network_edges.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/parallel.h"
#include "core/models/network_keys.h"

enum
{
    MEASURE_BLOCK = 4096
};

typedef struct
{
    const Streets *streets;
    Point *flat;
    double *steps;  /* metres from the vertex before; 0 where a line starts */
    int *junctions; /* of each vertex, or -1; in numbered streets, of each end of each row */
    Numbering distinct_edges;
    Edges cut;
} Cutter;

static bool same_point(Point a, Point b)
{
    return a.x == b.x && a.y == b.y;
}

static double checked_cost(double cost, const char *column)
{
    if (isnan(cost))
        host_fail(FAULT_DATA, "A closed direction has a negative cost, as in pgRouting.",
                  "%s is NaN in a row of streets", column);
    if (isfinite(cost) && cost > MAX_COORDINATE)
        host_fail(FAULT_RANGE, "A closed direction has a negative cost, as in pgRouting.",
                  "%s is over 1e100 in a row of streets", column);
    return cost < 0 ? (double)INFINITY : cost + 0.0;
}

static void add_line(Streets *streets, const Point *points, size_t count)
{
    Shape *lines = &streets->lines;

    if (lines->point_count + count > MAX_STREET_VERTICES)
        host_fail(FAULT_LIMIT, "Select only the streets around the events.",
                  "streets is past the limit of 20 million vertices");

    Point *kept = shape_add(lines, PART_LINE, count);
    size_t distinct = 0;

    for (size_t i = 0; i < count; i++)
    {
        /* Point by point, so that a vertex gets the same bits in every line. */
        Point point = frame_unwrap(&streets->frame, points[i]);

        if (distinct == 0 || !same_point(point, kept[distinct - 1]))
            kept[distinct++] = (Point){point.x + 0.0, point.y + 0.0};
        host_tick_at(i);
    }
    /* A line of no length can still link two numbered junctions. */
    if (distinct == 1 && !streets->numbered)
        distinct = 0;
    lines->point_count -= count - distinct;
    lines->parts[lines->part_count - 1].count = distinct;
    lines->part_count -= distinct == 0;
}

void streets_add(Streets *streets, const Shape *shape, Street street)
{
    street.first = streets->lines.point_count;
    if (streets->costed)
    {
        street.costs[0] = checked_cost(street.costs[0], "cost");
        street.costs[1] = checked_cost(street.costs[1], "reverse_cost");
        if (isinf(street.costs[0]) && isinf(street.costs[1]))
            return;
    }
    for (size_t i = 0; i < shape->part_count; i++)
    {
        const Part *part = &shape->parts[i];

        if (part->kind == PART_LINE)
            add_line(streets, shape->points + part->first, part->count);
        else if (part->kind != PART_POINT)
            host_fail(FAULT_DATA, "Select only lines, or use ST_Boundary to go round a square.",
                      "geom is a polygon in a row of streets");
        host_tick_at(i);
    }
    if (streets->lines.point_count == street.first)
        return;
    street.last = streets->lines.point_count - 1;
    GROW(streets->rows, streets->capacity, streets->count + 1);
    streets->rows[streets->count++] = street;
}

static void measure_block(void *context, int block)
{
    const Cutter *cutter = context;
    const Frame *frame = &cutter->streets->frame;
    const Shape *lines = &cutter->streets->lines;
    size_t first = (size_t)block * MEASURE_BLOCK;

    for (size_t i = first; i < first + MEASURE_BLOCK && i < lines->point_count; i++)
    {
        double step =
            frame_distance(frame, METRIC_EUCLIDEAN, lines->points[i - (i > 0)], lines->points[i]);

        cutter->flat[i] = frame_flatten(frame, lines->points[i]);
        cutter->steps[i] = step < MIN_DISTANCE ? 0 : step;
    }
}

static void measure(Cutter *cutter)
{
    const Shape *lines = &cutter->streets->lines;
    double nanoseconds = cutter->streets->frame.ground == GROUND_PLANE ? 10 : 250;

    cutter->flat = NEW(Point, lines->point_count);
    cutter->steps = NEW(double, lines->point_count);
    parallel_for((int)(lines->point_count / MEASURE_BLOCK + 1),
                 nanoseconds * (double)lines->point_count, measure_block, cutter);
    for (size_t i = 0; i < lines->part_count; i++)
    {
        cutter->steps[lines->parts[i].first] = 0;
        host_tick_at(i);
    }
}

/* A junction is where a line ends, or a vertex that comes twice. */
static void find_shared_vertices(Cutter *cutter)
{
    const Shape *lines = &cutter->streets->lines;
    Numbering vertices = numbering_new(lines->point_count);
    bool *joins = NEW_ZEROED(bool, lines->point_count);

    cutter->junctions = NEW(int, lines->point_count);
    for (const Part *part = lines->parts; part < lines->parts + lines->part_count; part++)
        for (size_t i = part->first, last = i + part->count - 1; i <= last; i++)
        {
            int known = vertices.count;
            int vertex = number_of(&vertices, point_key(lines->points[i]));

            joins[vertex] = vertex < known || i == part->first || i == last;
            cutter->junctions[i] = vertex;
            host_tick_at(i);
        }
    for (size_t i = 0; i < lines->point_count; i++)
    {
        cutter->junctions[i] = joins[cutter->junctions[i]] ? cutter->junctions[i] : -1;
        host_tick_at(i);
    }
    cutter->cut.junction_count = vertices.count;
    host_free(joins);
    numbering_free(&vertices);
}

static Point row_end(const Streets *streets, size_t row, size_t end)
{
    return streets->lines.points[end ? streets->rows[row].last : streets->rows[row].first];
}

/* False unless all the lines that name a junction meet at one point. */
static bool number_junctions(Cutter *cutter)
{
    const Streets *streets = cutter->streets;
    Numbering named = numbering_new(2 * streets->count);
    Point *places = NEW(Point, 2 * streets->count);
    bool agree = true;

    cutter->junctions = NEW(int, 2 * streets->count);
    for (size_t i = 0; i < 2 * streets->count; i++)
    {
        int known = named.count;
        int junction = number_of(&named, (Key){(uint64_t)streets->rows[i / 2].junctions[i % 2], 0});

        if (junction == known)
            places[junction] = row_end(streets, i / 2, i % 2);
        agree = agree && same_point(places[junction], row_end(streets, i / 2, i % 2));
        cutter->junctions[i] = junction;
        host_tick_at(i);
    }
    cutter->cut.junction_count = named.count;
    host_free(places);
    numbering_free(&named);
    return agree;
}

/*
 * pgRouting never looks at a line, so tables hold some that run from target to source. Each row
 * votes for both its ends as the place of both its junctions; the true places get the most votes.
 */
static void turn_backward_rows(Cutter *cutter, Street *rows)
{
    size_t count = cutter->streets->count;
    Numbering pairs = numbering_new(4 * count);
    int *ballots = NEW(int, 4 * count);
    int *votes = NEW_ZEROED(int, 4 * count);

    for (size_t i = 0; i < 4 * count; i++)
    {
        Key end = point_key(row_end(cutter->streets, i / 4, i % 2));

        ballots[i] = number_of(&pairs, (Key){(uint64_t)cutter->junctions[i / 2], key_hash(end)});
        votes[ballots[i]]++;
        host_tick_at(i);
    }
    for (size_t i = 0; i < count; i++)
    {
        const int *ballot = ballots + 4 * i;
        int *ends = cutter->junctions + 2 * i;
        Street row = rows[i];
        int source = ends[0];

        host_tick_at(i);
        if (votes[ballot[1]] + votes[ballot[2]] <= votes[ballot[0]] + votes[ballot[3]])
            continue;
        ends[0] = ends[1];
        ends[1] = source;
        rows[i].costs[0] = row.costs[1];
        rows[i].costs[1] = row.costs[0];
    }
    host_free(votes);
    host_free(ballots);
    numbering_free(&pairs);
}

/* Every edge starts at its lesser end, so that a line and its reverse give the same bits. */
static bool runs_backward(const Point *points, size_t first, size_t last)
{
    for (; first < last && same_point(points[first], points[last]); first++, last--)
        host_tick_at(first);
    return comes_before(points[last], points[first]);
}

static double length_between(const Cutter *cutter, size_t first, size_t last, bool backward)
{
    double length = 0;

    for (size_t i = 0; i < last - first; i++)
    {
        length += cutter->steps[backward ? last - i : first + 1 + i];
        host_tick_at(i);
    }
    return length;
}

static void add_segments(Cutter *cutter, size_t first, size_t last, bool backward, int edge)
{
    double length = cutter->cut.edges[edge].length;
    double done = 0;

    for (size_t i = 0; i < last - first; i++)
    {
        size_t vertex = backward ? last - i : first + 1 + i;
        Point ends[2] = {cutter->flat[vertex - !backward], cutter->flat[vertex - backward]};
        double along[2] = {done, done + cutter->steps[vertex]};
        bool swap = comes_before(ends[1], ends[0]);

        if (cutter->steps[vertex] > 0)
            cutter->cut.segments[cutter->cut.segment_count++] = (Segment){
                {ends[swap], ends[!swap]}, {along[swap] / length, along[!swap] / length}, edge};
        done = along[1];
        host_tick_at(i);
    }
}

/* Adds the stretch of `row` between two vertices, or merges it with its double. */
static void add_edge(Cutter *cutter, const Street *row, double row_length, size_t first,
                     size_t last, const int ends[2])
{
    const Streets *streets = cutter->streets;
    bool backward =
        first == last ? ends[0] > ends[1] : runs_backward(streets->lines.points, first, last);
    Edge edge = {.ends = {ends[backward], ends[!backward]}, .rate = 1};

    edge.length = length_between(cutter, first, last, backward);
    edge.costs[0] = edge.costs[1] = edge.length;
    if (streets->costed)
    {
        double share = row_length == 0 || streets->numbered ? 1 : edge.length / row_length;

        for (int end = 0; end < 2; end++)
        {
            double cost = row->costs[end != backward];

            edge.costs[end] = isinf(cost) ? cost : cost * share;
        }
        edge.rate = lesser(row->costs[0], row->costs[1]) / greater(row_length, MIN_DISTANCE);
    }
    for (size_t i = first; i <= last; i++)
    {
        edge.tag += key_hash(point_key(streets->lines.points[i]));
        host_tick_at(i);
    }

    Key key = {(uint64_t)edge.ends[0] << 32 | (uint64_t)edge.ends[1], edge.tag};
    int number = number_of(&cutter->distinct_edges, key);
    Edge *kept = &cutter->cut.edges[number];

    if (number < cutter->cut.edge_count)
    {
        kept->costs[0] = lesser(kept->costs[0], edge.costs[0]);
        kept->costs[1] = lesser(kept->costs[1], edge.costs[1]);
        kept->rate = lesser(kept->rate, edge.rate);
        return;
    }
    if (streets->numbered)
        edge.tag += (uint64_t)row->junctions[0] + (uint64_t)row->junctions[1];
    cutter->cut.edges[cutter->cut.edge_count++] = edge;
    add_segments(cutter, first, last, backward, number);
}

static void cut_rows(Cutter *cutter)
{
    const Streets *streets = cutter->streets;
    const Part *part = streets->lines.parts;

    for (size_t i = 0; i < streets->count; i++)
    {
        const Street *row = &streets->rows[i];
        double length = length_between(cutter, row->first, row->last, false);

        if (streets->numbered)
        {
            add_edge(cutter, row, length, row->first, row->last, cutter->junctions + 2 * i);
            continue;
        }
        for (size_t start = row->first, vertex = start + 1; vertex <= row->last; vertex++)
        {
            int ends[2] = {cutter->junctions[start], cutter->junctions[vertex]};

            if (ends[1] < 0)
                continue;
            if (vertex == part->first + part->count)
                part++;
            else
                add_edge(cutter, row, length, start, vertex, ends);
            start = vertex;
        }
        part++;
    }
}

Edges streets_cut(Streets *streets)
{
    Cutter cutter = {.streets = streets};
    size_t most_segments = streets->lines.point_count - streets->lines.part_count;
    size_t most_edges = streets->numbered ? streets->count : most_segments;

    measure(&cutter);
    if (!streets->numbered)
        find_shared_vertices(&cutter);
    else if (!number_junctions(&cutter))
        turn_backward_rows(&cutter, streets->rows);
    cutter.distinct_edges = numbering_new(most_edges);
    cutter.cut.edges = NEW(Edge, most_edges);
    cutter.cut.segments = NEW(Segment, most_segments);
    cut_rows(&cutter);
    numbering_free(&cutter.distinct_edges);
    host_free(cutter.junctions);
    host_free(cutter.steps);
    host_free(cutter.flat);
    host_free(streets->lines.points);
    host_free(streets->lines.parts);
    host_free(streets->rows);
    return cutter.cut;
}

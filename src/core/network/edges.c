#include "core/network/edges.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/parallel.h"
#include "core/network/keys.h"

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
    Edges cut;
} Cutter;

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

static Key vertex_key(const void *points, size_t index)
{
    return point_key(((const Point *)points)[index]);
}

/* A junction is where a line ends, or a vertex that comes twice. */
static void find_shared_vertices(Cutter *cutter)
{
    const Shape *lines = &cutter->streets->lines;

    cutter->junctions =
        number_keys(lines->point_count, vertex_key, lines->points, &cutter->cut.junction_count);

    bool *joins = NEW(bool, cutter->cut.junction_count);
    int known = 0;

    for (const Part *part = lines->parts; part < lines->parts + lines->part_count; part++)
        for (size_t i = part->first, last = i + part->count - 1; i <= last; i++)
        {
            int vertex = cutter->junctions[i];

            joins[vertex] = vertex < known || i == part->first || i == last;
            known += vertex == known;
            host_tick_at(i);
        }
    for (size_t i = 0; i < lines->point_count; i++)
    {
        cutter->junctions[i] = joins[cutter->junctions[i]] ? cutter->junctions[i] : -1;
        host_tick_at(i);
    }
    host_free(joins);
}

static Point row_end(const Streets *streets, size_t row, size_t end)
{
    return streets->lines.points[end ? streets->rows[row].last : streets->rows[row].first];
}

static Key junction_key(const void *rows, size_t end)
{
    return (Key){(uint64_t)((const Street *)rows)[end / 2].junctions[end % 2], 0};
}

/* False unless all the lines that name a junction meet at one point. */
static bool number_junctions(Cutter *cutter)
{
    const Streets *streets = cutter->streets;

    cutter->junctions =
        number_keys(2 * streets->count, junction_key, streets->rows, &cutter->cut.junction_count);

    Point *places = NEW(Point, cutter->cut.junction_count);
    int known = 0;
    bool agree = true;

    for (size_t i = 0; agree && i < 2 * streets->count; i++)
    {
        if (cutter->junctions[i] == known)
            places[known++] = row_end(streets, i / 2, i % 2);
        agree = same_point(places[cutter->junctions[i]], row_end(streets, i / 2, i % 2));
        host_tick_at(i);
    }
    host_free(places);
    return agree;
}

static Key ballot_key(const void *context, size_t index)
{
    const Cutter *cutter = context;

    return (Key){(uint64_t)cutter->junctions[index / 2],
                 key_hash(point_key(row_end(cutter->streets, index / 4, index % 2)))};
}

/*
 * pgRouting never looks at a line, so tables hold some that run from target to source. Each row
 * votes for both its ends as the place of both its junctions; the true places get the most votes.
 */
static void turn_backward_rows(Cutter *cutter, Street *rows)
{
    size_t count = cutter->streets->count;
    int pairs = 0;
    int *ballots = number_keys(4 * count, ballot_key, cutter, &pairs);
    int *votes = NEW_ZEROED(int, pairs);

    for (size_t i = 0; i < 4 * count; i++)
    {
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

/* Adds the stretch of `row` between two vertices. */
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
    if (streets->numbered)
        edge.tag += (uint64_t)row->junctions[0] + (uint64_t)row->junctions[1];
    cutter->cut.edges[cutter->cut.edge_count] = edge;
    add_segments(cutter, first, last, backward, cutter->cut.edge_count++);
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

void edges_keep(Edges *cut, const int *numbers)
{
    int edges = 0;
    int segments = 0;

    for (int i = 0; i < cut->edge_count; i++)
    {
        if (numbers[i] >= 0)
            cut->edges[edges++] = cut->edges[i];
        host_tick_at((size_t)i);
    }
    if (edges == cut->edge_count)
        return;
    for (int i = 0; i < cut->segment_count; i++)
    {
        cut->segments[segments] = cut->segments[i];
        cut->segments[segments].edge = numbers[cut->segments[i].edge];
        segments += cut->segments[segments].edge >= 0;
        host_tick_at((size_t)i);
    }
    cut->segment_count = segments;
    cut->edge_count = edges;
}

static Key edge_key(const void *edges, size_t index)
{
    const Edge *edge = (const Edge *)edges + index;

    return (Key){(uint64_t)edge->ends[0] << 32 | (uint64_t)edge->ends[1], edge->tag};
}

/* The first of a set of doubles stays, at their least costs. */
static void merge_doubles(Edges *cut)
{
    int distinct = 0;
    int *numbers = number_keys((size_t)cut->edge_count, edge_key, cut->edges, &distinct);
    int *firsts = NEW(int, distinct);
    int known = 0;

    for (int i = 0; i < cut->edge_count; i++)
    {
        host_tick_at((size_t)i);
        if (numbers[i] == known)
        {
            firsts[known++] = i;
            continue;
        }

        Edge *kept = &cut->edges[firsts[numbers[i]]];

        kept->costs[0] = lesser(kept->costs[0], cut->edges[i].costs[0]);
        kept->costs[1] = lesser(kept->costs[1], cut->edges[i].costs[1]);
        kept->rate = lesser(kept->rate, cut->edges[i].rate);
        numbers[i] = -1;
    }
    edges_keep(cut, numbers);
    host_free(firsts);
    host_free(numbers);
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
    cutter.cut.edges = NEW(Edge, most_edges);
    cutter.cut.segments = NEW(Segment, most_segments);
    cut_rows(&cutter);
    host_free(cutter.junctions);
    host_free(cutter.steps);
    host_free(cutter.flat);
    host_tick();
    host_free(streets->lines.points);
    host_free(streets->lines.parts);
    host_free(streets->rows);
    merge_doubles(&cutter.cut);
    return cutter.cut;
}

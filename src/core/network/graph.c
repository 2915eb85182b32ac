#include "core/network/graph.h"

#include "core/host/host.h"
#include "core/host/parallel.h"
#include "core/host/sort.h"

#define FRAGMENT_SHARE 0.01
#define MANY_FRAGMENTS 0.25

/* Metres from any street beyond which a place is suspect. */
#define LONG_GAP 1000.0

#define JOINING_HINT                                                                               \
    "Lines join only where they share a vertex exactly, or a source or target. Node them with "    \
    "ST_Node, close gaps with ST_SnapToGrid, or select only the streets around the events."

enum
{
    FRAGMENT = UINT8_MAX,
    SNAP_BLOCK = 1024
};

typedef struct
{
    const Network *network;
    const Site *sites; /* or else: */
    const Map *map;
    int first_row;
    size_t *row_starts; /* counting from that row */
    size_t count;
    Spot *spots;
} Snapping;

static int root_of(int *parents, int junction)
{
    for (size_t steps = 0; parents[junction] != junction; steps++)
    {
        parents[junction] = parents[parents[junction]];
        junction = parents[junction];
        host_tick_at(steps);
    }
    return junction;
}

/* A forest with one tree for each piece. One-way streets join pieces as others do. */
static int *join_pieces(const Edges *cut)
{
    int *parents = NEW(int, cut->junction_count);

    for (int i = 0; i < cut->junction_count; i++)
    {
        parents[i] = i;
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < cut->edge_count; i++)
    {
        int a = root_of(parents, cut->edges[i].ends[0]);
        int b = root_of(parents, cut->edges[i].ends[1]);

        parents[a > b ? a : b] = a > b ? b : a;
        host_tick_at((size_t)i);
    }
    return parents;
}

static void judge_fragments(double share, int count)
{
    if (share > 0.5)
        host_fail(FAULT_DATA, JOINING_HINT,
                  "the streets are not joined: %.0f%% of their length is in %d fragments",
                  100 * share, count);
    if (share > MANY_FRAGMENTS)
        host_remark(REMARK_WARNING, JOINING_HINT,
                    "left out %.0f%% of the streets' length, which is in %d unjoined fragments",
                    100 * share, count);
}

/* Each junction's piece, or FRAGMENT. */
static uint8_t *find_pieces(const Edges *cut)
{
    int *parents = join_pieces(cut);
    double *lengths = NEW_ZEROED(double, cut->junction_count);
    uint8_t *pieces = NEW(uint8_t, cut->junction_count);
    double total = 0;
    double lost = 0;
    int fragment_count = 0;
    uint8_t piece_count = 0;

    for (int i = 0; i < cut->edge_count; i++)
    {
        lengths[root_of(parents, cut->edges[i].ends[0])] += cut->edges[i].length;
        total += cut->edges[i].length;
        host_tick_at((size_t)i);
    }
    /* A parent comes before its children. */
    for (int i = 0; i < cut->junction_count; i++)
    {
        if (parents[i] != i)
            pieces[i] = pieces[parents[i]];
        else if (lengths[i] >= FRAGMENT_SHARE * total)
            pieces[i] = piece_count++;
        else
        {
            pieces[i] = FRAGMENT;
            lost += lengths[i];
            fragment_count += lengths[i] > 0;
        }
        host_tick_at((size_t)i);
    }
    host_free(lengths);
    host_free(parents);
    judge_fragments(lost / total, fragment_count);
    return pieces;
}

static void drop_fragments(Edges *cut, const uint8_t *pieces)
{
    int *numbers = NEW(int, cut->edge_count);
    int edges = 0;

    for (int i = 0; i < cut->edge_count; i++)
    {
        numbers[i] = pieces[cut->edges[i].ends[0]] == FRAGMENT ? -1 : edges++;
        host_tick_at((size_t)i);
    }
    edges_keep(cut, numbers);
    host_free(numbers);
}

/* Numbers the junctions in the segments' order, so that a search stays within the cache. */
static void renumber_junctions(Network *network, const uint8_t *pieces)
{
    Edges *cut = &network->cut;
    int *numbers = NEW_ZEROED(int, cut->junction_count); /* from 1 */
    int count = 0;

    network->pieces = NEW(uint8_t, cut->junction_count);
    for (int i = 0; i < cut->segment_count + cut->edge_count; i++)
    {
        /* The second pass also finds the edges of no length, which have no segment. */
        bool rewrite = i >= cut->segment_count;
        int *ends = cut->edges[rewrite ? i - cut->segment_count : cut->segments[i].edge].ends;

        for (int end = 0; end < 2; end++)
        {
            if (numbers[ends[end]] == 0)
            {
                network->pieces[count] = pieces[ends[end]];
                numbers[ends[end]] = ++count;
            }
            if (rewrite)
                ends[end] = numbers[ends[end]] - 1;
        }
        host_tick_at((size_t)i);
    }
    cut->junction_count = count;
    host_free(numbers);
}

static void link_arcs(Network *network)
{
    const Edges *cut = &network->cut;
    int *firsts = NEW_ZEROED(int, cut->junction_count + 1);

    network->first_arcs = firsts;
    network->arcs = NEW(Arc, 2 * cut->edge_count);
    for (int i = 0; i < 2 * cut->edge_count; i++)
    {
        firsts[cut->edges[i / 2].ends[i % 2]]++;
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < cut->junction_count; i++)
    {
        firsts[i + 1] += firsts[i];
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < 2 * cut->edge_count; i++)
    {
        const Edge *edge = &cut->edges[i / 2];
        int end = i % 2;

        network->arcs[--firsts[edge->ends[end]]] =
            (Arc){edge->ends[!end], {edge->costs[end], edge->costs[!end]}};
        host_tick_at((size_t)i);
    }
}

/* The median is by length, so that it does not depend on how finely the streets are cut. */
static void find_median_rate(Network *network)
{
    const Edge *edges = network->cut.edges;
    size_t count = (size_t)network->cut.edge_count;
    Keyed *order = NEW(Keyed, count);
    double length = 0;
    double done = 0;

    for (size_t i = 0; i < count; i++)
    {
        order[i] = (Keyed){edges[i].rate, i};
        length += edges[i].length;
        host_tick_at(i);
    }
    sort_keyed(order, count);
    /* Just short of half, so that the order of these sums cannot decide an even split. */
    for (size_t i = 0; i < count && done < length * (0.5 - 1e-9); i++)
    {
        network->median_rate = order[i].key;
        done += edges[order[i].index].length;
        host_tick_at(i);
    }
    host_free(order);
}

Network network_build(Streets *streets)
{
    Network network = {.frame = streets->frame, .costed = streets->costed, .median_rate = 1};

    if (streets->count > 0)
        network.cut = streets_cut(streets);
    if (network.cut.segment_count == 0)
        host_fail(FAULT_DATA,
                  "Rows are left out if geom is NULL, empty or of no length, or if both of their "
                  "costs are negative.",
                  "streets returned no usable line");

    uint8_t *pieces = find_pieces(&network.cut);

    drop_fragments(&network.cut, pieces);
    network.tree = segment_tree(&network.cut);
    renumber_junctions(&network, pieces);
    host_free(pieces);
    link_arcs(&network);
    if (streets->costed)
        find_median_rate(&network);
    return network;
}

/* `previous` is the spot of some place nearby, or all zero. */
static Spot spot_at(const Network *network, Point place, Spot previous)
{
    place = frame_flatten(&network->frame, frame_unwrap(&network->frame, place));
    return nearest_spot(&network->tree, &network->cut, place, previous.segment);
}

static void snap_sites(void *context, int block)
{
    const Snapping *job = context;
    size_t first = (size_t)block * SNAP_BLOCK;
    Spot spot = {0};

    for (size_t i = first; i < first + SNAP_BLOCK && i < job->count; i++)
        job->spots[i] = spot = spot_at(job->network, job->sites[i].at, spot);
}

static void judge_gap(const Network *network, const Site *site, double gap, const char *name)
{
    Box extent = network->tree.boxes[network->tree.top][0];
    double diagonal = hypot(extent.right - extent.left, extent.top - extent.bottom);
    Point at = frame_wrap(&network->frame, site->at);

    if (gap > clamped(LONG_GAP, diagonal / 4, diagonal))
        host_fail(
            FAULT_DATA,
            "Check its coordinates, and that streets covers it with lines that join the rest.",
            "element %d of %s, at (%.10g, %.10g), is far outside the network: %.6g%s from "
            "the nearest street",
            site->ordinal, name, at.x, at.y, gap, network->frame.srid ? " m" : "");
    if (gap > LONG_GAP && network->frame.srid)
        host_remark(REMARK_WARNING,
                    "That part of each journey is taken as a straight line. Check that streets "
                    "covers it with lines that join the rest.",
                    "element %d of %s is %.0f m from the nearest street", site->ordinal, name, gap);
}

Spot *spots_of_sites(const Network *network, const Events *events, const char *name)
{
    Snapping job = {.network = network, .sites = events->sites};
    size_t farthest = 0;

    job.count = (size_t)events->site_count;
    job.spots = NEW(Spot, job.count);
    parallel_for((int)(job.count / SNAP_BLOCK + 1), 1000 * (double)job.count, snap_sites, &job);
    for (size_t i = 0; i < job.count; i++)
    {
        farthest = job.spots[i].gap > job.spots[farthest].gap ? i : farthest;
        host_tick_at(i);
    }
    judge_gap(network, &events->sites[farthest], job.spots[farthest].gap, name);
    return job.spots;
}

static void snap_row(void *context, int index)
{
    const Snapping *job = context;
    int row = job->first_row + index;
    const Grid *grid = &job->map->grid;
    size_t first = (size_t)row * (size_t)grid->columns;
    Spot *next = job->spots + job->row_starts[index];
    Spot spot = {0};

    for (int column = 0; column < grid->columns; column++)
    {
        if (!job->map->inside || job->map->inside[first + (size_t)column])
            *next++ = spot = spot_at(job->network, grid_center(grid, column, row), spot);
        if (column % SNAP_BLOCK == 0)
            host_tick();
    }
}

Spot *spots_of_cells(const Network *network, const Map *map, int first_row, int rows, size_t *count)
{
    Snapping job = {
        .network = network, .map = map, .first_row = first_row, .row_starts = NEW(size_t, rows)};
    size_t cell = (size_t)first_row * (size_t)map->grid.columns;

    for (int row = 0; row < rows; row++)
    {
        job.row_starts[row] = job.count;
        for (int column = 0; column < map->grid.columns; column++, cell++)
            job.count += !map->inside || map->inside[cell];
        host_tick();
    }
    job.spots = NEW(Spot, job.count);
    parallel_for(rows, 300 * (double)job.count, snap_row, &job);
    host_free(job.row_starts);
    *count = job.count;
    return job.spots;
}

#include "core/network/graph.h"

#include "core/host/host.h"
#include "core/host/sort.h"

#define FRAGMENT_SHARE 0.01

#define JOINING_HINT                                                                               \
    "Lines join only where they share a vertex exactly, or a source or target. Node them with "    \
    "ST_Node, close gaps with ST_SnapToGrid, or select only the streets around the events."

#define DIRECTIONS_HINT                                                                            \
    "Check which way the one-way lines are drawn, and that streets is not clipped too closely. A " \
    "closed direction has a negative cost."

enum
{
    FRAGMENT = UINT8_MAX
};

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

/* Each junction's piece, or FRAGMENT. */
static uint8_t *find_pieces(Network *network)
{
    const Edges *cut = &network->cut;
    int *parents = join_pieces(cut);
    double *lengths = NEW_ZEROED(double, cut->junction_count);
    uint8_t *pieces = NEW(uint8_t, cut->junction_count);
    double total = 0;
    double largest = 0;
    double lost = 0;
    uint8_t piece_count = 0;

    for (int i = 0; i < cut->edge_count; i++)
    {
        int root = root_of(parents, cut->edges[i].ends[0]);

        largest = greater(largest, lengths[root] += cut->edges[i].length);
        total += cut->edges[i].length;
        host_tick_at((size_t)i);
    }
    /* A parent comes before its children. */
    for (int i = 0; i < cut->junction_count; i++)
    {
        if (parents[i] != i)
            pieces[i] = pieces[parents[i]];
        else if (lengths[i] >= FRAGMENT_SHARE * total && is_district(lengths[i], largest))
            pieces[i] = piece_count++;
        else
        {
            pieces[i] = FRAGMENT;
            lost += lengths[i];
            network->fragment_count += lengths[i] > 0;
        }
        host_tick_at((size_t)i);
    }
    host_free(lengths);
    host_free(parents);
    network->fragment_share = lost / total;
    if (network->fragment_share > 0.5)
        host_fail(FAULT_DATA, JOINING_HINT,
                  "the streets are not joined: %.0f%% of their length is in %d fragments",
                  100 * network->fragment_share, network->fragment_count);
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

/* Places are put on segments, so an edge without any is only travelled. */
static void hide_dead_ends(Edges *cut, const int *components)
{
    int kept = 0;

    for (int i = 0; i < cut->segment_count; i++)
    {
        if (components[cut->segments[i].edge] != DEAD_END)
            cut->segments[kept++] = cut->segments[i];
        host_tick_at((size_t)i);
    }
    cut->segment_count = kept;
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
        /* The second pass also finds the edges that have no segment. */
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

static double median_edge_cost(const Edges *cut)
{
    double *costs = NEW(double, cut->edge_count);

    for (int i = 0; i < cut->edge_count; i++)
    {
        costs[i] = lesser(cut->edges[i].costs[0], cut->edges[i].costs[1]);
        host_tick_at((size_t)i);
    }

    double median = select_median(costs, (size_t)cut->edge_count);

    host_free(costs);
    return median;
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

    uint8_t *pieces = find_pieces(&network);

    drop_fragments(&network.cut, pieces);
    if (streets->costed)
    {
        find_median_rate(&network);
        network.components = strong_components(&network.cut, pieces, network.median_rate);
        hide_dead_ends(&network.cut, network.components.of_edges);
    }
    network.tree = segment_tree(&network.cut);
    renumber_junctions(&network, pieces);
    host_free(pieces);
    link_arcs(&network);
    network.median_cost = median_edge_cost(&network.cut);
    return network;
}

void network_remark(const Network *network)
{
    if (network->fragment_share > WORRYING_SHARE)
        host_remark(REMARK_WARNING, JOINING_HINT,
                    "left out %.0f%% of the streets' length, which is in %d unjoined fragments",
                    100 * network->fragment_share, network->fragment_count);
    if (network->components.dead_end_share > WORRYING_SHARE)
        host_remark(REMARK_WARNING, DIRECTIONS_HINT,
                    "%.0f%% of the streets' length cannot be both reached and left, so no place is "
                    "put on it",
                    100 * network->components.dead_end_share);
}

Box network_extent(const Network *network, const Frame *frame)
{
    Box flat = network->tree.boxes[network->tree.top][0];
    Box extent = box_empty();

    /* The corners, and the middles of the sides, which bulge over the earth. */
    for (int across = 0; across <= 2; across++)
        for (int up = 0; up <= 2; up++)
        {
            Point at = {flat.left + (flat.right - flat.left) * across / 2,
                        flat.bottom + (flat.top - flat.bottom) * up / 2};

            extent = box_with(extent, frame_unwrap(frame, frame_unflatten(&network->frame, at)));
        }
    return extent;
}

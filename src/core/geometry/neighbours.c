/*
 * A k-d tree (Bentley 1975), held in one array: each range is split at its middle element.
 */
#include "core/geometry/neighbours.h"

#include "core/host/parallel.h"
#include "core/host/sort.h"

enum
{
    AXES = 3,
    LEAF_SITES = 32,
    SITES_A_TASK = 2048
};

typedef struct
{
    double at[AXES];
    int site;
    int axis; /* that this node splits its range on */
} Node;

typedef struct
{
    const Events *events;
    Metric metric;
    int k;
    Node *nodes;
    double *distances;
} KdTree;

/* Euclidean distances stay squared until the search is over. */
typedef struct
{
    const KdTree *tree;
    const Node *from;
    double nearest[MAX_NEIGHBOURS];
} NeighbourSearch;

static int widest_axis(const Node *nodes, size_t count)
{
    double low[AXES] = {INFINITY, INFINITY, INFINITY};
    double high[AXES] = {-INFINITY, -INFINITY, -INFINITY};
    int widest = 0;

    for (size_t i = 0; i < count; i++)
    {
        for (int axis = 0; axis < AXES; axis++)
        {
            low[axis] = lesser(low[axis], nodes[i].at[axis]);
            high[axis] = greater(high[axis], nodes[i].at[axis]);
        }
        host_tick_at(i);
    }
    for (int axis = 1; axis < AXES; axis++)
        if (high[axis] - low[axis] > high[widest] - low[widest])
            widest = axis;
    return widest;
}

/* Moves the nodes before `median`, or with `or_at` up to it, to the front, and counts them. */
static size_t bring_forward(Node *nodes, size_t count, int axis, double median, bool or_at)
{
    size_t front = 0;

    for (size_t i = 0; i < count; i++)
    {
        Node node = nodes[i];

        nodes[i] = nodes[front];
        nodes[front] = node;
        front += or_at ? node.at[axis] <= median : node.at[axis] < median;
        host_tick_at(i);
    }
    return front;
}

static void build(Node *nodes, size_t count, double *values)
{
    if (count <= LEAF_SITES)
        return;

    int axis = widest_axis(nodes, count);
    size_t middle = count / 2;

    for (size_t i = 0; i < count; i++)
    {
        values[i] = nodes[i].at[axis];
        host_tick_at(i);
    }

    double median = select_rank(values, count, middle);
    size_t before = bring_forward(nodes, count, axis, median, false);

    bring_forward(nodes + before, count - before, axis, median, true);
    nodes[middle].axis = axis;
    host_tick();
    build(nodes, middle, values);
    build(nodes + middle + 1, count - middle - 1, values);
}

static double length_of(Metric metric, const double *offset)
{
    if (metric == METRIC_EUCLIDEAN)
        return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
    if (metric == METRIC_MANHATTAN)
        return fabs(offset[0]) + fabs(offset[1]);
    return greater(fabs(offset[0]), fabs(offset[1]));
}

static inline void consider(NeighbourSearch *search, const Node *node)
{
    const double *from = search->from->at;
    double offset[AXES] = {node->at[0] - from[0], node->at[1] - from[1], node->at[2] - from[2]};
    double distance = length_of(search->tree->metric, offset);
    int place = search->tree->k - 1;

    if (distance >= search->nearest[place] || node == search->from)
        return;
    for (; place > 0 && search->nearest[place - 1] > distance; place--)
        search->nearest[place] = search->nearest[place - 1];
    search->nearest[place] = distance;
}

/* `gap` is how far the range's cell lies from the searching site on each axis. */
static void visit(NeighbourSearch *search, const Node *nodes, size_t count, double *gap)
{
    if (count <= LEAF_SITES)
    {
        for (size_t i = 0; i < count; i++)
            consider(search, &nodes[i]);
        return;
    }

    const Node *split = &nodes[count / 2];
    const Node *halves[] = {nodes, split + 1};
    size_t counts[] = {count / 2, count - count / 2 - 1};
    double beyond = search->from->at[split->axis] - split->at[split->axis];
    double gap_before = gap[split->axis];
    int near = beyond > 0 || (beyond == 0 && search->from > split);

    visit(search, halves[near], counts[near], gap);
    gap[split->axis] = beyond;
    if (length_of(search->tree->metric, gap) < search->nearest[search->tree->k - 1])
    {
        consider(search, split);
        visit(search, halves[!near], counts[!near], gap);
    }
    gap[split->axis] = gap_before;
}

static void search_from_sites(void *context, int task)
{
    const KdTree *tree = context;
    int count = tree->events->site_count;
    NeighbourSearch search = {.tree = tree};

    for (int i = task * SITES_A_TASK; i < count && i < (task + 1) * SITES_A_TASK; i++)
    {
        double *found = tree->distances + (size_t)tree->nodes[i].site * (size_t)tree->k;
        double gap[AXES] = {0};

        search.from = &tree->nodes[i];
        for (int rank = 0; rank < MAX_NEIGHBOURS; rank++)
            search.nearest[rank] = INFINITY;
        visit(&search, tree->nodes, (size_t)count, gap);
        for (int rank = 0; rank < tree->k; rank++)
            found[rank] = tree->metric == METRIC_EUCLIDEAN
                              ? frame_arc(&tree->events->frame, sqrt(search.nearest[rank]))
                              : search.nearest[rank];
        host_tick();
    }
}

static Node node_for(const Frame *frame, Metric metric, Point at, int site)
{
    if (metric != METRIC_EUCLIDEAN)
        return (Node){.at = {(at.x - frame->middle.x) * frame->x_metres,
                             (at.y - frame->middle.y) * frame->y_metres},
                      .site = site};

    Position position = frame_position(frame, at);

    return (Node){.at = {position.x, position.y, position.z}, .site = site};
}

double *nearest_distances(const Events *events, Metric metric, int k)
{
    int count = events->site_count;
    KdTree tree = {events, metric, k, NULL, NEW(double, (size_t)count *(size_t)k)};

    tree.nodes = NEW(Node, count);
    for (int i = 0; i < count; i++)
    {
        tree.nodes[i] = node_for(&events->frame, metric, events->sites[i].at, i);
        host_tick_at((size_t)i);
    }
    build(tree.nodes, (size_t)count, tree.distances);
    parallel_for((count + SITES_A_TASK - 1) / SITES_A_TASK, 200.0 * count * k, search_from_sites,
                 &tree);
    host_free(tree.nodes);
    host_tick();
    return tree.distances;
}

double mean_nearest_distance(const Events *events, Metric metric, bool distinct_sites)
{
    int count = distinct_sites ? events->site_count : events->count;
    double total = 0;

    if (count < 2)
        return NAN;
    if (events->site_count < 2)
        return 0;

    double *distances = nearest_distances(events, metric, 1);

    for (int i = 0; i < events->site_count; i++)
    {
        total += distinct_sites || events->sites[i].count == 1 ? distances[i] : 0;
        host_tick_at((size_t)i);
    }
    host_free(distances);
    return total / count;
}

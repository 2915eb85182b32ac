/*
 * A k-d tree (Bentley 1975), held in two arrays. Each range of points is halved across its widest
 * axis and keeps the tightest box around its points. A search skips a range whose box is too far,
 * and a count takes whole a range whose box is all inside, so a stack of repeats costs one step.
 */
#include "core/geometry/kd_tree.h"

#include "core/host/parallel.h"
#include "core/host/sort.h"

enum
{
    LEAF_POINTS = 32,
    SHARED_BUILD_POINTS = 2048,
    BUILD_TASKS = 16 /* a power of two */
};

/* Keeps rounding from moving a point on the edge of a radius outside it. */
#define EDGE_SLACK (1 + 1e-12)

/* Range 1 is all the points, and the halves of range n are 2n and 2n + 1. */
typedef struct
{
    int number, first, count;
} KdRange;

typedef struct
{
    KdTree *tree;
    double *values; /* scratch, one for each point */
    KdRange ranges[BUILD_TASKS];
    int range_count;
} KdBuild;

/* Distances are lengths, as length_of gives them, until the search is over. */
typedef struct
{
    const KdTree *tree;
    KdPoint from;
    double reach;
    int k;
    Neighbour *nearest;
    NeighbourVisitor visit;
    void *context;
} KdSearch;

static KdRange half_of(KdRange range, int half)
{
    int middle = range.count / 2;

    return (KdRange){2 * range.number + half, range.first + half * middle,
                     half ? range.count - middle : middle};
}

static KdRange whole_of(const KdTree *tree)
{
    return (KdRange){1, 0, tree->count};
}

static KdBox box_around(const KdPoint *points, size_t count)
{
    KdBox box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

    for (size_t i = 0; i < count; i++)
    {
        for (int axis = 0; axis < KD_AXES; axis++)
        {
            box.low[axis] = lesser(box.low[axis], points[i].at[axis]);
            box.high[axis] = greater(box.high[axis], points[i].at[axis]);
        }
        host_tick_at(i);
    }
    return box;
}

static int widest_axis(const KdBox *box)
{
    int widest = 0;

    for (int axis = 1; axis < KD_AXES; axis++)
        if (box->high[axis] - box->low[axis] > box->high[widest] - box->low[widest])
            widest = axis;
    return widest;
}

/* Moves the points before `median`, or with `or_at` up to it, to the front, and counts them. */
static size_t bring_forward(KdPoint *points, size_t count, int axis, double median, bool or_at)
{
    size_t front = 0;

    for (size_t i = 0; i < count; i++)
    {
        KdPoint point = points[i];
        double value = points[i].at[axis];

        points[i] = points[front];
        points[front] = point;
        front += or_at ? value <= median : value < median;
        host_tick_at(i);
    }
    return front;
}

/* With `sharing`, stops at the level that has a range for each task, and lists those ranges. */
static void build_range(KdBuild *build, KdRange range, bool sharing)
{
    if (sharing && range.number >= BUILD_TASKS)
    {
        build->ranges[build->range_count++] = range;
        return;
    }

    KdPoint *points = build->tree->points + range.first;
    KdBox *box = &build->tree->boxes[range.number];
    double *values = build->values + range.first;
    size_t count = (size_t)range.count;

    *box = box_around(points, count);
    if (count <= LEAF_POINTS)
        return;

    int axis = widest_axis(box);

    for (size_t i = 0; i < count; i++)
    {
        values[i] = points[i].at[axis];
        host_tick_at(i);
    }

    double median = select_rank(values, count, count / 2);
    size_t before = bring_forward(points, count, axis, median, false);

    if (before < count / 2)
        bring_forward(points + before, count - before, axis, median, true);
    host_tick();
    build_range(build, half_of(range, 0), sharing);
    build_range(build, half_of(range, 1), sharing);
}

static void build_shared_range(void *context, int task)
{
    KdBuild *build = context;

    build_range(build, build->ranges[task], false);
}

KdTree kd_tree(KdPoint *points, int count, Metric metric)
{
    size_t ranges = 2;

    for (int longest = count; longest > LEAF_POINTS; longest -= longest / 2)
        ranges *= 2;

    KdTree tree = {metric, count, points, NEW(KdBox, ranges)};
    KdBuild build = {.tree = &tree, .values = NEW(double, count)};

    build_range(&build, whole_of(&tree), count > SHARED_BUILD_POINTS);
    if (build.range_count > 0)
        parallel_for(build.range_count, 100.0 * count, build_shared_range, &build);
    host_free(build.values);
    return tree;
}

void kd_free(KdTree *tree)
{
    host_free(tree->boxes);
    host_free(tree->points);
    host_tick();
}

/* Orders offsets as their distances do. A Euclidean length is squared. */
static inline double length_of(Metric metric, double x, double y, double z)
{
    if (metric == METRIC_EUCLIDEAN)
        return x * x + y * y + z * z;
    return metric == METRIC_MANHATTAN ? fabs(x) + fabs(y) : greater(fabs(x), fabs(y));
}

static double distance_of(const KdTree *tree, double length)
{
    return tree->metric == METRIC_EUCLIDEAN ? sqrt(length) : length;
}

static inline double length_to_point(const KdSearch *search, const KdPoint *point)
{
    const double *from = search->from.at;

    return length_of(search->tree->metric, point->at[0] - from[0], point->at[1] - from[1],
                     point->at[2] - from[2]);
}

/* To the nearest point of a range's box, or to its farthest. */
static inline double length_to_box(const KdSearch *search, KdRange range, bool farthest)
{
    const KdBox *box = &search->tree->boxes[range.number];
    double offset[KD_AXES];

    for (int axis = 0; axis < KD_AXES; axis++)
    {
        double from = search->from.at[axis];

        offset[axis] = farthest ? greater(box->high[axis] - from, from - box->low[axis])
                                : clamped(from, box->low[axis], box->high[axis]) - from;
    }
    return length_of(search->tree->metric, offset[0], offset[1], offset[2]);
}

static void search_leaf(KdSearch *search, KdRange range)
{
    const KdPoint *points = search->tree->points + range.first;
    Neighbour *nearest = search->nearest;
    double lengths[LEAF_POINTS];
    double reach = search->reach;
    int count = 0;

    for (; count < range.count; count++)
        lengths[count] = length_to_point(search, &points[count]);
    for (int i = 0; i < count; i++)
    {
        if (lengths[i] >= reach || points[i].item == search->from.item)
            continue;

        int place = search->k - 1;

        for (; place > 0 && nearest[place - 1].distance > lengths[i]; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = (Neighbour){points[i].item, lengths[i]};
        reach = nearest[search->k - 1].distance;
    }
    search->reach = reach;
}

static void search_nearest(KdSearch *search, KdRange range)
{
    while (range.count > LEAF_POINTS)
    {
        double to_low = length_to_box(search, half_of(range, 0), false);
        double to_high = length_to_box(search, half_of(range, 1), false);
        int nearer = to_high < to_low;

        if (lesser(to_low, to_high) >= search->reach)
            return;
        search_nearest(search, half_of(range, nearer));
        if (greater(to_low, to_high) >= search->reach)
            return;
        range = half_of(range, !nearer);
    }
    search_leaf(search, range);
}

int kd_nearest(const KdTree *tree, KdPoint from, int k, Neighbour *found)
{
    KdSearch search = {tree, from, INFINITY, k, found, NULL, NULL};
    int count = 0;

    for (int rank = 0; rank < k; rank++)
        found[rank] = (Neighbour){-1, INFINITY};
    if (k > 0)
        search_nearest(&search, whole_of(tree));
    for (; count < k && found[count].item >= 0; count++)
        found[count].distance = distance_of(tree, found[count].distance);
    return count;
}

static int search_within(const KdSearch *search, KdRange range)
{
    const KdPoint *points = search->tree->points + range.first;
    int count = 0;

    if (length_to_box(search, range, false) > search->reach)
        return 0;
    if (!search->visit && length_to_box(search, range, true) <= search->reach)
        return range.count;
    if (range.count > LEAF_POINTS)
    {
        count = search_within(search, half_of(range, 0));
        return count + search_within(search, half_of(range, 1));
    }
    for (int i = 0; i < range.count; i++)
    {
        double length = length_to_point(search, &points[i]);

        count += length <= search->reach;
        if (search->visit && length <= search->reach)
            search->visit(search->context,
                          (Neighbour){points[i].item, distance_of(search->tree, length)});
    }
    return count;
}

int kd_within(const KdTree *tree, KdPoint from, double radius, NeighbourVisitor visit,
              void *context)
{
    double reach = length_of(tree->metric, radius * EDGE_SLACK, 0, 0);
    KdSearch search = {tree, from, reach, 0, NULL, visit, context};

    return radius >= 0 && tree->count > 0 ? search_within(&search, whole_of(tree)) : 0;
}

/* After Barnes and Hut (1986). */
static double sum_range(const KdSearch *search, KdRange range, const SmoothKernel *kernel)
{
    const KdBox *box = &search->tree->boxes[range.number];
    const KdPoint *points = search->tree->points + range.first;
    double width = 0;
    double total = 0;
    KdPoint middle;

    for (int axis = 0; axis < KD_AXES; axis++)
    {
        middle.at[axis] = (box->low[axis] + box->high[axis]) / 2;
        width += (box->high[axis] - box->low[axis]) * (box->high[axis] - box->low[axis]);
    }

    double distance = sqrt(length_to_point(search, &middle));

    if (sqrt(width) <= kernel->opening * (distance + kernel->scale / 2))
        return range.count * kernel->at(kernel->context, distance);
    if (range.count > LEAF_POINTS)
        return sum_range(search, half_of(range, 0), kernel) +
               sum_range(search, half_of(range, 1), kernel);
    for (int i = 0; i < range.count; i++)
        total += kernel->at(kernel->context, sqrt(length_to_point(search, &points[i])));
    return total;
}

double kd_sum(const KdTree *tree, KdPoint from, const SmoothKernel *kernel)
{
    KdSearch search = {.tree = tree, .from = from};

    return tree->count > 0 ? sum_range(&search, whole_of(tree), kernel) : 0;
}

/*
 * A k-d tree (Bentley 1975), held in two arrays. Each range of points is halved across its widest
 * axis and keeps the tightest box around its points. A search skips a range whose box is too far,
 * and a count takes whole a range whose box is all inside, so a stack of repeats costs one step.
 */
#include "core/geometry/neighbours.h"

#include "core/host/parallel.h"
#include "core/host/sort.h"

enum
{
    AXES = 3,
    LEAF_POINTS = 32,
    SITES_A_TASK = 2048,
    BUILD_TASKS = 16 /* a power of two */
};

/* Keeps rounding from moving a point on the edge of a radius outside it. */
#define EDGE_SLACK (1 + 1e-12)

typedef struct
{
    double at[AXES];
    int item;
} IndexedPoint;

typedef struct
{
    double low[AXES], high[AXES];
} IndexBox;

/* Range 1 is all the points, and the halves of range n are 2n and 2n + 1. */
typedef struct
{
    int number, first, count;
} IndexRange;

struct NeighbourIndex
{
    Frame frame;
    Metric metric;
    int count;
    IndexedPoint *points;
    IndexBox *boxes; /* by range number */
};

typedef struct
{
    NeighbourIndex *index;
    double *values; /* scratch, one for each point */
    IndexRange ranges[BUILD_TASKS];
    int range_count;
} IndexBuild;

/* Distances are lengths, as length_of gives them, until the search is over. */
typedef struct
{
    const NeighbourIndex *index;
    IndexedPoint from; /* its item is passed over */
    double reach;
    int k;
    Neighbour *nearest;
    NeighbourVisitor visit;
    void *context;
} NeighbourSearch;

typedef struct
{
    const NeighbourIndex *index;
    int k;
    double *distances;
} SiteSpacings;

static IndexRange half_of(IndexRange range, int half)
{
    int middle = range.count / 2;

    return (IndexRange){2 * range.number + half, range.first + half * middle,
                        half ? range.count - middle : middle};
}

static IndexRange whole_of(const NeighbourIndex *index)
{
    return (IndexRange){1, 0, index->count};
}

static IndexedPoint indexed_point(const NeighbourIndex *index, Point at, int item)
{
    const Frame *frame = &index->frame;

    if (index->metric != METRIC_EUCLIDEAN)
        return (IndexedPoint){{(at.x - frame->middle.x) * frame->x_metres,
                               (at.y - frame->middle.y) * frame->y_metres, 0},
                              item};

    Position position = frame_position(frame, at);

    return (IndexedPoint){{position.x, position.y, position.z}, item};
}

static IndexBox box_around(const IndexedPoint *points, size_t count)
{
    IndexBox box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

    for (size_t i = 0; i < count; i++)
    {
        for (int axis = 0; axis < AXES; axis++)
        {
            box.low[axis] = lesser(box.low[axis], points[i].at[axis]);
            box.high[axis] = greater(box.high[axis], points[i].at[axis]);
        }
        host_tick_at(i);
    }
    return box;
}

static int widest_axis(const IndexBox *box)
{
    int widest = 0;

    for (int axis = 1; axis < AXES; axis++)
        if (box->high[axis] - box->low[axis] > box->high[widest] - box->low[widest])
            widest = axis;
    return widest;
}

/* Moves the points before `median`, or with `or_at` up to it, to the front, and counts them. */
static size_t bring_forward(IndexedPoint *points, size_t count, int axis, double median, bool or_at)
{
    size_t front = 0;

    for (size_t i = 0; i < count; i++)
    {
        IndexedPoint point = points[i];
        double value = points[i].at[axis];

        points[i] = points[front];
        points[front] = point;
        front += or_at ? value <= median : value < median;
        host_tick_at(i);
    }
    return front;
}

/* With `sharing`, stops at the level that has a range for each task, and lists those ranges. */
static void build_range(IndexBuild *build, IndexRange range, bool sharing)
{
    if (sharing && range.number >= BUILD_TASKS)
    {
        build->ranges[build->range_count++] = range;
        return;
    }

    IndexedPoint *points = build->index->points + range.first;
    IndexBox *box = &build->index->boxes[range.number];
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
    IndexBuild *build = context;

    build_range(build, build->ranges[task], false);
}

NeighbourIndex *neighbour_index(const Frame *frame, Metric metric, const Point *first,
                                size_t stride, int count)
{
    NeighbourIndex *index = NEW(NeighbourIndex, 1);
    size_t ranges = 2;

    for (int longest = count; longest > LEAF_POINTS; longest -= longest / 2)
        ranges *= 2;
    *index = (NeighbourIndex){*frame, metric, count, NULL, NEW(IndexBox, ranges)};
    index->points = NEW(IndexedPoint, count);
    for (int i = 0; i < count; i++)
    {
        const void *at = (const char *)first + (size_t)i * stride;

        index->points[i] = indexed_point(index, *(const Point *)at, i);
        host_tick_at((size_t)i);
    }

    IndexBuild build = {.index = index, .values = NEW(double, count)};

    build_range(&build, whole_of(index), count > SITES_A_TASK);
    if (build.range_count > 0)
        parallel_for(build.range_count, 100.0 * count, build_shared_range, &build);
    host_free(build.values);
    return index;
}

NeighbourIndex *neighbour_index_of_sites(const Events *events, Metric metric)
{
    return neighbour_index(&events->frame, metric, &events->sites->at, sizeof(Site),
                           events->site_count);
}

void neighbour_index_free(NeighbourIndex *index)
{
    host_free(index->points);
    host_free(index->boxes);
    host_free(index);
    host_tick();
}

/* Orders offsets as their distances do. A Euclidean length is a squared chord. */
static inline double length_of(Metric metric, double x, double y, double z)
{
    if (metric == METRIC_EUCLIDEAN)
        return x * x + y * y + z * z;
    return metric == METRIC_MANHATTAN ? fabs(x) + fabs(y) : greater(fabs(x), fabs(y));
}

static double distance_of(const NeighbourIndex *index, double length)
{
    return index->metric == METRIC_EUCLIDEAN ? frame_arc(&index->frame, sqrt(length)) : length;
}

static inline double length_to_point(const NeighbourSearch *search, const IndexedPoint *point)
{
    const double *from = search->from.at;

    return length_of(search->index->metric, point->at[0] - from[0], point->at[1] - from[1],
                     point->at[2] - from[2]);
}

/* To the nearest point of a range's box, or to its farthest. */
static inline double length_to_box(const NeighbourSearch *search, IndexRange range, bool farthest)
{
    const IndexBox *box = &search->index->boxes[range.number];
    double offset[AXES];

    for (int axis = 0; axis < AXES; axis++)
    {
        double from = search->from.at[axis];

        offset[axis] = farthest ? greater(box->high[axis] - from, from - box->low[axis])
                                : clamped(from, box->low[axis], box->high[axis]) - from;
    }
    return length_of(search->index->metric, offset[0], offset[1], offset[2]);
}

static void search_leaf(NeighbourSearch *search, IndexRange range)
{
    const IndexedPoint *points = search->index->points + range.first;
    Neighbour *nearest = search->nearest;
    double lengths[LEAF_POINTS];
    double reach = search->reach;

    for (int i = 0; i < range.count; i++)
        lengths[i] = length_to_point(search, &points[i]);
    for (int i = 0; i < range.count; i++)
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

static void search_nearest(NeighbourSearch *search, IndexRange range)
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

static int find_nearest(const NeighbourIndex *index, IndexedPoint from, int k, Neighbour *found)
{
    NeighbourSearch search = {index, from, INFINITY, k, found, NULL, NULL};
    int count = 0;

    for (int rank = 0; rank < k; rank++)
        found[rank] = (Neighbour){-1, INFINITY};
    if (k > 0)
        search_nearest(&search, whole_of(index));
    for (; count < k && found[count].item >= 0; count++)
        found[count].distance = distance_of(index, found[count].distance);
    return count;
}

int neighbours_nearest(const NeighbourIndex *index, Point from, int except, int k, Neighbour *found)
{
    return find_nearest(index, indexed_point(index, from, except), k, found);
}

static int search_within(const NeighbourSearch *search, IndexRange range)
{
    const IndexedPoint *points = search->index->points + range.first;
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
                          (Neighbour){points[i].item, distance_of(search->index, length)});
    }
    return count;
}

static int find_within(const NeighbourIndex *index, Point from, double radius,
                       NeighbourVisitor visit, void *context)
{
    const Frame *frame = &index->frame;
    double reach = radius;

    if (!(radius >= 0))
        return 0;
    if (index->metric == METRIC_EUCLIDEAN && frame->ground != GROUND_PLANE)
        reach = 2 * frame->radius * sin(lesser(radius / (2 * frame->radius), M_PI_2));
    reach = length_of(index->metric, reach * EDGE_SLACK, 0, 0);

    NeighbourSearch search = {index,  indexed_point(index, from, -1), reach, 0, NULL, visit,
                              context};

    return search_within(&search, whole_of(index));
}

void neighbours_within(const NeighbourIndex *index, Point from, double radius,
                       NeighbourVisitor visit, void *context)
{
    find_within(index, from, radius, visit, context);
}

int neighbours_count(const NeighbourIndex *index, Point from, double radius)
{
    return find_within(index, from, radius, NULL, NULL);
}

/* In the index's own order, so that one search leaves the next one's ranges in the cache. */
static void space_sites(void *context, int task)
{
    const SiteSpacings *spacings = context;
    const NeighbourIndex *index = spacings->index;

    for (int i = task * SITES_A_TASK; i < index->count && i < (task + 1) * SITES_A_TASK; i++)
    {
        double *row = spacings->distances + (size_t)index->points[i].item * (size_t)spacings->k;
        Neighbour found[MAX_NEIGHBOURS];

        find_nearest(index, index->points[i], spacings->k, found);
        for (int rank = 0; rank < spacings->k; rank++)
            row[rank] = found[rank].distance;
        host_tick();
    }
}

double *nearest_distances(const Events *events, Metric metric, int k)
{
    int count = events->site_count;
    double *distances = NEW(double, (size_t)count *(size_t)k);
    NeighbourIndex *index = neighbour_index_of_sites(events, metric);
    SiteSpacings spacings = {index, k, distances};

    parallel_for((count + SITES_A_TASK - 1) / SITES_A_TASK, 200.0 * count * k, space_sites,
                 &spacings);
    neighbour_index_free(index);
    return distances;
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

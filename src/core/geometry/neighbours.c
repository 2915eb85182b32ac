#include "core/geometry/neighbours.h"

#include "core/host/parallel.h"

enum
{
    SITES_A_TASK = 2048
};

/* A Euclidean tree holds Positions, so its distances are chords. */
struct NeighbourIndex
{
    Frame frame;
    KdTree tree;
};

typedef struct
{
    const NeighbourIndex *index;
    NeighbourVisitor visit;
    void *context;
} GroundVisit;

typedef struct
{
    const NeighbourIndex *index;
    int k;
    double *distances;
} SiteSpacings;

static KdPoint tree_point(const Frame *frame, Metric metric, Point at, int item)
{
    if (metric != METRIC_EUCLIDEAN)
        return (KdPoint){{(at.x - frame->middle.x) * frame->x_metres,
                          (at.y - frame->middle.y) * frame->y_metres, 0},
                         item};

    Position position = frame_position(frame, at);

    return (KdPoint){{position.x, position.y, position.z}, item};
}

static double ground_distance(const NeighbourIndex *index, double distance)
{
    return index->tree.metric == METRIC_EUCLIDEAN ? frame_arc(&index->frame, distance) : distance;
}

NeighbourIndex *neighbour_index(const Frame *frame, Metric metric, const Point *first,
                                size_t stride, int count)
{
    NeighbourIndex *index = NEW(NeighbourIndex, 1);
    KdPoint *points = NEW(KdPoint, count);

    for (int i = 0; i < count; i++)
    {
        const void *at = (const char *)first + (size_t)i * stride;

        points[i] = tree_point(frame, metric, *(const Point *)at, i);
        host_tick_at((size_t)i);
    }
    *index = (NeighbourIndex){*frame, kd_tree(points, count, metric)};
    return index;
}

NeighbourIndex *neighbour_index_of_sites(const Events *events, Metric metric)
{
    return neighbour_index(&events->frame, metric, &events->sites->at, sizeof(Site),
                           events->site_count);
}

void neighbour_index_free(NeighbourIndex *index)
{
    kd_free(&index->tree);
    host_free(index);
}

int neighbours_nearest(const NeighbourIndex *index, Point from, int except, int k, Neighbour *found)
{
    const KdTree *tree = &index->tree;
    int count = kd_nearest(tree, tree_point(&index->frame, tree->metric, from, except), k, found);

    for (int rank = 0; rank < count; rank++)
        found[rank].distance = ground_distance(index, found[rank].distance);
    return count;
}

static void visit_on_ground(void *context, Neighbour neighbour)
{
    const GroundVisit *ground = context;

    neighbour.distance = ground_distance(ground->index, neighbour.distance);
    ground->visit(ground->context, neighbour);
}

static int find_within(GroundVisit ground, Point from, double radius)
{
    const Frame *frame = &ground.index->frame;
    const KdTree *tree = &ground.index->tree;

    if (tree->metric == METRIC_EUCLIDEAN && frame->ground != GROUND_PLANE && radius > 0)
        radius = 2 * frame->radius * sin(lesser(radius / (2 * frame->radius), M_PI_2));
    return kd_within(tree, tree_point(frame, tree->metric, from, -1), radius,
                     ground.visit ? visit_on_ground : NULL, &ground);
}

void neighbours_within(const NeighbourIndex *index, Point from, double radius,
                       NeighbourVisitor visit, void *context)
{
    find_within((GroundVisit){index, visit, context}, from, radius);
}

int neighbours_count(const NeighbourIndex *index, Point from, double radius)
{
    return find_within((GroundVisit){index, NULL, NULL}, from, radius);
}

static void space_sites(void *context, int task)
{
    const SiteSpacings *spacings = context;
    const KdTree *tree = &spacings->index->tree;

    for (int i = task * SITES_A_TASK; i < tree->count && i < (task + 1) * SITES_A_TASK; i++)
    {
        double *row = spacings->distances + (size_t)tree->points[i].item * (size_t)spacings->k;
        Neighbour found[MAX_NEIGHBOURS];

        kd_nearest(tree, tree->points[i], spacings->k, found);
        for (int rank = 0; rank < spacings->k; rank++)
            row[rank] = ground_distance(spacings->index, found[rank].distance);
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

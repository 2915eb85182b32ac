/*
 * The tree under the neighbour index, over points in a space of three axes. Use it directly where
 * the axes are not just the ground, as in space and time. Searches allocate nothing and never tick.
 */
#ifndef GEOPROF_KD_TREE_H
#define GEOPROF_KD_TREE_H

#include "core/geometry/frame.h"

enum
{
    KD_AXES = 3 /* only the Euclidean metric reads the third */
};

typedef struct
{
    double at[KD_AXES];
    int item;
} KdPoint;

typedef struct
{
    double low[KD_AXES], high[KD_AXES];
} KdBox;

typedef struct
{
    Metric metric;
    int count;
    KdPoint *points; /* near ones stand together, so searches from each in turn share the cache */
    KdBox *boxes;
} KdTree;

typedef struct
{
    int item; /* in a NeighbourIndex, its position from 0 among the points that were indexed */
    double distance;
} Neighbour;

typedef void (*NeighbourVisitor)(void *context, Neighbour neighbour);

/* Euclidean. */
static inline double kd_distance(const KdPoint *one, const KdPoint *other)
{
    double total = 0;

    for (int axis = 0; axis < KD_AXES; axis++)
        total += (one->at[axis] - other->at[axis]) * (one->at[axis] - other->at[axis]);
    return sqrt(total);
}

/* Takes over `points`, and reorders them. */
KdTree kd_tree(KdPoint *points, int count, Metric metric);
void kd_free(KdTree *tree);

/* Writes up to `k` items other than `from`'s own, nearest first, and counts them. */
int kd_nearest(const KdTree *tree, KdPoint from, int k, Neighbour *found);

/* Counts the points within `radius`, edge included, and visits them unless `visit` is NULL. */
int kd_within(const KdTree *tree, KdPoint from, double radius, NeighbourVisitor visit,
              void *context);

typedef struct
{
    double (*at)(const void *context, double distance);
    const void *context;
    double scale;   /* it changes little over a small part of the distance plus this */
    double opening; /* points that span less than this share of that sum stand at their middle */
} SmoothKernel;

/* A kernel summed over a Euclidean tree's points, roughly, in O(log n) steps. */
double kd_sum(const KdTree *tree, KdPoint from, const SmoothKernel *kernel);

#endif

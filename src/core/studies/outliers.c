#include "core/studies/outliers.h"

#include "core/geometry/random.h"
#include "core/host/parallel.h"

enum
{
    MAX_DEPTH = 8,
    MAX_SAMPLE = 1 << MAX_DEPTH, /* the paper's 256 events a tree */
    TREES_A_BATCH = 32,
    SITES_A_TASK = 4096
};

#define MAX_DESCENTS 1e10
#define EULER_GAMMA 0.5772156649015329

/* Every series has edges, which the forest scores high; a true outlier is also this far out. */
#define OUTLIER_SPREADS 4

typedef struct
{
    double metres[2];
} ForestPoint;

/*
 * A full binary tree: node i has children 2i and 2i + 1, so a descent has no branch to mispredict.
 * Below a leaf, every cut sends a spot to the left.
 */
typedef struct
{
    double cuts[MAX_SAMPLE];
    unsigned char axes[MAX_SAMPLE];
    double path_lengths[MAX_SAMPLE]; /* by node at the last level */
} IsolationTree;

typedef struct
{
    const Events *events;
    ForestPoint *spots;   /* by site */
    int *site_of;         /* of each event, with the events in their sites' order */
    unsigned char *drawn; /* by event; all 0 between draws */
    int sample_size, depth;
    IsolationTree *trees;
    int tree_count;       /* in this batch */
    double *path_lengths; /* by site, summed over all trees so far */
} Forest;

/* The mean depth of a failed search in a binary tree of `count` items: the paper's equation 1. */
static double mean_path_length(int count)
{
    if (count <= 2)
        return count == 2;
    return 2 * (log(count - 1) + EULER_GAMMA) - 2.0 * (count - 1) / count;
}

/* Floyd's sampling without replacement, whose cost does not grow with the series. */
static void draw_sample(const Forest *forest, Random *random, ForestPoint *sample)
{
    int chosen[MAX_SAMPLE];
    int size = forest->sample_size;

    for (int i = 0; i < size; i++)
    {
        int last = forest->events->count - size + i;
        int event = random_below(random, last + 1);

        chosen[i] = forest->drawn[event] ? last : event;
        forest->drawn[chosen[i]] = 1;
        sample[i] = forest->spots[forest->site_of[chosen[i]]];
    }
    for (int i = 0; i < size; i++)
        forest->drawn[chosen[i]] = 0;
}

/* Cuts at random across an axis on which the spots differ. False if they are all one place. */
static bool choose_cut(const ForestPoint *spots, int count, Random *random, int *axis, double *cut)
{
    Box box = box_empty();

    for (int i = 0; i < count; i++)
        box = box_with(box, (Point){spots[i].metres[0], spots[i].metres[1]});

    bool has_width = box.left < box.right;
    bool has_height = box.bottom < box.top;

    if (!has_width && !has_height)
        return false;
    *axis = has_width && has_height ? random_below(random, 2) : has_height;

    double low = *axis ? box.bottom : box.left;
    double high = *axis ? box.top : box.right;

    *cut = low + random_uniform(random) * (high - low);
    if (*cut >= high)
        *cut = low;
    return true;
}

static void grow(const Forest *forest, IsolationTree *tree, int node, int depth, ForestPoint *spots,
                 int count, Random *random)
{
    int axis = 0;
    int left = 0;

    if (depth == forest->depth || !choose_cut(spots, count, random, &axis, &tree->cuts[node]))
    {
        for (int level = depth; level < forest->depth; level++, node *= 2)
            tree->cuts[node] = INFINITY;
        tree->path_lengths[node - (1 << forest->depth)] = depth + mean_path_length(count);
        return;
    }
    tree->axes[node] = (unsigned char)axis;
    for (int i = 0; i < count; i++)
        if (spots[i].metres[axis] <= tree->cuts[node])
        {
            ForestPoint moved = spots[left];

            spots[left++] = spots[i];
            spots[i] = moved;
        }
    grow(forest, tree, 2 * node, depth + 1, spots, left, random);
    grow(forest, tree, 2 * node + 1, depth + 1, spots + left, count - left, random);
}

static void descend_trees(void *context, int task)
{
    const Forest *forest = context;
    int first = task * SITES_A_TASK;

    for (int site = first; site < first + SITES_A_TASK && site < forest->events->site_count; site++)
    {
        const double *metres = forest->spots[site].metres;
        int nodes[TREES_A_BATCH];

        /* All the trees go down a level together, so that their loads overlap. */
        for (int i = 0; i < forest->tree_count; i++)
            nodes[i] = 1;
        for (int level = 0; level < forest->depth; level++)
            for (int i = 0; i < forest->tree_count; i++)
            {
                const IsolationTree *tree = &forest->trees[i];

                nodes[i] = 2 * nodes[i] + (metres[tree->axes[nodes[i]]] > tree->cuts[nodes[i]]);
            }
        for (int i = 0; i < forest->tree_count; i++)
            forest->path_lengths[site] +=
                forest->trees[i].path_lengths[nodes[i] - (1 << forest->depth)];
    }
}

static Forest forest_for(const Events *events)
{
    Forest forest = {.events = events,
                     .spots = NEW(ForestPoint, events->site_count),
                     .site_of = NEW(int, events->count),
                     .drawn = NEW_ZEROED(unsigned char, events->count),
                     .sample_size = events->count < MAX_SAMPLE ? events->count : MAX_SAMPLE,
                     .trees = NEW_ZEROED(IsolationTree, TREES_A_BATCH),
                     .path_lengths = NEW_ZEROED(double, events->site_count)};
    int event = 0;

    while (1 << forest.depth < forest.sample_size)
        forest.depth++;
    for (int site = 0; site < events->site_count; site++)
    {
        Point metres = frame_flatten(&events->frame, events->sites[site].at);

        forest.spots[site] = (ForestPoint){{metres.x, metres.y}};
        for (int i = 0; i < events->sites[site].count; i++)
            forest.site_of[event++] = site;
        host_tick_at((size_t)site);
    }
    return forest;
}

/* For each site, the sum of its path lengths in all the trees. */
static double *total_path_lengths(const Events *events, int trees, int64_t seed)
{
    Forest forest = forest_for(events);

    for (int first = 0; first < trees; first += TREES_A_BATCH)
    {
        forest.tree_count = trees - first < TREES_A_BATCH ? trees - first : TREES_A_BATCH;
        for (int i = 0; i < forest.tree_count; i++)
        {
            Random random = random_stream(seed, (uint64_t)first + (uint64_t)i);
            ForestPoint sample[MAX_SAMPLE];

            draw_sample(&forest, &random, sample);
            grow(&forest, &forest.trees[i], 1, 0, sample, forest.sample_size, &random);
        }
        parallel_for((events->site_count + SITES_A_TASK - 1) / SITES_A_TASK,
                     8.0 * events->site_count * forest.tree_count, descend_trees, &forest);
    }
    host_free(forest.spots);
    host_free(forest.site_of);
    host_free(forest.drawn);
    host_free(forest.trees);
    return forest.path_lengths;
}

Isolation *isolate_sites(const Events *events, int trees, double threshold, int64_t seed)
{
    if ((double)trees * events->site_count > MAX_DESCENTS)
        host_fail(FAULT_LIMIT, "Use fewer trees; scores change little beyond a few hundred.",
                  "%d trees times %d sites is past the limit of 10 billion", trees,
                  events->site_count);

    double *lengths = total_path_lengths(events, trees, seed);
    double usual =
        trees * mean_path_length(events->count < MAX_SAMPLE ? events->count : MAX_SAMPLE);
    double spread = 0;
    Point center = sites_median_center(&events->frame, events->sites, events->site_count, &spread);
    Isolation *isolations = NEW(Isolation, events->site_count);

    for (int site = 0; site < events->site_count; site++)
    {
        double score = usual > 0 ? exp2(-lengths[site] / usual) : 0.5;

        isolations[site].score = score;
        isolations[site].is_outlier =
            score > threshold && frame_distance(&events->frame, METRIC_EUCLIDEAN, center,
                                                events->sites[site].at) > OUTLIER_SPREADS * spread;
        /* Repeats at one far site are hard to isolate, and would hide each other. */
        isolations[site].is_outlier |=
            !site_is_usual(events, site) && threshold <= DEFAULT_OUTLIER_THRESHOLD;
        host_tick_at((size_t)site);
    }
    host_free(lengths);
    return isolations;
}

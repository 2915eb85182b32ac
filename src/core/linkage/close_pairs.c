/*
 * Evidence is high for pairs that are very near in space, or in time, or fairly near in both, so no
 * one measure of nearness finds them all. Each pass indexes the incidents in space and time at
 * another rate of metres to a day, or keeps apart those with different traits, and weighs every
 * incident against its nearest neighbours. The work for an incident is fixed, whatever the layout.
 */
#include "core/linkage/close_pairs.h"

#include "core/host/parallel.h"
#include "core/linkage/evidence.h"

enum
{
    NEIGHBOURS_A_PASS = 8,
    KEY_PASSES = 3,
    INCIDENTS_A_TASK = 1024,
    GROUPS = 1 << 20,
    ANY_TRAITS = -1,
    SAME_TRAITS = -2
};

/* A key's traits must promise a link this much evidence to earn a pass. */
#define LEAST_PROMISE 0.1

typedef struct
{
    const Pool *pool;
    const LinkModel *model;
    double threshold;
    IncidentLink *links;
    KdTree tree;       /* of the current pass */
    double reach;      /* farther neighbours are in another group */
    bool only_undated; /* they alone search in this pass */
} PairSearch;

static void keep_link(IncidentLink *kept, IncidentLink link)
{
    int place = LINKS_KEPT;

    for (; place > 0 &&
           (kept[place - 1].other == NO_LINK || kept[place - 1].evidence < link.evidence);
         place--)
        if (place < LINKS_KEPT)
            kept[place] = kept[place - 1];
    if (place < LINKS_KEPT)
        kept[place] = link;
}

static void weigh_pair(const PairSearch *search, int one, int other)
{
    const Pool *pool = search->pool;
    IncidentLink *kept = search->links + (size_t)one * LINKS_KEPT;

    for (int i = 0; i < LINKS_KEPT; i++)
        if (kept[i].other == other)
            return;
    if (pool->incidents[one].set == pool->incidents[other].set)
        return;

    IncidentLink link = {other, (float)pair_evidence(pool, search->model, one, other)};

    if ((double)link.evidence >= search->threshold)
        keep_link(kept, link);
}

static void weigh_neighbours(void *context, int task)
{
    const PairSearch *search = context;
    const KdTree *tree = &search->tree;

    for (int i = task * INCIDENTS_A_TASK; i < tree->count && i < (task + 1) * INCIDENTS_A_TASK; i++)
    {
        if (search->only_undated &&
            window_is_known(search->pool->incidents[tree->points[i].item].window))
            continue;

        Neighbour found[NEIGHBOURS_A_PASS];
        int count = kd_nearest(tree, tree->points[i], NEIGHBOURS_A_PASS, found);

        for (int rank = 0; rank < count && found[rank].distance < search->reach; rank++)
            weigh_pair(search, tree->points[i].item, found[rank].item);
        host_tick();
    }
}

/* A hash of all its traits, or of its rarest under a key. 0 if it has none. */
static uint64_t group_of(const Pool *pool, int incident, int key_node)
{
    TraitSet set = incident_traits(pool, incident);
    int rarest = NO_TRAIT_NODE;

    if (key_node == SAME_TRAITS)
        return trait_set_hash(pool->traits, set);
    while (set.first < set.end && set.first->node != key_node)
        set.first = next_key(set.first);
    if (set.first == set.end)
        return 0;
    for (const TraitEntry *entry = set.first + 1; entry < next_key(set.first); entry++)
        if (rarest == NO_TRAIT_NODE || pool->trait_shares[entry->node] < pool->trait_shares[rarest])
            rarest = entry->node;
    return rarest == NO_TRAIT_NODE ? 0 : pool->traits->nodes[rarest].hash;
}

/* Groups stand side by side, farther apart than any two of their members. */
static void search_pass(PairSearch *search, double metres_a_day, int key_node)
{
    const Pool *pool = search->pool;
    const double undated_day = -1e8;
    double group_metres = 2e5 * search->model->falloffs[APART_IN_SPACE].scale;
    double north[] = {-sin(pool->frame.latitude), cos(pool->frame.latitude)};
    KdPoint *points = NEW(KdPoint, pool->count);
    int count = 0;

    for (int i = 0; i < pool->count; i++)
    {
        const double *at = pool->ground.points[i].at;
        double day = incident_point(pool, APART_IN_TIME, i).at[0];
        uint64_t group = key_node == ANY_TRAITS ? GROUPS : group_of(pool, i, key_node);
        Point flat = pool->frame.ground == GROUND_PLANE
                         ? (Point){at[0], at[1]}
                         : (Point){at[1], north[0] * at[0] + north[1] * at[2]};

        if (group != 0)
            points[count++] = (KdPoint){{flat.x + (double)(group % GROUPS) * group_metres, flat.y,
                                         metres_a_day * (isnan(day) ? undated_day : day)},
                                        i};
        host_tick_at((size_t)i);
    }
    search->reach = key_node == ANY_TRAITS ? (double)INFINITY : group_metres / 2;
    search->tree = kd_tree(points, count, METRIC_EUCLIDEAN);
    parallel_for((count + INCIDENTS_A_TASK - 1) / INCIDENTS_A_TASK, 2000.0 * count,
                 weigh_neighbours, search);
    kd_free(&search->tree);
}

/* For each key, about the evidence that its matches give a linked pair, on average. */
static double *key_promises(const Pool *pool, const LinkModel *model)
{
    const TraitTable *table = pool->traits;
    double *promises = NEW_ZEROED(double, table->key_count);

    for (int i = 0; i < pool->count; i++)
    {
        TraitSet set = incident_traits(pool, i);

        for (const TraitEntry *key = set.first; key < set.end; key = next_key(key))
        {
            int number = table->nodes[key->node].key;
            double consistency = model->consistency[FIRST_KEY_HABIT + number];

            promises[number] +=
                consistency * key_evidence(pool, consistency, key, key) / pool->count;
        }
        host_tick();
    }
    return promises;
}

static void search_by_traits(PairSearch *search, double metres_a_day)
{
    const TraitTable *table = search->pool->traits;
    double *promises = key_promises(search->pool, search->model);
    int passes = 0;

    for (; passes < KEY_PASSES && passes < table->key_count; passes++)
    {
        int best = 0;

        for (int key = 1; key < table->key_count; key++)
            if (promises[key] > promises[best] ||
                (promises[key] == promises[best] &&
                 table->nodes[table->keys[key]].hash < table->nodes[table->keys[best]].hash))
                best = key;
        if (promises[best] < LEAST_PROMISE)
            break;
        promises[best] = 0;
        search_pass(search, metres_a_day, table->keys[best]);
    }
    if (passes > 1)
        search_pass(search, metres_a_day, SAME_TRAITS);
}

IncidentLink *strongest_links(const Pool *pool, const LinkModel *model, double threshold)
{
    size_t count = (size_t)pool->count * LINKS_KEPT;
    PairSearch search = {pool, model, threshold, NEW(IncidentLink, count), {0}, 0, false};
    const Falloff *space = &model->falloffs[APART_IN_SPACE];
    const Falloff *time = &model->falloffs[APART_IN_TIME];
    double metres_a_day = space->scale / space->exponent / (time->scale / time->exponent);
    int dated = 0;

    for (size_t i = 0; i < count; i++)
    {
        search.links[i] = (IncidentLink){NO_LINK, 0};
        dated += window_is_known(pool->incidents[i / LINKS_KEPT].window);
        host_tick_at(i);
    }
    search_pass(&search, 0, ANY_TRAITS);
    if (dated > 0)
    {
        search_pass(&search, metres_a_day / 3, ANY_TRAITS);
        search_pass(&search, metres_a_day * 6, ANY_TRAITS);
    }
    search_by_traits(&search, metres_a_day / 2);
    /* Those passes keep the undated apart from the dated. */
    search.only_undated = true;
    if (dated > 0 && (size_t)dated < count)
        search_by_traits(&search, 0);
    return search.links;
}

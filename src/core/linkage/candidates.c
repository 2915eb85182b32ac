/*
 * A new crime of a series is taken to fall near one of its events, any one, in both space and time,
 * and to follow the habits of them all. The more events show a habit, the more it is trusted.
 */
#include "core/linkage/candidates.h"

#include "core/geometry/ids.h"
#include "core/host/parallel.h"
#include "core/host/sort.h"
#include "core/linkage/evidence.h"
#include "core/linkage/learning.h"
#include "core/linkage/similarity.h"

enum
{
    SAMPLED_MEMBERS = 64, /* these and the nearest stand for a longer series */
    NEAREST_MEMBERS = 16,
    INCIDENTS_A_TASK = 1024
};

/* Members by their start. Dates and times are kept apart, as their gaps follow different rules. */
typedef struct
{
    Keyed *starts;
    int *latest; /* for each place in `starts`, the member up to there that ends last */
    size_t count;
} MemberTimes;

typedef struct
{
    const Pool *pool;
    const LinkModel *model;
    int series_set;
    int member_count, sampled;
    int sample[SAMPLED_MEMBERS];
    KdTree sites;         /* of the members */
    MemberTimes times[2]; /* by TimeWindow.whole_days */
    double *shares;       /* by node, over the members */
    double *present;      /* by key: how many members have a trait under it */
    Keyed *ranking;       /* by incident, with its evidence negated */
} CandidateSearch;

void drop_members(Events *others, int other_elements, const Events *series, int series_elements)
{
    Particulars *all = NEW(Particulars, (size_t)series_elements + (size_t)other_elements);
    int kept = 0;

    host_copy(all, series->particulars, (size_t)series_elements * sizeof *all);
    host_copy(all + series_elements, others->particulars, (size_t)other_elements * sizeof *all);

    int *first = first_with_id(all, series_elements + other_elements);

    for (int i = 0; i < others->count; i++)
    {
        if (first[series_elements + others->items[i].ordinal - 1] >= series_elements)
            others->items[kept++] = others->items[i];
        host_tick_at((size_t)i);
    }
    others->count = kept;
    host_free(first);
    host_free(all);
}

static void gather_members(CandidateSearch *search)
{
    const Pool *pool = search->pool;
    KdPoint *points = NULL;
    size_t capacity = 0;

    search->shares = NEW_ZEROED(double, pool->traits->node_count);
    search->present = NEW_ZEROED(double, pool->traits->key_count);
    for (int i = 0; i < pool->count; i++)
    {
        host_tick_at((size_t)i);
        if (pool->incidents[i].set < search->series_set)
            continue;

        TraitSet set = incident_traits(pool, i);

        GROW(points, capacity, search->member_count + 1);
        points[search->member_count++] = pool->ground.points[i];
        add_trait_shares(set, 1, search->shares);
        for (const TraitEntry *key = set.first; key < set.end; key = next_key(key))
            search->present[pool->traits->nodes[key->node].key] += key->paths > 0;
    }
    divide_trait_shares(pool->traits, search->shares);
    search->sampled = (int)lesser(search->member_count, SAMPLED_MEMBERS);
    for (int i = 0; points && i < search->sampled; i++)
        search->sample[i] = points[(int64_t)i * search->member_count / search->sampled].item;
    search->sites = kd_tree(points, search->member_count, METRIC_EUCLIDEAN);
}

/* A Dirichlet process's, but never past the chance that one crime follows the habit. */
static double consistency_after(double consistency, double members)
{
    return lesser(members * consistency / (1 + (members - 1) * consistency), sqrt(consistency));
}

static double series_nearness(const CandidateSearch *search, int incident)
{
    const Pool *pool = search->pool;
    Neighbour found[NEAREST_MEMBERS];
    int near =
        search->sampled < search->member_count
            ? kd_nearest(&search->sites, pool->ground.points[incident], NEAREST_MEMBERS, found)
            : 0;
    double totals[] = {0, 0}; /* over the nearest, and over the rest of the sample */
    int rest = 0;

    for (int i = 0; i < near; i++)
        totals[0] += exp(nearness_evidence(pool, search->model, found[i].item, incident));
    for (int i = 0; i < search->sampled; i++)
    {
        bool counted = false;

        for (int rank = 0; rank < near; rank++)
            counted |= found[rank].item == search->sample[i];
        if (!counted)
            totals[1] += exp(nearness_evidence(pool, search->model, search->sample[i], incident));
        rest += !counted;
    }
    return log((totals[0] + totals[1] * (search->member_count - near) / rest) /
               search->member_count);
}

static double series_cycles(const CandidateSearch *search, int incident)
{
    double evidence = 0;

    for (int cycle = 0; cycle < CYCLES; cycle++)
    {
        double total = 0;
        int known = 0;

        for (int i = 0; i < search->sampled; i++)
        {
            double likeness = cycle_likeness(search->pool, cycle, search->sample[i], incident);

            total += isnan(likeness) ? 0 : likeness;
            known += !isnan(likeness);
        }
        if (known > 0)
            evidence += habit_evidence(consistency_after(search->model->consistency[cycle], known),
                                       total / known);
    }
    return evidence;
}

static double series_traits(const CandidateSearch *search, int incident)
{
    TraitSet set = incident_traits(search->pool, incident);
    double evidence = 0;

    for (const TraitEntry *key = set.first; key < set.end; key = next_key(key))
    {
        int number = search->pool->traits->nodes[key->node].key;
        double known = search->shares[key->node];

        if (known == 0)
            continue;

        double consistency =
            consistency_after(search->model->consistency[FIRST_KEY_HABIT + number], known);

        evidence += key->paths > 0
                        ? key_evidence_given(search->pool, consistency, search->shares, key)
                        : habit_evidence(consistency, 1 - search->present[number] / known);
    }
    return evidence;
}

static void weigh_incidents(void *context, int task)
{
    const CandidateSearch *search = context;
    const Pool *pool = search->pool;
    const double *slopes = search->model->slopes;

    for (int i = task * INCIDENTS_A_TASK; i < pool->count && i < (task + 1) * INCIDENTS_A_TASK; i++)
    {
        double evidence = pool->incidents[i].set >= search->series_set
                              ? (double)-INFINITY
                              : series_nearness(search, i) +
                                    slopes[CLUE_CYCLES] * series_cycles(search, i) +
                                    slopes[CLUE_TRAITS] * series_traits(search, i);

        search->ranking[i] = (Keyed){-evidence, (size_t)i};
        host_tick();
    }
}

static MemberTimes member_times(const CandidateSearch *search, bool whole_days)
{
    const Incident *incidents = search->pool->incidents;
    MemberTimes times = {NEW(Keyed, search->member_count), NEW(int, search->member_count), 0};

    for (int i = 0; i < search->member_count; i++)
    {
        int member = search->sites.points[i].item;
        TimeWindow window = incidents[member].window;

        if (window_is_known(window) && window.whole_days == whole_days)
            times.starts[times.count++] = (Keyed){window.start, (size_t)member};
        host_tick_at((size_t)i);
    }
    sort_keyed(times.starts, times.count);
    for (size_t i = 0; i < times.count; i++)
    {
        int member = (int)times.starts[i].index;
        int before = i > 0 ? times.latest[i - 1] : member;

        times.latest[i] =
            incidents[member].window.end > incidents[before].window.end ? member : before;
        host_tick_at(i);
    }
    return times;
}

/* The nearest is the last to end of those that start earlier, or the first of the rest. */
static double days_to_members(const Pool *pool, const MemberTimes *times, TimeWindow window)
{
    size_t earlier = 0;
    double least = NAN;

    if (!window_is_known(window))
        return least;
    for (size_t end = times->count; earlier < end;)
    {
        size_t middle = (earlier + end) / 2;

        if (times->starts[middle].key < window.start)
            earlier = middle + 1;
        else
            end = middle;
    }
    if (earlier > 0)
        least = window_gap(window, pool->incidents[times->latest[earlier - 1]].window);
    if (earlier < times->count)
        least =
            fmin(least, window_gap(window, pool->incidents[times->starts[earlier].index].window));
    return least;
}

static LinkCandidate describe_candidate(const CandidateSearch *search, Keyed ranked)
{
    const Pool *pool = search->pool;
    int incident = (int)ranked.index;
    TimeWindow window = pool->incidents[incident].window;
    SimilarityMean mean = {0};
    Neighbour nearest;

    kd_nearest(&search->sites, pool->ground.points[incident], 1, &nearest);
    for (int i = 0; i < search->sampled; i++)
        similarity_add(&mean, pool->traits, incident_traits(pool, incident),
                       incident_traits(pool, search->sample[i]));
    return (LinkCandidate){.ordinal = pool->incidents[incident].set + 1,
                           .evidence = -ranked.key,
                           .distance = frame_arc(&pool->frame, nearest.distance),
                           .days = fmin(days_to_members(pool, &search->times[0], window),
                                        days_to_members(pool, &search->times[1], window)),
                           .similarity = similarity_mean(mean)};
}

LinkCandidate *find_candidates(Pool *pool, int series_set, LinkModel *model, int top, int *count)
{
    CandidateSearch search = {.pool = pool, .model = model, .series_set = series_set};

    gather_members(&search);
    search.times[0] = member_times(&search, false);
    search.times[1] = member_times(&search, true);
    adapt_to_pool(pool, search.sample, search.sampled, model);
    search.ranking = NEW(Keyed, pool->count);
    parallel_for((pool->count + INCIDENTS_A_TASK - 1) / INCIDENTS_A_TASK,
                 80.0 * pool->count * search.sampled, weigh_incidents, &search);
    sort_keyed(search.ranking, (size_t)pool->count);

    LinkCandidate *found = NEW(LinkCandidate, top < pool->count ? top : pool->count);
    bool *listed = NEW_ZEROED(bool, series_set); /* a multipoint comes once, at its best */

    *count = 0;
    for (int i = 0; i < pool->count && *count < top; i++)
    {
        int set = pool->incidents[search.ranking[i].index].set;
        LinkCandidate *next = &found[*count];

        host_tick();
        if (set >= series_set || listed[set])
            continue;
        listed[set] = true;
        *next = describe_candidate(&search, search.ranking[i]);
        (*count)++;
        next->rank = *count > 1 && next[-1].evidence == next->evidence ? next[-1].rank : *count;
    }
    return found;
}

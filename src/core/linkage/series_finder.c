/*
 * Takes links from the strongest down, as single linkage does, but joins two groups only if their
 * members are likely linked on average. That keeps chance links from chaining a district together.
 */
#include "core/linkage/series_finder.h"

#include "core/host/host.h"
#include "core/host/sort.h"
#include "core/linkage/close_pairs.h"
#include "core/linkage/evidence.h"
#include "core/linkage/learning.h"

enum
{
    COMPARED_MEMBERS = 6 /* of each of two groups */
};

/* The least odds of a link at the default threshold. */
#define LEAST_ODDS 0.22

/* A link needs this many times the odds that a pair does, as it brings other pairs with it. */
#define CAUTION 1.4

/* Two groups' mean chance of a link must reach this, where a pair at the threshold has 0.27. */
#define LEAST_MEAN_CHANCE 0.165

typedef struct
{
    const Pool *pool;
    const LinkModel *model;
    double threshold;
    int *parents; /* a forest with a tree for each group */
    int *next;    /* a ring through each group */
    ProposedLink *results;
} SeriesGrouping;

static int root_of(const SeriesGrouping *grouping, int incident)
{
    int *parents = grouping->parents;

    while (parents[incident] != incident)
        incident = parents[incident] = parents[parents[incident]];
    return incident;
}

static void join(const SeriesGrouping *grouping, int one_root, int other_root)
{
    int after = grouping->next[one_root];

    grouping->parents[other_root] = one_root;
    grouping->next[one_root] = grouping->next[other_root];
    grouping->next[other_root] = after;
}

static int some_members(const SeriesGrouping *grouping, int root, int *members)
{
    int count = 0;

    for (int member = root; count < COMPARED_MEMBERS && (count == 0 || member != root);
         member = grouping->next[member])
        members[count++] = member;
    return count;
}

static bool groups_agree(const SeriesGrouping *grouping, int one_root, int other_root)
{
    int ours[COMPARED_MEMBERS];
    int theirs[COMPARED_MEMBERS];
    int our_count = some_members(grouping, one_root, ours);
    int pairs = our_count * some_members(grouping, other_root, theirs);
    double total = pairs == 1;

    for (int pair = 0; pair < pairs && total < LEAST_MEAN_CHANCE * pairs; pair++)
    {
        double evidence = pair_evidence(grouping->pool, grouping->model, ours[pair % our_count],
                                        theirs[pair / our_count]);

        total += 1 / (1 + exp(grouping->threshold + 1 - evidence));
    }
    return total >= LEAST_MEAN_CHANCE * pairs;
}

/* Each incident alone, but for the points of a multipoint. `first` is scratch for now. */
static void start_groups(SeriesGrouping *grouping)
{
    const Pool *pool = grouping->pool;

    grouping->parents = NEW(int, pool->count);
    grouping->next = NEW(int, pool->count);
    grouping->results = NEW_ZEROED(ProposedLink, pool->traits->set_count);
    for (int i = 0; i < pool->count; i++)
    {
        ProposedLink *result = &grouping->results[pool->incidents[i].set];

        grouping->parents[i] = grouping->next[i] = i;
        if (result->usable)
            join(grouping, result->first, i);
        else
            *result = (ProposedLink){i, NAN, true};
        host_tick_at((size_t)i);
    }
}

/* Whether this is the one listing of a link that both its ends may list. */
static bool stands_for_link(const IncidentLink *links, size_t place)
{
    int one = (int)(place / LINKS_KEPT);
    int other = links[place].other;

    for (int i = 0; other != NO_LINK && other < one && i < LINKS_KEPT; i++)
        if (links[(size_t)other * LINKS_KEPT + (size_t)i].other == one)
            return false;
    return other != NO_LINK;
}

/* Each link once, strongest first, keyed by its evidence negated. */
static Keyed *order_links(const Pool *pool, const IncidentLink *links, size_t *count)
{
    Keyed *order = NEW(Keyed, (size_t)pool->count * LINKS_KEPT);

    for (size_t i = 0; i < (size_t)pool->count * LINKS_KEPT; i++)
    {
        if (stands_for_link(links, i))
            order[(*count)++] = (Keyed){(double)-links[i].evidence, i};
        host_tick_at(i);
    }
    sort_keyed(order, *count);
    return order;
}

/*
 * A pair raises F1 only if its chance is over half of F1. So where the evidence is telling, and the
 * F1 to be expected is high, this raises the threshold. Returns how many links still reach it.
 */
static size_t raise_threshold(SeriesGrouping *grouping, const Keyed *order, size_t count)
{
    double base_odds = prior_odds(grouping->pool, grouping->model->links);
    double true_pairs = (grouping->pool->count + UNSEEN_INCIDENTS) * grouping->model->links / 2;
    double right = 0;

    for (size_t i = 0; i < count; i++)
    {
        double f1 = lesser(2 * right / ((double)i + true_pairs), 1);
        double least = log(CAUTION * f1 / (2 - f1) / base_odds);

        if (-order[i].key < least && order[i].key != order[i - 1].key)
        {
            grouping->threshold = lesser(least, -order[i - 1].key);
            return i;
        }
        right += 1 / (1 + exp(order[i].key) / base_odds);
        host_tick_at(i);
    }
    return count;
}

static void follow_links(const SeriesGrouping *grouping, const IncidentLink *links,
                         const Keyed *order, size_t count)
{
    const Pool *pool = grouping->pool;

    for (size_t i = 0; i < count; i++)
    {
        int one = root_of(grouping, (int)(order[i].index / LINKS_KEPT));
        int other = root_of(grouping, links[order[i].index].other);

        if (one != other && groups_agree(grouping, one, other))
            join(grouping, one, other);
        host_tick();
    }
    for (size_t i = 0; i < count; i++)
    {
        int ends[] = {(int)(order[i].index / LINKS_KEPT), links[order[i].index].other};

        for (int end = 0; end < 2 && root_of(grouping, ends[0]) == root_of(grouping, ends[1]);
             end++)
        {
            ProposedLink *result = &grouping->results[pool->incidents[ends[end]].set];

            result->evidence = fmaxf(result->evidence, (float)-order[i].key);
        }
        host_tick_at(i);
    }
}

/* Undated events come last. Ties go to the lower id, as numbers order, and so to the older row. */
static bool is_earlier(const Incident *one, const Incident *other, const Particulars *all)
{
    double starts[] = {window_is_known(one->window) ? one->window.start : (double)INFINITY,
                       window_is_known(other->window) ? other->window.start : (double)INFINITY};
    const char *ours = id_of(all, one->set + 1);
    const char *theirs = id_of(all, other->set + 1);

    if (starts[0] != starts[1])
        return starts[0] < starts[1];
    if (!ours != !theirs)
        return ours != NULL;
    if (!ours || strcmp(ours, theirs) == 0)
        return one->set < other->set;
    return strlen(ours) != strlen(theirs) ? strlen(ours) < strlen(theirs)
                                          : strcmp(ours, theirs) < 0;
}

static void name_group(const SeriesGrouping *grouping, int root, const Particulars *all)
{
    const Incident *incidents = grouping->pool->incidents;
    int earliest = root;
    int member = root;

    do
    {
        earliest = is_earlier(&incidents[member], &incidents[earliest], all) ? member : earliest;
        host_tick();
    } while ((member = grouping->next[member]) != root);
    do
    {
        ProposedLink *result = &grouping->results[incidents[member].set];

        result->first = isnan(result->evidence) ? 0 : incidents[earliest].set + 1;
    } while ((member = grouping->next[member]) != root);
}

ProposedLink *find_series(Pool *pool, const Particulars *all, LinkModel *model, double threshold)
{
    adapt_to_pool(pool, NULL, 0, model);

    SeriesGrouping grouping = {.pool = pool,
                               .model = model,
                               .threshold = isnan(threshold)
                                                ? log(LEAST_ODDS / prior_odds(pool, model->links))
                                                : threshold};
    IncidentLink *links = strongest_links(pool, model, grouping.threshold);
    size_t count = 0;
    Keyed *order = order_links(pool, links, &count);

    if (isnan(threshold))
        count = raise_threshold(&grouping, order, count);
    start_groups(&grouping);
    follow_links(&grouping, links, order, count);
    host_free(order);
    host_free(links);
    for (int i = 0; i < pool->count; i++)
        if (grouping.parents[i] == i)
            name_group(&grouping, i, all);
    return grouping.results;
}

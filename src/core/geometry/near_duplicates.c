/*
 * No fixed distance tells a near-duplicate from a neighbour: 5 m is nothing in a series that spans
 * a city, and is the next door on Snow's map. So sites merge only within a tolerance at which
 * chance explains about 1% of the close pairs. Among sites scattered with a median spacing m, a
 * share ln 2 (t / m)^2 have a neighbour within t. If a share q do, t may be sqrt(q) m / 8, where m
 * is measured to the nearest site beyond t. Both q and m shrink with t, so t is lowered until it
 * obeys. They are measured on a sample, which keeps a clean
 * series cheap, and a site joins only a group's first site, so that no chain can form.
 */
#include "core/geometry/near_duplicates.h"

#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/sort.h"

#define SPACING_SHARE 0.125
#define ONE_PAIR_SHARE 0.045 /* a lone pair is weak evidence */
#define MANY_PAIRS_SHARE 0.3 /* and a copy of most sites is overwhelming */

/* Two geocoders seldom disagree by more. SRID 0's unit is taken for a metre. */
#define MOST_METRES 60.0

/* A crowd of sites is more likely a real cluster, unless it is as tight as this. */
#define CROWD_METRES 10.0
#define CROWD_SPACING_SHARE 1e-3 /* where the unit is unknown */

/* The closest pairs merge first, and what is left is judged as exact repeats would be. */
#define LAYER_MEDIANS 3

enum
{
    SAMPLE_SITES = 128,
    MOST_COPIES = 4, /* more make a crowd */
    TALL_RATIO = 16, /* of height to width, past which a search along x meets too many sites */
    MOST_LAYERS = 4,
    MOST_TRIALS = 12,
    MANY_CLOSE_SITES = 16
};

/* Distances are squared. */
typedef struct
{
    double nearest;
    double beyond; /* to the nearest site outside the tolerance */
    int within;
} Surroundings;

/* The sites in order along the series, and where the sampled ones stand in that order. */
typedef struct
{
    Keyed *by_y; /* NULL for their own order, by x */
    size_t count;
    int places[SAMPLE_SITES];
} SiteSample;

static SiteSample sample_sites(const Events *events, bool tall)
{
    int count = events->site_count;
    SiteSample sample = {.count = count < SAMPLE_SITES ? (size_t)count : SAMPLE_SITES};

    for (size_t i = 0; i < sample.count; i++)
        sample.places[i] = (int)((2 * i + 1) * (size_t)count / (2 * sample.count));
    if (!tall)
        return sample;

    int *ranks = NEW(int, count);

    sample.by_y = NEW(Keyed, count);
    for (size_t i = 0; i < (size_t)count; i++)
    {
        sample.by_y[i] = (Keyed){events->sites[i].at.y, i};
        host_tick_at(i);
    }
    sort_keyed(sample.by_y, (size_t)count);
    for (int i = 0; i < count; i++)
    {
        ranks[sample.by_y[i].index] = i;
        host_tick_at((size_t)i);
    }
    for (size_t i = 0; i < sample.count; i++)
        sample.places[i] = ranks[sample.places[i]];
    host_free(ranks);
    return sample;
}

/* The search stops where the way along the order alone is farther than the best so far. */
static Surroundings surroundings_of(const Events *events, const Keyed *by_y, int place,
                                    double tolerance)
{
    Point from = events->sites[by_y ? by_y[place].index : (size_t)place].at;
    Surroundings found = {INFINITY, INFINITY, 0};

    for (int step = -1; step <= 1; step += 2)
        for (int i = place + step; i >= 0 && i < events->site_count; i += step)
        {
            Point at = events->sites[by_y ? by_y[i].index : (size_t)i].at;
            double across = (at.x - from.x) * events->frame.x_metres;
            double up = (at.y - from.y) * events->frame.y_metres;
            double square = across * across + up * up;

            if ((by_y ? up * up : across * across) >= found.beyond)
                break;
            found.nearest = lesser(found.nearest, square);
            if (square <= tolerance * tolerance)
                found.within++;
            else
                found.beyond = lesser(found.beyond, square);
            host_tick_at((size_t)i);
        }
    return found;
}

static double spacing_share(size_t close, size_t sample)
{
    if (close <= 2)
        return ONE_PAIR_SHARE;
    return close >= MANY_CLOSE_SITES && 2 * close >= sample ? MANY_PAIRS_SHARE : SPACING_SHARE;
}

/* The most that the pairs within `tolerance` justify; `*usual_gap` is their median distance. */
static double justified_tolerance(const Events *events, const SiteSample *sampled, double tolerance,
                                  double *usual_gap)
{
    int count = events->site_count;
    size_t sample = sampled->count;
    double spacings[SAMPLE_SITES];
    double gaps[SAMPLE_SITES];
    size_t close = 0;
    size_t crowded = 0;

    for (size_t i = 0; i < sample; i++)
    {
        Surroundings around = surroundings_of(events, sampled->by_y, sampled->places[i], tolerance);

        spacings[i] = around.beyond;
        if (around.within == 0)
            continue;
        gaps[close++] = around.nearest;
        crowded += around.within >= MOST_COPIES || 4 * around.within >= count;
    }
    if (close == 0)
        return 0;

    double spacing = sqrt(select_rank(spacings, sample, sample / 2));
    double strength = sqrt((double)close / (double)sample);
    bool unit_known = events->frame.srid != 0;
    /* In an unknown unit the limit in metres may never bite, so a rare pair must be closer. */
    double by_chance = spacing_share(close, sample) * spacing * (unit_known ? 1 : strength);
    double justified = strength * lesser(MOST_METRES, by_chance);
    double for_crowd =
        strength * lesser(CROWD_METRES, unit_known ? by_chance : CROWD_SPACING_SHARE * spacing);

    *usual_gap = sqrt(select_rank(gaps, close, close / 2));
    /* A crowd may thin out at a smaller tolerance, so the next trial must not skip that. */
    return 2 * crowded <= close ? justified : lesser(justified, greater(for_crowd, tolerance / 4));
}

/* In metres; 0 if there are no near-duplicates. */
static double merging_tolerance(const Events *events)
{
    Box box = events->extent;
    double width = (box.right - box.left) * events->frame.x_metres;
    double height = (box.top - box.bottom) * events->frame.y_metres;
    double diagonal = hypot(width, height);
    double tolerance = lesser(MOST_METRES, SPACING_SHARE * diagonal);

    /* A few copies of one address have no spacing to be measured against. */
    if (events->frame.srid != 0 && events->site_count <= MOST_COPIES && diagonal <= CROWD_METRES)
        return 2 * CROWD_METRES;

    SiteSample sample = sample_sites(events, height > TALL_RATIO * width);
    double merging = 0;

    for (int trial = 0; trial < MOST_TRIALS && tolerance > 0; trial++)
    {
        double usual_gap = 0;
        double justified = justified_tolerance(events, &sample, tolerance, &usual_gap);

        if (justified >= tolerance)
        {
            merging = lesser(tolerance, LAYER_MEDIANS * usual_gap);
            break;
        }
        tolerance = justified;
    }
    host_free(sample.by_y);
    return merging;
}

typedef struct
{
    int *groups; /* of each site, from 1; 0 while it has none */
    int count;
} Grouping;

static void claim(void *context, Neighbour neighbour)
{
    Grouping *grouping = context;

    if (grouping->groups[neighbour.item] == 0)
        grouping->groups[neighbour.item] = grouping->count;
    host_tick_at((size_t)neighbour.item);
}

/* Each group stays where its first site is, so the sites stay sorted. */
static void merge_within(Events *events, double tolerance)
{
    NeighbourIndex *index = neighbour_index_of_sites(events, METRIC_EUCLIDEAN);
    Grouping grouping = {NEW_ZEROED(int, events->site_count), 0};
    Site *merged = NEW(Site, events->site_count);

    for (int i = 0; i < events->site_count; i++)
    {
        const Site *site = &events->sites[i];

        if (grouping.groups[i] == 0)
        {
            merged[grouping.count] = (Site){site->at, 0, 0, site->ordinal};
            grouping.groups[i] = ++grouping.count;
            neighbours_within(index, site->at, tolerance, claim, &grouping);
        }

        Site *group = &merged[grouping.groups[i] - 1];

        group->weight += site->weight;
        group->count += site->count;
        group->ordinal = site->ordinal < group->ordinal ? site->ordinal : group->ordinal;
        if (i % 1024 == 0)
            host_tick();
    }
    for (int i = 0; i < events->count; i++)
    {
        events->items[i].site = grouping.groups[events->items[i].site] - 1;
        host_tick_at((size_t)i);
    }
    if (events->points)
        host_free(events->sites);
    else
    {
        events->points = events->sites;
        events->point_count = events->site_count;
    }
    events->sites = merged;
    events->site_count = grouping.count;
    host_free(grouping.groups);
    neighbour_index_free(index);
}

void merge_near_duplicates(Events *events)
{
    for (int layer = 0, before = 0; layer < MOST_LAYERS && events->site_count != before; layer++)
    {
        double tolerance = events->site_count > 1 ? merging_tolerance(events) : 0;

        before = events->site_count;
        if (tolerance > 0)
            merge_within(events, tolerance);
    }
}

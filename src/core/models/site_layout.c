#include "core/models/site_layout.h"

#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/sort.h"

/* Steps of a lattice differ by up to this share once it is reprojected and rounded. */
#define STEP_TOLERANCE 0.01

/* How far a count may stand above its neighbours': on a lattice, and among single events. */
#define MOST_PEAK_RATIO 5
#define MOST_RATE_RATIO 3
#define SINGLE_SHARE 0.8

/* Counts at traps follow their neighbours' at least this closely, and in standard errors. */
#define LEAST_CORRELATION 0.4
#define LEAST_STANDARD_ERRORS 3

/*
 * A site with this many events is busy. A place is beside it within this share of the sites'
 * spacing, which no two points of a lattice are. Few busy traps have an empty one beside them.
 */
#define BUSY_COUNT 4
#define BESIDE_SHARE 0.9
#define LEAST_ABRUPT_SHARE 0.2

enum
{
    NEAR_SITES = 4,
    NEAR_PLACES = 8,
    LEAST_LATTICE_SITES = 5,
    LEAST_COUNT_LEVELS = 5,
    LEAST_SINGLE_SITES = 10,
    MOST_LONE_TRAPS = 500,
    LEAST_SITES_FOR_ABRUPT = 10,
    LEAST_ABRUPT_SITES = 3
};

/* Each site's nearest other sites. */
typedef struct
{
    Neighbour (*of_site)[NEAR_SITES];
    int each;
} NearSites;

static NearSites near_sites(const Events *events)
{
    NeighbourIndex *index = neighbour_index_of_sites(events, METRIC_EUCLIDEAN);
    NearSites near = {host_allocate((size_t)events->site_count, sizeof *near.of_site), 0};

    for (int i = 0; i < events->site_count; i++)
    {
        near.each = neighbours_nearest(index, events->sites[i].at, i, NEAR_SITES, near.of_site[i]);
        host_tick_at((size_t)i << 4);
    }
    neighbour_index_free(index);
    return near;
}

/* That quantile, over the sites, of the distance to the neighbour of that rank. */
static double distance_quantile(const NearSites *near, int count, int rank, double quantile)
{
    double *distances = NEW(double, count);

    for (int i = 0; i < count; i++)
        distances[i] = near->of_site[i][rank].distance;

    double distance = quantile == 0.5
                          ? select_median(distances, (size_t)count)
                          : select_rank(distances, (size_t)count, (size_t)(quantile * count));

    host_free(distances);
    return distance;
}

/* How many different weights the sites have, up to LEAST_COUNT_LEVELS. */
static int count_levels(const Events *events)
{
    double levels[LEAST_COUNT_LEVELS];
    int count = 0;

    for (int i = 0; i < events->site_count && count < LEAST_COUNT_LEVELS; i++)
    {
        double weight = events->sites[i].weight;
        int level = 0;

        while (level < count && fabs(levels[level] - weight) > 1e-9 * weight)
            level++;
        if (level == count)
            levels[count++] = weight;
    }
    return count;
}

/* The longer step of the sites' lattice, or 0. On one, many nearest sites are equally far apart. */
static double lattice_step(const NearSites *near, int count)
{
    double step = distance_quantile(near, count, 0, 0.2);
    int stepped = 0;

    for (int i = 0; i < count; i++)
        stepped += fabs(near->of_site[i][0].distance - step) <= STEP_TOLERANCE * step;
    if (count < 3 || 3 * stepped < count || (stepped < LEAST_LATTICE_SITES && stepped < count))
        return 0;
    /* Two neighbours lie along the shorter step, so the third shows the longer. */
    return near->each < 3 ? step : lesser(distance_quantile(near, count, 2, 0), 2 * step);
}

/* No scatter that a lattice can show makes a site stand far above all its neighbours. Repeats do.
 */
static double lattice_count(const Events *events, const NearSites *near, int site, double step)
{
    const Neighbour *neighbours = near->of_site[site];
    double most = 0;

    if (neighbours[0].distance > 1.5 * step)
        return events->sites[site].weight;
    for (int rank = 0; rank < near->each; rank++)
        most = greater(most, events->sites[neighbours[rank].item].weight);
    return lesser(events->sites[site].weight, MOST_PEAK_RATIO * most);
}

/* Whether a site's log weight goes with its neighbours' mean, as repeats at addresses do not. */
static bool counts_are_smooth(const Events *events, const NearSites *near)
{
    int count = events->site_count;
    Point mean = {0, 0};
    Point squares = {0, 0};
    double products = 0;

    for (int i = 0; i < count; i++)
    {
        Point pair = {log(events->sites[i].weight), 0};

        for (int rank = 0; rank < near->each; rank++)
            pair.y += log(events->sites[near->of_site[i][rank].item].weight) / near->each;

        Point offset = {pair.x - mean.x, pair.y - mean.y};

        mean = (Point){mean.x + offset.x / (i + 1), mean.y + offset.y / (i + 1)};
        squares.x += offset.x * (pair.x - mean.x);
        squares.y += offset.y * (pair.y - mean.y);
        products += offset.x * (pair.y - mean.y);
    }
    return products > sqrt(squares.x * squares.y) *
                          greater(LEAST_CORRELATION, LEAST_STANDARD_ERRORS / sqrt(count));
}

/*
 * A background is a list of addresses if it is large and its events are mostly lone ones among
 * empty places, or if many busy sites are abrupt: beside a place that is empty despite its effort.
 */
static void judge_background(const Events *events, const Background *background, SiteLayout *layout)
{
    NeighbourIndex *index = neighbour_index(
        &events->frame, METRIC_EUCLIDEAN, &background->places->at, sizeof(Site), background->count);
    bool *has_events = NEW_ZEROED(bool, background->count);
    double *spacings = NEW(double, events->site_count);
    int lone = 0;
    int busy = 0;
    int abrupt = 0;

    for (int i = 0; i < events->site_count; i++)
        has_events[background->place_of_site[i]] = true;
    for (int i = 0; i < events->site_count; i++)
    {
        Neighbour found[NEAR_PLACES];
        int count = neighbours_nearest(index, events->sites[i].at, background->place_of_site[i],
                                       NEAR_PLACES, found);
        double rate =
            events->sites[i].weight / background->places[background->place_of_site[i]].weight;
        bool accompanied = false;
        bool beside_empty = false;

        for (int rank = 0; rank < count; rank++)
        {
            int place = found[rank].item;

            accompanied |= has_events[place];
            beside_empty |= !has_events[place] &&
                            found[rank].distance < BESIDE_SHARE * layout->site_spacing &&
                            rate * background->places[place].weight > BUSY_COUNT - 0.5;
        }
        lone += !accompanied;
        busy += events->sites[i].weight >= BUSY_COUNT;
        abrupt += events->sites[i].weight >= BUSY_COUNT && beside_empty;
        spacings[i] = count > 0 ? found[0].distance : 0;
        host_tick_at((size_t)i << 4);
    }
    layout->place_spacing = select_median(spacings, (size_t)events->site_count);

    bool repeats = events->site_count >= LEAST_SITES_FOR_ABRUPT &&
                   abrupt >= greater(LEAST_ABRUPT_SITES, LEAST_ABRUPT_SHARE * busy);

    if (!repeats && (background->count <= MOST_LONE_TRAPS || 2 * lone <= events->site_count))
        layout->kind = LAYOUT_TRAPS;
    host_free(spacings);
    host_free(has_events);
    neighbour_index_free(index);
}

/* Whether nearly all of many sites have one event, so that a large count is likely repeats. */
static bool mostly_single(const Events *events)
{
    int singles = 0;

    for (int i = 0; i < events->site_count; i++)
        singles += events->sites[i].weight == 1;
    return events->site_count >= LEAST_SINGLE_SITES && singles >= SINGLE_SHARE * events->site_count;
}

/* At most a few times what the best rate among its nearest sites would give for its effort. */
static double surveyed_count(const Events *events, const Background *background,
                             const NearSites *near, int site)
{
    double effort = background->places[background->place_of_site[site]].weight;
    double most = 1;

    for (int rank = 0; rank < near->each; rank++)
    {
        int other = near->of_site[site][rank].item;

        most = greater(most, events->sites[other].weight * effort /
                                 background->places[background->place_of_site[other]].weight);
    }
    return lesser(events->sites[site].weight, MOST_RATE_RATIO * most);
}

static void set_counts(const Events *events, const Background *background, const NearSites *near,
                       const SiteLayout *layout)
{
    bool single = background && mostly_single(events);

    for (int i = 0; i < events->site_count; i++)
    {
        if (layout->kind == LAYOUT_LATTICE)
            layout->counts[i] = lattice_count(events, near, i, layout->place_spacing);
        else if (background && layout->kind == LAYOUT_ADDRESSES)
            layout->counts[i] = 1;
        else if (single)
            layout->counts[i] = surveyed_count(events, background, near, i);
        else
            layout->counts[i] = events->sites[i].weight;
    }
}

SiteLayout site_layout(const Events *events, const Background *background)
{
    NearSites near = near_sites(events);
    int levels = count_levels(events);
    double spacing = near.each > 0 ? distance_quantile(&near, events->site_count, 0, 0.5) : 0;
    SiteLayout layout = {LAYOUT_ADDRESSES, spacing, spacing, NEW(double, events->site_count)};
    double step = levels > 1 ? lattice_step(&near, events->site_count) : 0;

    if (background)
        judge_background(events, background, &layout);
    else if (step > 0)
        layout = (SiteLayout){LAYOUT_LATTICE, spacing, step, layout.counts};
    else if (levels == LEAST_COUNT_LEVELS && counts_are_smooth(events, &near))
        layout.kind = LAYOUT_TRAPS;
    set_counts(events, background, &near, &layout);
    host_free(near.of_site);
    return layout;
}

/*
 * Real series have long tails: Boston's two farthest sites are nine spreads out. What marks a wrong
 * town is the empty ground before it. So the outermost few sites are far if they are twice as far
 * out as all the rest, and one site is far if its distance from its neighbour dwarfs every other's.
 * A spread is the sites' median distance from their median centre.
 */
#include "core/geometry/far_sites.h"

#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/sort.h"

/* Another town is at least this far away, unless the series is very much smaller. */
#define TOWN_METRES 8e3
#define ANY_SCALE_SPREADS 16

#define GAP_SPREADS 6
#define GAP_RATIO 2
#define GAP_SITES 6.0 /* fewer than this leave wide gaps by chance, and need a wider one */

#define LONE_SPREADS 4
#define LONE_SPACINGS 8
#define LONE_SHARE 0.35 /* of all the other spacings together, and so of b */

#define MOST_FAR_SHARE 0.1
#define FOCUS_SHARE 0.02

enum
{
    LEAST_USUAL_SITES = 3,
    MOST_LONE_SITES = 1000, /* among more, one site barely moves b */
    SAMPLE_SITES = 512,
    MOST_COUNTED_SITES = 4096, /* more are sampled, which keeps the count linear */
    MOST_ROUNDS = 3
};

void set_site_apart(Events *events, int site, Standing standing)
{
    if (!events->apart)
    {
        events->apart = NEW_ZEROED(SitesApart, 1);
        events->apart->standings = NEW_ZEROED(unsigned char, events->site_count);
        events->apart->usual_sites = NEW(Site, events->site_count);
    }
    events->apart->standings[site] = (unsigned char)standing;
}

void events_settle_usual(Events *events)
{
    SitesApart *apart = events->apart;

    if (!apart)
        return;
    apart->usual_count = 0;
    for (int i = 0; i < events->site_count; i++)
    {
        if (site_is_usual(events, i))
            apart->usual_sites[apart->usual_count++] = events->sites[i];
        host_tick_at((size_t)i);
    }
    events->usual_extent = box_empty();
    for (int i = 0; i < events->count; i++)
    {
        const Event *event = &events->items[i];

        if (site_is_usual(events, event->site))
            events->usual_extent = box_with(events->usual_extent, event->at);
        else if (!events->stray && site_standing(events, event->site) == SITE_STRAY)
            events->stray = event;
        host_tick_at((size_t)i);
    }
}

int *count_company(const Events *events, const int *outlying, int count, Point center)
{
    const Frame *frame = &events->frame;
    int stride = 1 + count / MOST_COUNTED_SITES;
    Point *sample = NEW(Point, count / stride + 1);
    int *company = NEW(int, count);
    int size = 0;

    for (int i = 0; i < count; i += stride)
        sample[size++] = events->sites[outlying[i]].at;

    NeighbourIndex *index = neighbour_index(frame, METRIC_EUCLIDEAN, sample, sizeof *sample, size);

    for (int i = 0; i < count; i++)
    {
        Point at = events->sites[outlying[i]].at;
        double radius = frame_distance(frame, METRIC_EUCLIDEAN, center, at) / 4;

        company[i] = 1 + stride * (neighbours_count(index, at, radius) - (i % stride == 0));
        host_tick();
    }
    neighbour_index_free(index);
    host_free(sample);
    return company;
}

/* The usual sites, seen from their median centre. */
typedef struct
{
    Point center;
    double spread;
    int count;
    Keyed *outer; /* those that are far enough out to be suspect, by distance */
    size_t outer_count;
    double inner_reach; /* of the others */
} Outskirts;

/* Flat distances are true enough here, and cost a tenth of those over the earth. */
static double flat_distance(const Frame *frame, Point from, Point to)
{
    double across = (to.x - from.x) * frame->x_metres;
    double up = (to.y - from.y) * frame->y_metres;

    return sqrt(across * across + up * up);
}

static Outskirts sampled_middle(const Events *usual)
{
    size_t count = (size_t)usual->site_count;
    size_t size = count < SAMPLE_SITES ? count : SAMPLE_SITES;
    Site *sample = NEW(Site, size);
    double distances[SAMPLE_SITES];

    for (size_t i = 0; i < size; i++)
        sample[i] = usual->sites[(2 * i + 1) * count / (2 * size)];

    Point center = sites_median_center(&usual->frame, sample, (int)size, NULL);

    for (size_t i = 0; i < size; i++)
        distances[i] = flat_distance(&usual->frame, center, sample[i].at);
    host_free(sample);
    return (Outskirts){
        .center = center, .spread = select_median(distances, size), .count = usual->site_count};
}

static double least_far_distance(const Outskirts *outskirts, double spreads)
{
    return clamped(TOWN_METRES, spreads * outskirts->spread, ANY_SCALE_SPREADS * outskirts->spread);
}

static Outskirts outskirts_of(const Events *events)
{
    Events usual = events_usual(events);
    Outskirts outskirts = sampled_middle(&usual);
    double least = least_far_distance(&outskirts, LONE_SPREADS);
    size_t capacity = 0;

    for (size_t i = 0; i < (size_t)events->site_count; i++)
    {
        double distance = flat_distance(&events->frame, outskirts.center, events->sites[i].at);

        host_tick_at(i);
        if (!site_is_usual(events, (int)i))
            continue;
        if (distance <= least)
            outskirts.inner_reach = greater(outskirts.inner_reach, distance);
        else
        {
            GROW(outskirts.outer, capacity, outskirts.outer_count + 1);
            outskirts.outer[outskirts.outer_count++] = (Keyed){distance, i};
        }
    }
    if (outskirts.outer)
        sort_keyed(outskirts.outer, outskirts.outer_count);
    return outskirts;
}

/* How many of the outermost sites lie beyond empty ground. */
static int count_beyond_gap(const Outskirts *outskirts)
{
    for (size_t i = 0; i < outskirts->outer_count; i++)
    {
        int beyond = (int)(outskirts->outer_count - i);
        int within = outskirts->count - beyond;
        double reach = i > 0 ? outskirts->outer[i - 1].key : outskirts->inner_reach;
        double ratio = GAP_RATIO * greater(1, GAP_SITES * GAP_SITES / within / within);

        if (beyond <= greater(2, MOST_FAR_SHARE * outskirts->count) &&
            within >= LEAST_USUAL_SITES + (beyond > 1) &&
            outskirts->outer[i].key >
                greater(ratio * reach, least_far_distance(outskirts, GAP_SPREADS)))
            return beyond;
        host_tick_at(i);
    }
    return 0;
}

static bool mark_beyond_gap(Events *events, const Outskirts *outskirts)
{
    int count = count_beyond_gap(outskirts);
    bool found = false;

    if (count == 0)
        return false;

    int *outlying = NEW(int, count);

    for (int i = 0; i < count; i++)
        outlying[i] = (int)outskirts->outer[outskirts->outer_count - 1 - (size_t)i].index;

    int *company = count_company(events, outlying, count, outskirts->center);

    for (int i = 0; i < count; i++)
        if (company[i] < greater(FOCUS_SITES, FOCUS_SHARE * outskirts->count))
        {
            set_site_apart(events, outlying[i], SITE_FAR);
            found = true;
        }
    host_free(company);
    host_free(outlying);
    return found;
}

static bool mark_lone_site(Events *events, const Outskirts *outskirts)
{
    Events usual = events_usual(events);
    int count = usual.site_count;

    if (count <= GAP_SITES || count > MOST_LONE_SITES)
        return false;

    double *spacings = nearest_distances(&usual, METRIC_EUCLIDEAN, 1);
    int loneliest = 0;
    double total = 0;
    double runner_up = 0;

    for (int i = 0; i < count; i++)
        loneliest = spacings[i] > spacings[loneliest] ? i : loneliest;
    for (int i = 0; i < count; i++)
        if (i != loneliest)
        {
            total += spacings[i];
            runner_up = greater(runner_up, spacings[i]);
        }

    double needed =
        greater(GAP_RATIO * runner_up, total * greater(LONE_SHARE, LONE_SPACINGS / (count - 1.0)));
    bool lone = spacings[loneliest] > needed;

    host_free(spacings);
    for (size_t i = 0; lone && i < outskirts->outer_count; i++)
    {
        Point at = events->sites[outskirts->outer[i].index].at;

        if (at.x == usual.sites[loneliest].at.x && at.y == usual.sites[loneliest].at.y)
        {
            set_site_apart(events, (int)outskirts->outer[i].index, SITE_FAR);
            return true;
        }
    }
    return false;
}

/* What is left is judged again, so that a series with one more far site keeps its usual ones. */
void mark_far_sites(Events *events)
{
    bool found = true;

    for (int round = 0;
         found && round < MOST_ROUNDS && events_usual(events).site_count > LEAST_USUAL_SITES;
         round++)
    {
        Outskirts outskirts = outskirts_of(events);

        if (!outskirts.outer)
            return;
        found = mark_beyond_gap(events, &outskirts) || mark_lone_site(events, &outskirts);
        host_free(outskirts.outer);
        if (found)
            events_settle_usual(events);
    }
}

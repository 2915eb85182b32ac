#include "core/timing/distance_bands.h"

#include "core/geometry/neighbours.h"
#include "core/host/host.h"

#define MAX_LISTED_PAIRS 1e8

/* A sorted time costs about as much as this many listed pairs. */
#define STEPS_A_SORTED_TIME 200.0

enum
{
    SAMPLED_SITES = 4096
};

typedef struct
{
    BandedPairs pairs;
    BandEdges metres;
    int site; /* whose neighbours are being visited */
    double listed;
} BandSearch;

static void require_listable(double pairs)
{
    if (pairs > MAX_LISTED_PAIRS)
        host_fail(
            FAULT_LIMIT, "Use shorter distances, which are in metres, or fewer events.",
            "the pairs of events within the longest distance are past the limit of 100 million");
}

static void add_pair(EventPairs *pairs, int one, int other)
{
    if (pairs->count == pairs->capacity)
        GROW(pairs->items, pairs->capacity, pairs->count + 1);
    pairs->items[pairs->count++] = (EventPair){one, other};
}

/* Of two sites, the crowded one takes their pairs, and otherwise the first. */
static void pair_sites(void *context, Neighbour near)
{
    BandSearch *search = context;
    const int *starts = search->pairs.starts;
    int site = search->site;
    int size = site_size(&search->pairs, site);
    int other_size = site_size(&search->pairs, near.item);
    DistanceBand *band = search->pairs.bands;

    if ((size >= CROWDED) == (other_size >= CROWDED) ? near.item < site : size < CROWDED)
        return;
    for (int i = 0; i + 1 < search->metres.count && near.distance > search->metres.edges[i]; i++)
        band++;
    band->count += near.item == site ? size * (size - 1.0) / 2 : (double)size * other_size;
    require_listable(search->listed += size >= CROWDED ? other_size : size * other_size);
    search->pairs.steps += other_size * (size >= CROWDED ? STEPS_A_SORTED_TIME : size);
    for (int other = starts[near.item]; other < starts[near.item + 1]; other++)
    {
        for (int one = starts[site]; size < CROWDED && one < starts[site + 1]; one++)
            if (near.item != site || one < other)
                add_pair(&band->listed, one, other);
        if (size >= CROWDED && near.item != site)
            add_pair(&band->by_crowd, site, other);
        host_tick_at((size_t)other);
    }
}

BandedPairs banded_pairs(const Frame *frame, const Point *places, int count, BandEdges metres)
{
    BandSearch search = {
        {NEW(int, count + 1), 0, NEW_ZEROED(DistanceBand, metres.count), 0}, metres, 0, 0};
    BandedPairs *pairs = &search.pairs;
    Point *sites = NEW(Point, count);
    double reach = metres.edges[metres.count - 1];
    double sampled = 0;

    for (int i = 0; i < count; i++)
    {
        host_tick_at((size_t)i);
        if (i > 0 && same_point(places[i], places[i - 1]))
            continue;
        sites[pairs->sites] = places[i];
        pairs->starts[pairs->sites++] = i;
    }
    pairs->starts[pairs->sites] = count;

    NeighbourIndex *index =
        neighbour_index(frame, METRIC_EUCLIDEAN, sites, sizeof *sites, pairs->sites);
    int stride = pairs->sites / SAMPLED_SITES + 1;

    /* A sample refuses a hopeless request before any of it is listed. */
    for (int site = 0; site < pairs->sites; site += stride)
    {
        require_listable(sampled += 0.4 * stride * neighbours_count(index, sites[site], reach));
        host_tick();
    }
    for (; search.site < pairs->sites; search.site++)
    {
        neighbours_within(index, sites[search.site], reach, pair_sites, &search);
        host_tick();
    }
    neighbour_index_free(index);
    host_free(sites);
    return search.pairs;
}

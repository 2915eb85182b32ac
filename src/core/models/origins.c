#include "core/models/origins.h"

#include "core/host/host.h"
#include "core/host/sort.h"

/* In median journeys. */
#define FARTHEST_NEIGHBOUR 2.0
#define SAME_ADDRESS 0.05
#define LEAST_BANDWIDTH 0.35

/* A site's own decay starts as if this many neighbours had followed the common one. */
#define PRIOR_NEIGHBOURS 20.0

typedef struct
{
    const LocalJourneys *journeys;
    const JourneyDecay *decay;
    double *weights; /* of each journey, summed over the sites */
    Keyed *near;     /* room for every journey */
    double *squares;
} NeighbourSearch;

/* Gives an Epanechnikov weight to the journeys that end nearest the site, and fits its decay. */
static void find_neighbours(const NeighbourSearch *search, FieldSource site, double *shares)
{
    const LocalJourneys *journeys = search->journeys;
    size_t wanted = (size_t)(12 + sqrt(journeys->count) / 2);
    double limit = FARTHEST_NEIGHBOUR * FARTHEST_NEIGHBOUR;
    double total = PRIOR_NEIGHBOURS;
    size_t count = 0;

    for (size_t i = 0; i < (size_t)journeys->count; i++)
    {
        Point at = journeys->items[i].offence;
        double square =
            (at.x - site.at.x) * (at.x - site.at.x) + (at.y - site.at.y) * (at.y - site.at.y);

        search->near[count] = (Keyed){square, i};
        search->squares[count] = square;
        count += square < limit;
        host_tick_at(i);
    }
    if (count > wanted)
        limit = select_rank(search->squares, count, wanted) + SAME_ADDRESS * SAME_ADDRESS;
    for (int scale = 0; scale < DECAY_SCALES; scale++)
        shares[scale] = PRIOR_NEIGHBOURS * search->decay->shares[scale];
    for (size_t i = 0; i < count; i++)
    {
        const Journey *journey = &journeys->items[search->near[i].index];
        double nearness = 1 - search->near[i].key / limit;

        host_tick_at(i);
        if (nearness <= 0)
            continue;
        search->weights[search->near[i].index] += site.weight * nearness;
        journey_decay_count(search->decay, length_of(journey->home, journey->offence),
                            nearness * journey->weight, shares);
        total += nearness * journey->weight;
    }
    for (int scale = 0; scale < DECAY_SCALES; scale++)
        shares[scale] /= total;
}

/* How many neighbours the decay and the ratio for all offenders expect between them. */
static double expected_neighbours(const Origins *origins)
{
    const Lattice *lattice = &origins->expected;
    double total = 0;

    for (int row = 0; row < lattice->rows; row++)
    {
        for (int column = 0; column < lattice->columns; column++)
            total += (double)lattice->values[row * lattice->columns + column] *
                     homes_at(&origins->all, lattice_node(lattice, column, row)).broad_ratio;
        host_tick();
    }
    return total * lattice->step * lattice->step;
}

/* A journey that is near several sites is still one journey, so the greatest weight becomes 1. */
static void smooth_neighbours(Origins *origins, const NeighbourSearch *search, double heaviest_site)
{
    const LocalJourneys *journeys = search->journeys;
    double bandwidth = greater(LEAST_BANDWIDTH, 1.25 * origins->all.bandwidth);
    double most = heaviest_site;
    WeightedPoints homes = weighted_points(journeys->count);
    WeightedPoints offences = weighted_points(journeys->count);

    for (int i = 0; i < journeys->count; i++)
        most = greater(most, search->weights[i]);
    for (int i = 0; i < journeys->count; i++)
    {
        const Journey *journey = &journeys->items[i];
        double weight = search->weights[i] / most;

        if (weight > 1e-6)
        {
            add_weighted_point(&homes, journey->home, weight * journey->weight);
            add_weighted_point(&offences, journey->offence, weight * journey->weight);
        }
    }
    if (homes.count > 0)
    {
        origins->homes = density_of(&homes, bandwidth);
        origins->expected = expected_homes(&offences, search->decay, bandwidth);
        origins->expected_gain = homes.weight / greater(expected_neighbours(origins), 1e-30);
        origins->added = kernel_height(bandwidth);
    }
    host_free(homes.items);
    host_free(offences.items);
}

Origins origins_fit(const LocalJourneys *journeys, const JourneyDecay *decay,
                    const FieldSource *sites, int site_count)
{
    Origins origins = {.all = home_ratio_fit(journeys, decay), .added = 1};
    NeighbourSearch search = {journeys, decay, NEW_ZEROED(double, journeys->count),
                              NEW(Keyed, journeys->count), NEW(double, journeys->count)};
    double heaviest_site = 0;

    origins.site_shares = host_allocate((size_t)site_count, sizeof *origins.site_shares);
    for (int i = 0; i < site_count; i++)
    {
        find_neighbours(&search, sites[i], origins.site_shares[i]);
        for (int scale = 0; scale < DECAY_SCALES; scale++)
            origins.site_shares[i][scale] *= origins.all.scale_gains[scale];
        heaviest_site = greater(heaviest_site, sites[i].weight);
        host_tick();
    }
    host_free(search.near);
    host_free(search.squares);
    smooth_neighbours(&origins, &search, heaviest_site);
    host_free(search.weights);
    return origins;
}

double origins_factor(const Origins *origins, Point place)
{
    HomesAt all = homes_at(&origins->all, place);
    double expected =
        origins->expected_gain * all.broad_ratio * lattice_at(&origins->expected, place);

    return all.ratio * (lattice_at(&origins->homes, place) + origins->added) /
           (expected + origins->added);
}

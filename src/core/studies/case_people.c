#include "core/studies/case_people.h"

#include "core/engine/surface_arithmetic.h"
#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/models/journey_model.h"
#include "core/readers/places.h"
#include "core/readers/ranking.h"
#include "core/studies/search_area.h"

/* Below the logarithm of any double. */
#define LEAST_LOG_SCORE (-2000.0)

/* Sites times addresses, and sites, past which a map stands in for the model's exact scores. */
#define MOST_SCORING 5e8
#define MOST_SITES_FOR_AREAS 5000

static double score_on_map(const Surface *surface, Point at)
{
    return cell_score(surface, grid_cell_at(&surface->grid, at));
}

/* Scores may be negative, and are then counted from the least. */
static void score_by_surface(AddressBook *book, const Surface *surface, const Fit *fit)
{
    const Grid *grid = &surface->grid;
    Box extent = grid_extent(grid);
    double least = lesser(surface_range(surface).low, 0);

    for (int i = 0; i < book->count; i++)
    {
        Address *address = &book->items[i];

        host_tick_at((size_t)i);
        if (address->state == ADDRESS_UNPLACED)
            continue;

        Point at = frame_unwrap(&grid->frame, address->at);
        Point edge = {clamped(at.x, extent.left, extent.right),
                      clamped(at.y, extent.bottom, extent.top)};
        double score = score_on_map(surface, at);

        address->log_score =
            isnan(score)
                ? 2 * LEAST_LOG_SCORE - frame_distance(&grid->frame, METRIC_EUCLIDEAN, at, edge)
                : greater(log(score / 2 - least / 2), LEAST_LOG_SCORE);
        address->log_score -= fit && !isnan(score) ? fit_log_home_density(fit, address->at) : 0;
    }
}

/* `order` has room for all of them. */
static void add_person(const AddressBook *book, const Person *person, const SearchMap *map,
                       Keyed *order, CasePeople *people)
{
    CaseAddress *addresses = people->addresses + people->address_count;
    size_t count = 0;
    int best_zone = SEARCH_ZONES;

    for (int i = person->first; i >= 0; i = book->items[i].next)
        order[count++] = (Keyed){book->items[i].state == ADDRESS_COUNTS
                                     ? lesser(-book->items[i].log_score, 1e300)
                                     : (double)INFINITY,
                                 (size_t)i};
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++)
    {
        const Address *address = &book->items[order[i].index];
        CaseAddress *listed = &addresses[i];

        *listed = (CaseAddress){(int)order[i].index + 1,
                                &book->particulars[order[i].index],
                                address->state,
                                address->at,
                                SEARCH_ZONES,
                                NAN,
                                NAN};
        host_tick_at(people->address_count + i);
        if (address->state == ADDRESS_UNPLACED)
            continue;
        listed->at = frame_unwrap(&map->surface.grid.frame, address->at);
        listed->zone = search_zone_of(&map->zones, score_on_map(&map->surface, listed->at));
        best_zone = address_counts(listed) && listed->zone < best_zone ? listed->zone : best_zone;
    }
    for (int zone = best_zone; zone < SEARCH_ZONES; zone++)
        people->within[zone]++;
    people->people[people->count++] = (CasePerson){person->rank, person->score, addresses, count};
    people->address_count += count;
}

static void measure_by_fit(const AddressBook *book, const Fit *fit, CaseAddress *addresses,
                           size_t count)
{
    Point *places = NEW(Point, count);
    double *scores = NEW(double, count);

    for (size_t i = 0; i < count; i++)
    {
        places[i] = addresses[i].at;
        scores[i] = address_counts(&addresses[i])
                        ? book->items[addresses[i].ordinal - 1].log_density
                        : (double)NAN;
    }

    double *areas = search_areas(fit, places, scores, count);

    for (size_t i = 0; i < count; i++)
        addresses[i].search_area = areas[i];
    host_free(areas);
    host_free(scores);
    host_free(places);
}

static void measure_by_surface(const Surface *surface, CaseAddress *addresses, size_t count)
{
    Ranking ranking = ranking_new(surface);

    for (size_t i = 0; i < count; i++)
    {
        double score =
            address_counts(&addresses[i]) ? score_on_map(surface, addresses[i].at) : (double)NAN;

        addresses[i].search_area =
            isnan(score) ? score : ranking_search(&ranking, score).search_area;
        host_tick();
    }
    ranking_free(&ranking);
}

static void measure_distances(const Events *events, CaseAddress *addresses, size_t count)
{
    Events exact = events_unmerged(events);
    NeighbourIndex *sites = neighbour_index_of_sites(&exact, METRIC_EUCLIDEAN);

    for (size_t i = 0; i < count; i++)
    {
        Neighbour nearest = {.distance = NAN};

        if (addresses[i].state != ADDRESS_UNPLACED)
            neighbours_nearest(sites, frame_unwrap(&events->frame, addresses[i].at), -1, 1,
                               &nearest);
        addresses[i].distance = nearest.distance;
        host_tick();
    }
    neighbour_index_free(sites);
}

CasePeople rank_case_people(AddressBook *book, const Fit *fit, const Events *events,
                            const SearchMap *map)
{
    if (book->count == 0)
        return (CasePeople){0};

    bool exact = fit && (double)fit->events->site_count * book->count <= MOST_SCORING;
    bool unbounded = exact && fit->events->site_count <= MOST_SITES_FOR_AREAS;
    bool refills = fit && !unbounded && map->altered;
    Surface plain =
        refills ? fit_fill(fit, &(Map){map->surface.grid, NULL}, SCALE_RELATIVE) : (Surface){0};
    const Surface *surface = refills ? &plain : &map->surface;

    if (exact)
        score_addresses(book, fit);
    else
        score_by_surface(book, surface, fit);

    People ranked = rank_people(book);
    CasePeople people = {.people = NEW(CasePerson, ranked.count),
                         .addresses = NEW(CaseAddress, book->count),
                         .unbounded = unbounded};
    Keyed *order = NEW(Keyed, book->count);

    for (int i = 0; i < ranked.count; i++)
        add_person(book, &ranked.items[i], map, order, &people);
    host_free(order);
    host_free(ranked.items);

    size_t measured = (size_t)lesser((double)people.address_count, MAX_MEASURED_ADDRESSES);

    if (unbounded)
        measure_by_fit(book, fit, people.addresses, measured);
    else
        measure_by_surface(surface, people.addresses, measured);
    surface_free(&plain);
    if (events)
        measure_distances(events, people.addresses, measured);
    return people;
}

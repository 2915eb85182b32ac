#include "core/studies/suspects.h"

#include "core/geometry/ids.h"
#include "core/geometry/neighbours.h"
#include "core/host/parallel.h"
#include "core/host/sort.h"
#include "core/models/journey_model.h"
#include "core/studies/search_area.h"

enum
{
    PEOPLE_A_TASK = 4096,
    AHEAD = 16
};

/* From `from` up to, but not including, `to`. */
typedef struct
{
    double from, to;
} TimeSpan;

/* An instant is a period too short to hold any other time. */
static double end_of(double time, bool whole_days)
{
    return whole_days ? time + 1 : nextafter(time, INFINITY);
}

/* All time, for a series with no dates. */
static TimeSpan series_period(const Events *events)
{
    TimeSpan period = {INFINITY, -INFINITY};

    for (int i = 0; i < events->count; i++)
    {
        TimeWindow window = event_window(events, &events->items[i]);

        if (window_is_known(window))
            period = (TimeSpan){lesser(period.from, window.start),
                                greater(period.to, end_of(window.end, window.whole_days))};
        host_tick_at((size_t)i);
    }
    return period.from < period.to ? period : (TimeSpan){-INFINITY, INFINITY};
}

void mark_unheld_addresses(AddressBook *book, const Events *events)
{
    TimeSpan series = {NAN, NAN};

    for (int i = 0; book->particulars && i < book->count; i++)
    {
        Address *address = &book->items[i];
        const Particulars *stay = &book->particulars[i];

        host_tick_at((size_t)i);
        if (address->state != ADDRESS_COUNTS || (isnan(stay->occurred) && isnan(stay->until)))
            continue;
        if (time_is_reversed(stay))
            host_fail(FAULT_DATA, "Swap the two times, or set the wrong one to NULL.",
                      "%s ends before it begins: its until is earlier than its since",
                      element_name(book->particulars, i + 1, "places").text);
        if (isnan(series.from))
            series = series_period(events);
        if (stay->occurred >= series.to ||
            end_of(stay->until, stay->until == floor(stay->until)) <= series.from)
            address->state = ADDRESS_UNHELD;
    }
}

void score_addresses(AddressBook *book, const Fit *fit)
{
    Point *places = NEW(Point, book->count);
    double *scores = NEW(double, book->count);
    size_t count = 0;

    for (int i = 0; i < book->count; i++)
        if (book->items[i].state != ADDRESS_UNPLACED)
            places[count++] = book->items[i].at;
    fit_log_scores(fit, places, count, scores);
    count = 0;
    for (int i = 0; i < book->count; i++)
    {
        Address *address = &book->items[i];

        host_tick_at((size_t)i);
        address->log_score = address->log_density = NAN;
        if (address->state == ADDRESS_UNPLACED)
            continue;
        address->log_density = scores[count++];
        address->log_score = address->log_density - fit_log_home_density(fit, address->at);
    }
    host_free(scores);
    host_free(places);
}

static bool is_somebody(const AddressBook *book, int address)
{
    const Particulars *known = book->particulars ? &book->particulars[address] : NULL;

    return book->items[address].state != ADDRESS_UNPLACED || (known && (known->id || known->label));
}

/* Chains the addresses that share an id, and returns a person for each chain. */
static People gather_people(AddressBook *book)
{
    People people = {NEW(Person, book->count), 0};
    int *firsts = first_with_id(book->particulars, book->count);
    int *last = NEW(int, book->count); /* by a person's first address */

    for (int i = 0; i < book->count; i++)
    {
        int first = firsts[i];

        book->items[i].next = -1;
        if (first != i)
            book->items[last[first]].next = i;
        else if (is_somebody(book, i))
            people.items[people.count++] = (Person){.first = i};
        last[first] = i;
        host_tick_at((size_t)i);
    }
    host_free(last);
    host_free(firsts);
    return people;
}

static bool is_better(const Address *one, const Address *other)
{
    if ((one->state == ADDRESS_COUNTS) != (other->state == ADDRESS_COUNTS))
        return one->state == ADDRESS_COUNTS;
    return one->state == ADDRESS_COUNTS
               ? one->log_score > other->log_score
               : other->state == ADDRESS_UNPLACED && one->state != other->state;
}

/* Finds the best address, and returns the logarithm of the mean score. NaN if none counts. */
static double judge_person(const AddressBook *book, Person *person)
{
    const Address *all = book->items;
    double heaviest = 0;
    double weights = 0;
    double total = 0;

    person->best = person->first;
    for (int i = person->first; i >= 0; i = all[i].next)
    {
        person->best = is_better(&all[i], &all[person->best]) ? i : person->best;
        heaviest = all[i].state == ADDRESS_COUNTS ? greater(heaviest, all[i].weight) : heaviest;
        host_tick_at((size_t)i);
    }

    double best = all[person->best].log_score;

    if (heaviest == 0 || isinf(best) || all[person->first].next < 0)
        return heaviest == 0 ? (double)NAN : best;
    for (int i = person->first; i >= 0; i = all[i].next)
        if (all[i].state == ADDRESS_COUNTS)
        {
            weights += all[i].weight / heaviest;
            total += all[i].weight / heaviest * exp(all[i].log_score - best);
            host_tick_at((size_t)i);
        }
    return best + log(total / weights);
}

People rank_people(AddressBook *book)
{
    People given = gather_people(book);
    People ranked = {NEW(Person, given.count), given.count};
    Keyed *order = NEW(Keyed, given.count);

    /* A score of 0 still comes before no score. */
    for (int i = 0; i < given.count; i++)
    {
        double log_score = judge_person(book, &given.items[i]);

        order[i] =
            (Keyed){isnan(log_score) ? (double)INFINITY : lesser(-log_score, 1e300), (size_t)i};
    }
    sort_keyed(order, (size_t)given.count);
    for (int i = 0; i < given.count; i++)
    {
        double key = order[i].key;

        if (i + AHEAD < given.count)
            __builtin_prefetch(&given.items[order[i + AHEAD].index]);
        ranked.items[i] = given.items[order[i].index];
        ranked.items[i].rank = i > 0 && key == order[i - 1].key ? ranked.items[i - 1].rank : i + 1;
        ranked.items[i].score = isinf(key)     ? (double)NAN
                                : key == 1e300 ? 0
                                               : exp(order[0].key - key);
        host_tick_at((size_t)i);
    }
    host_free(order);
    host_free(given.items);
    return ranked;
}

/* In order of rank the addresses lie anywhere in memory, so each is fetched ahead of its turn. */
static const Address *best_address(const AddressBook *book, const Person *people, int count,
                                   int index)
{
    if (index + AHEAD < count)
        __builtin_prefetch(&book->items[people[index + AHEAD].best]);
    return &book->items[people[index].best];
}

double *people_search_areas(const AddressBook *book, const People *people, int count,
                            const Fit *fit)
{
    Point *places = NEW(Point, count);
    double *scores = NEW(double, count);

    for (int i = 0; i < count; i++)
    {
        const Address *best = best_address(book, people->items, count, i);

        places[i] = best->at;
        scores[i] = best->state == ADDRESS_COUNTS ? best->log_density : (double)NAN;
        host_tick_at((size_t)i);
    }

    double *areas = search_areas(fit, places, scores, (size_t)count);

    host_free(scores);
    host_free(places);
    return areas;
}

typedef struct
{
    const AddressBook *book;
    const Person *people;
    int count;
    const NeighbourIndex *sites;
    double *distances;
} NearestSites;

static void find_nearest_sites(void *context, int task)
{
    const NearestSites *search = context;

    for (int i = task * PEOPLE_A_TASK; i < search->count && i < (task + 1) * PEOPLE_A_TASK; i++)
    {
        const Address *best = best_address(search->book, search->people, search->count, i);
        Neighbour nearest = {.distance = NAN};

        if (best->state != ADDRESS_UNPLACED)
            neighbours_nearest(search->sites, best->at, -1, 1, &nearest);
        search->distances[i] = nearest.distance;
        host_tick();
    }
}

double *people_distances(const AddressBook *book, const People *people, int count,
                         const Events *events)
{
    Events exact = events_unmerged(events);
    NeighbourIndex *sites = neighbour_index_of_sites(&exact, METRIC_EUCLIDEAN);
    NearestSites search = {book, people->items, count, sites, NEW(double, count)};

    parallel_for((count + PEOPLE_A_TASK - 1) / PEOPLE_A_TASK, 100.0 * count, find_nearest_sites,
                 &search);
    neighbour_index_free(sites);
    return search.distances;
}

/*
 * The approximations that keep linking linear, against all pairs; and every step under sanitizers.
 */
#include "harness.h"

#include "core/geometry/raw_series.h"
#include "core/linkage/candidates.h"
#include "core/linkage/close_pairs.h"
#include "core/linkage/crowding.h"
#include "core/linkage/evidence.h"
#include "core/linkage/learning.h"
#include "core/linkage/link_calibration.h"
#include "core/linkage/series_finder.h"

enum
{
    SERIES_SIZE = 4
};

typedef struct
{
    Events events;
    TraitTable traits;
    int *series;
    LinkModel model;
} SimulatedTown;

static void add_habits(TraitTable *traits, Random habits, Random *random)
{
    for (char key[] = "a"; key[0] < 'e'; key[0]++)
    {
        int usual = random_below(&habits, 12);
        char value =
            (char)('a' + (random_uniform(random) < 0.8 ? usual : random_below(random, 12)));

        if (random_uniform(random) < 0.9)
            trait_add(traits,
                      trait_node(traits, trait_node(traits, NO_TRAIT_NODE, key, 1), &value, 1));
    }
    trait_set_close(traits);
}

/* Series of four, thicker towards the middle, over a year. One crime in twenty is undated. */
static void simulate_town(SimulatedTown *town, int count)
{
    RawSeries raw = {.items = NEW(Event, count), .count = count, .element_count = count};
    Random random = random_stream(1, 0);
    Crs crs = crs_plain();

    *town = (SimulatedTown){.series = NEW(int, count)};
    raw.particulars = NEW(Particulars, count);
    for (int i = 0; i < count; i++)
    {
        Random own = random_stream(2, (uint64_t)(i / SERIES_SIZE));
        Point at = {3000 * random_normal(&own) + 400 * random_normal(&random), 0};
        double day = 365 * random_uniform(&own) + 8 * random_normal(&random);

        at.y = 3000 * random_normal(&own) + 400 * random_normal(&random);
        raw.items[i] = (Event){at, 1, i + 1, 0};
        raw.particulars[i] = (Particulars){.occurred = i % 20 ? day : (double)NAN, .until = NAN};
        town->series[i] = i - i % SERIES_SIZE;
        add_habits(&town->traits, own, &random);
    }
    CHECK(events_prepare(&crs, &raw, &town->events));
    town->model = default_link_model(&town->events, town->traits.key_count);
}

static Pool pool_for(const SimulatedTown *town)
{
    return pool_of(&(IncidentList){&town->events, 0}, 1, &town->traits);
}

TEST(crowding_is_within_a_fifth_of_the_sum_over_all_pairs)
{
    SimulatedTown town;

    simulate_town(&town, 3000);

    Pool pool = pool_for(&town);
    double squares = 0;

    measure_crowding(&pool, &town.model);
    for (int one = 0; one < pool.count; one += 10)
    {
        double total = UNSEEN_INCIDENTS * 0.01 - 1;

        for (int other = 0; other < pool.count; other++)
            total += pow(1 + incident_separation(&pool, APART_IN_SPACE, one, other) / 500, -2);
        squares += pow((double)pool.incidents[one].crowding[APART_IN_SPACE] -
                           log(total / (pool.count - 1 + UNSEEN_INCIDENTS)),
                       2);
    }
    CHECK(sqrt(squares / 300) < 0.2);
}

TEST(the_passes_find_the_strongest_link_of_nine_in_ten_in_a_dense_town)
{
    SimulatedTown town;

    simulate_town(&town, 10000);

    Pool pool = pool_for(&town);
    int strong = 0;
    int found = 0;

    adapt_to_pool(&pool, NULL, 0, &town.model);

    const IncidentLink *links = strongest_links(&pool, &town.model, 7);

    for (int one = 0; one < pool.count; one += 25)
    {
        IncidentLink best = {0, 0};
        bool listed = false;

        for (int other = 0; other < pool.count; other++)
        {
            float evidence = (float)pair_evidence(&pool, &town.model, one, other);

            if (other != one && evidence > best.evidence)
                best = (IncidentLink){other, evidence};
        }
        for (int i = 0; i < LINKS_KEPT; i++)
            listed |= links[one * LINKS_KEPT + i].other == best.other ||
                      links[best.other * LINKS_KEPT + i].other == one;
        strong += best.evidence >= 7;
        found += best.evidence >= 7 && listed;
    }
    CHECK_THAT(strong > 200 && found > 0.9 * strong, "%d of %d", found, strong);
}

TEST(a_town_is_calibrated_linked_and_searched)
{
    SimulatedTown town;

    simulate_town(&town, 400);

    Pool pool = pool_for(&town);
    int right = 0;
    int count = 0;

    CHECK(calibrate_links(&pool, town.series, &town.model));
    CHECK_NEAR(town.model.links, SERIES_SIZE - 1, 1e-9);

    const ProposedLink *links = find_series(&pool, town.events.particulars, &town.model, NAN);

    for (int i = 0; i < pool.count; i++)
        right += links[i].first > 0 && town.series[links[i].first - 1] == town.series[i];
    CHECK(right > 0.8 * pool.count);
    /* The last three crimes as a series, whose first is among the rest. */
    CHECK(find_candidates(&pool, 397, &town.model, 5, &count)->ordinal == 397 && count == 5);
}

TEST_ALLOCATIONS(a_few_incidents_are_linked)
{
    SimulatedTown town;

    simulate_town(&town, 3);

    Pool pool = pool_for(&town);

    CHECK(find_series(&pool, town.events.particulars, &town.model, -5)[2].first > 0);
}

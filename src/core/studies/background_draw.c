#include "core/studies/background_draw.h"

#include "core/host/host.h"
#include "core/host/sort.h"

static bool is_on_map(const Map *map, Point at)
{
    const Grid *grid = &map->grid;
    double column = floor((at.x - grid->left) / grid->cell_width);
    double row = floor((grid->top - at.y) / grid->cell_height);

    return column >= 0 && column < grid->columns && row >= 0 && row < grid->rows &&
           (!map->inside || map->inside[(size_t)row * (size_t)grid->columns + (size_t)column]);
}

static double *place_weights(const Events *events, const Background *background, const Map *area)
{
    double *weights = NEW_ZEROED(double, background->count);
    double most = 0;
    int count = 0;

    for (int i = 0; i < events->site_count; i++)
        weights[background->place_of_site[i]] = 1;
    for (int i = 0; i < background->count; i++)
        most = greater(most, background->places[i].weight);
    for (int i = 0; i < background->count; i++)
    {
        if (weights[i] > 0 || !area || is_on_map(area, background->places[i].at))
            weights[i] = greater(background->places[i].weight / most, 1e-200);
        count += weights[i] > 0;
        host_tick_at((size_t)i);
    }
    if (count == background->joined)
        host_fail(FAULT_ARGUMENT, "Leave out area, which a test with a background does not need.",
                  "area holds no place of background");
    return weights;
}

/* The events in all, if they are counts of two or more a site over half of the background. */
static double counted_events(const BackgroundDraw *plan)
{
    const Events *events = plan->events;
    double total = 0;
    double held = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        if (events->sites[i].weight != round(events->sites[i].weight))
            return 0;
        total += events->sites[i].weight;
        held += plan->weights[plan->background->place_of_site[i]];
    }
    return plan->background->joined == 0 && total >= 2.0 * events->site_count &&
                   2 * held > plan->cumulative[plan->background->count - 1]
               ? total
               : 0;
}

BackgroundDraw background_draw_plan(const Events *events, const Background *background,
                                    const Map *area)
{
    BackgroundDraw plan = {events, background, place_weights(events, background, area),
                           NEW(double, background->count), 0};

    for (int i = 0; i < background->count; i++)
        plan.cumulative[i] = plan.weights[i] + (i > 0 ? plan.cumulative[i - 1] : 0);
    plan.drawn_events = counted_events(&plan);
    return plan;
}

static int draw_place(const BackgroundDraw *plan, Random *random)
{
    int last = plan->background->count - 1;
    double target = random_uniform(random) * plan->cumulative[last];
    int first = 0;

    while (first < last)
    {
        int middle = first + (last - first) / 2;

        if (plan->cumulative[middle] < target)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

static bool is_marked(const uint8_t *marks, int place)
{
    return marks[place / 8] >> place % 8 & 1;
}

/* The rest of a draw, in one pass: the places whose exponential waiting times end first. */
static void draw_by_waiting(const BackgroundDraw *plan, Random *random, const uint8_t *taken,
                            int *places, int wanted)
{
    Keyed *waits = NEW(Keyed, plan->background->count);
    size_t count = 0;

    for (int i = 0; i < plan->background->count; i++)
    {
        if (plan->weights[i] > 0 && !is_marked(taken, i))
            waits[count++] = (Keyed){-log(random_uniform(random)) / plan->weights[i], (size_t)i};
        host_tick_at((size_t)i);
    }
    sort_keyed(waits, count);
    for (int i = 0; i < wanted; i++)
        places[i] = (int)waits[i].index;
    host_free(waits);
}

/* Successive sampling: each next place by its weight among those not yet drawn. */
static int *draw_different_places(const BackgroundDraw *plan, Random *random)
{
    int wanted = plan->events->site_count;
    int *places = NEW(int, wanted);
    uint8_t *taken = NEW_ZEROED(uint8_t, plan->background->count / 8 + 1);
    int count = 0;

    for (int trial = 0; count < wanted && trial < 3 * wanted + 30; trial++)
    {
        int place = draw_place(plan, random);

        if (!is_marked(taken, place))
            places[count++] = place;
        taken[place / 8] |= (uint8_t)(1 << place % 8);
        host_tick_at((size_t)trial);
    }
    if (count < wanted)
        draw_by_waiting(plan, random, taken, places + count, wanted - count);
    host_free(taken);
    return places;
}

/* Positions in `places`, from the least busy up. Ties fall at random. */
static Keyed *order_by_weight(const BackgroundDraw *plan, const int *places, Random *random)
{
    int count = plan->events->site_count;
    Keyed *order = NEW_ZEROED(Keyed, count);

    for (int i = 0; i < count; i++)
    {
        int slot = random_below(random, i + 1);

        order[i] = order[slot];
        order[slot] = (Keyed){plan->weights[places[i]], (size_t)i};
        host_tick_at((size_t)i);
    }
    sort_keyed(order, (size_t)count);
    return order;
}

static Events draw_sites(const BackgroundDraw *plan, Random *random)
{
    const Events *events = plan->events;
    const int *places = draw_different_places(plan, random);
    const Keyed *drawn = order_by_weight(plan, places, random);
    const Keyed *own = order_by_weight(plan, plan->background->place_of_site, random);
    Event *items = NEW(Event, events->site_count);

    for (int rank = 0; rank < events->site_count; rank++)
    {
        size_t site = own[rank].index;

        items[site] = (Event){plan->background->places[places[drawn[rank].index]].at,
                              events->sites[site].weight, (int)site + 1, 0};
        host_tick_at((size_t)rank);
    }
    return events_in_frame(&events->frame, items, events->site_count);
}

static Events draw_counts(const BackgroundDraw *plan, Random *random)
{
    Event *items = NEW_ZEROED(Event, plan->background->count);
    int count = 0;

    for (size_t i = 0; i < (size_t)plan->drawn_events; i++)
    {
        items[draw_place(plan, random)].weight++;
        host_tick_at(i);
    }
    for (int i = 0; i < plan->background->count; i++)
        if (items[i].weight > 0)
        {
            items[count] = (Event){plan->background->places[i].at, items[i].weight, count + 1, 0};
            count++;
        }
    return events_in_frame(&plan->events->frame, items, count);
}

Events background_draw(const BackgroundDraw *plan, Random *random)
{
    return plan->drawn_events > 0 ? draw_counts(plan, random) : draw_sites(plan, random);
}

#include "core/linkage/pool.h"

#include "core/geometry/random.h"
#include "core/host/host.h"

/* Of the von Mises kernel on a cycle: a deviation of about 2.4 hours, or 0.7 days. */
#define CYCLE_CONCENTRATION 3.0

/* The event with a number among those of consecutive lists. Moves `list` on to its own. */
static const Event *listed_event(const IncidentList **list, size_t number)
{
    for (; number >= (size_t)(*list)->events->count; (*list)++)
        number -= (size_t)(*list)->events->count;
    return &(*list)->events->items[number];
}

/* A hash of the place and then the time, or with `all` one of all that is known. */
static double content_key(const IncidentList *list, const Event *event, const TraitTable *traits,
                          bool all)
{
    TimeWindow window = event_window(list->events, event);
    double numbers[] = {event->at.x + 0.0, event->at.y + 0.0, window.start, window.end};
    uint64_t hash = hash_with(0, numbers, window_is_known(window) ? sizeof numbers : sizeof(Point));

    if (!all)
        return (double)(hash_with(0, numbers, sizeof(Point)) >> 27 << 16 | hash >> 48);

    const char *id = id_of(list->events->particulars, event->ordinal);

    hash += trait_set_hash(traits, trait_set(traits, list->first_set + event->ordinal - 1));
    return (double)((id ? hash_with(hash, id, strlen(id)) : hash) >> 11);
}

/*
 * Its items number the lists' events. Their order decides samples and approximations, so it comes
 * from places and times. Ids and the spelling of traits only break ties.
 */
static KdTree ground_tree(const Pool *pool, const IncidentList *lists)
{
    size_t count = (size_t)pool->count;
    Keyed *order = NEW(Keyed, count);

    for (int pass = 0; pass < 2; pass++)
    {
        for (size_t i = 0; i < count; i++)
        {
            const IncidentList *list = lists;
            size_t number = pass == 0 ? i : order[i].index;
            const Event *event = listed_event(&list, number);

            order[i] = (Keyed){content_key(list, event, pool->traits, pass == 0), number};
            host_tick_at(i);
        }
        sort_keyed(order, count);
    }

    KdPoint *points = NEW(KdPoint, count);

    for (size_t i = 0; i < count; i++)
    {
        const IncidentList *list = lists;
        Position at = frame_position(&pool->frame, listed_event(&list, order[i].index)->at);

        points[i] = (KdPoint){{at.x, at.y, at.z}, (int)order[i].index};
        host_tick_at(i);
    }
    host_free(order);
    return kd_tree(points, pool->count, METRIC_EUCLIDEAN);
}

static double window_length(TimeWindow window)
{
    return window_close(window) - window.start;
}

static double window_middle(TimeWindow window)
{
    return (window.start + window_close(window)) / 2;
}

static CycleTime cycle_time(TimeWindow window, double period)
{
    double turns = window_middle(window) / period;
    double arc = M_PI * window_length(window) / period;
    double spread = arc > 0 ? sin(arc) / arc : 1;

    if (!(arc < M_PI))
        return (CycleTime){0, 0};
    return (CycleTime){(uint8_t)lesser((turns - floor(turns)) * PHASES, PHASES - 1),
                       (uint8_t)lround(UINT8_MAX * spread * spread)};
}

static void measure_cycles(Pool *pool)
{
    double seen[CYCLES][PHASES] = {{0}};
    double total = 0;

    for (int phase = 0; phase < PHASES; phase++)
        total += exp(CYCLE_CONCENTRATION * cos(2 * M_PI * phase / PHASES));
    for (int phase = 0; phase < PHASES; phase++)
        pool->cycle_likeness[phase] =
            (float)(exp(CYCLE_CONCENTRATION * cos(2 * M_PI * phase / PHASES)) * PHASES / total);
    for (size_t i = 0; i < (size_t)pool->count * CYCLES; i++)
    {
        CycleTime time = pool->incidents[i / CYCLES].cycles[i % CYCLES];

        seen[i % CYCLES][time.phase] += time.sharpness / (double)UINT8_MAX;
        host_tick_at(i);
    }
    for (int cycle = 0; cycle < CYCLES; cycle++)
        for (int phase = 0; phase < PHASES; phase++)
        {
            double likeness = UNSEEN_INCIDENTS;
            double count = UNSEEN_INCIDENTS;

            for (int other = 0; other < PHASES; other++)
            {
                likeness +=
                    seen[cycle][other] * (double)pool->cycle_likeness[(uint8_t)(phase - other)];
                count += seen[cycle][other];
            }
            pool->cycle_usual[cycle][phase] = (float)(likeness / count);
        }
}

static void measure_trait_shares(Pool *pool)
{
    const TraitTable *table = pool->traits;
    double *shares = NEW_ZEROED(double, table->node_count);

    for (int i = 0; i < pool->count; i++)
    {
        add_trait_shares(incident_traits(pool, i), 1, shares);
        host_tick();
    }
    divide_trait_shares(table, shares);
    pool->trait_shares = shares;
}

Pool pool_of(const IncidentList *lists, int list_count, const TraitTable *traits)
{
    Pool pool = {.frame = lists->events->frame, .traits = traits};

    for (int i = 0; i < list_count; i++)
        pool.count += lists[i].events->count;
    pool.ground = ground_tree(&pool, lists);
    pool.incidents = NEW(Incident, pool.count);
    for (int i = 0; i < pool.count; i++)
    {
        const IncidentList *list = lists;
        const Event *event = listed_event(&list, (size_t)pool.ground.points[i].item);
        TimeWindow window = event_window(list->events, event);

        pool.incidents[i] = (Incident){.window = window,
                                       .set = list->first_set + event->ordinal - 1,
                                       .cycles = {cycle_time(window, 1), cycle_time(window, 7)}};
        pool.ground.points[i].item = i;
        host_tick_at((size_t)i);
    }
    measure_cycles(&pool);
    measure_trait_shares(&pool);
    return pool;
}

double incident_separation(const Pool *pool, Separation separation, int one, int other)
{
    if (separation == APART_IN_SPACE)
        return kd_distance(&pool->ground.points[one], &pool->ground.points[other]);

    TimeWindow a = pool->incidents[one].window;
    TimeWindow b = pool->incidents[other].window;

    if (!window_is_known(a) || !window_is_known(b))
        return NAN;
    /* A long window meets many others by chance, so part of its length counts as a gap. */
    return window_gap(a, b) + (a.end - a.start + b.end - b.start) / 6;
}

KdPoint incident_point(const Pool *pool, Separation separation, int incident)
{
    return separation == APART_IN_SPACE
               ? pool->ground.points[incident]
               : (KdPoint){{window_middle(pool->incidents[incident].window), 0, 0}, incident};
}

Keyed *incidents_by_time(const Pool *pool)
{
    Keyed *order = NEW(Keyed, pool->count);

    for (int pass = 0; pass < 2; pass++)
    {
        for (size_t i = 0; i < (size_t)pool->count; i++)
        {
            size_t incident = pass == 0 ? i : order[i].index;
            TimeWindow window = pool->incidents[incident].window;
            double key = pass == 0 ? window_length(window) : window_middle(window);

            order[i] = (Keyed){window_is_known(window) ? key : (double)INFINITY, incident};
            host_tick_at(i);
        }
        sort_keyed(order, (size_t)pool->count);
    }
    return order;
}

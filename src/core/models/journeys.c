#include "core/models/journeys.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"

/* In median lengths from the series' sites. Beyond lies another town, or a wrong geocode. */
#define TOWN_REACH 25.0

enum
{
    NEAREST_JOURNEYS = 1000, /* give a first idea of the median length */
    FEWEST_LENGTHS = 10
};

static double sort_field(const Journey *journey, int field)
{
    Point end = field < 2 ? journey->home : journey->offence;

    return field % 2 == 0 ? end.x : end.y;
}

/* Sorts by `field`, and its ties by the later ones. */
static void sort_journeys(const Journey *items, Keyed *order, size_t count, int field)
{
    for (size_t i = 0; i < count; i++)
    {
        order[i].key = sort_field(&items[order[i].index], field);
        host_tick_at(i);
    }
    sort_keyed(order, count);
    for (size_t first = 0, next = 0; field < 3 && first < count; first = next)
    {
        while (next < count && order[next].key == order[first].key)
            host_tick_at(next++);
        if (next - first > 1)
            sort_journeys(items, order + first, next - first, field + 1);
    }
}

static void weigh_by_home(Journey *items, int count)
{
    for (int first = 0, next = 0; first < count; first = next)
    {
        while (next < count && same_point(items[next].home, items[first].home))
            host_tick_at((size_t)next++);
        for (int i = first; i < next; i++)
            items[i].weight = 1.0 / (next - first);
    }
}

Journeys journeys_prepare(const Journey *items, int count)
{
    Keyed *order = NEW(Keyed, count);
    Journey *sorted = NEW(Journey, count);
    int kept = 0;

    for (int i = 0; i < count; i++)
        order[i].index = (size_t)i;
    sort_journeys(items, order, (size_t)count, 0);
    for (int i = 0; i < count; i++)
    {
        const Journey *journey = &items[order[i].index];

        if (kept == 0 || !same_point(journey->home, sorted[kept - 1].home) ||
            !same_point(journey->offence, sorted[kept - 1].offence))
            sorted[kept++] = *journey;
        host_tick_at((size_t)i);
    }
    host_free(order);
    weigh_by_home(sorted, kept);
    return (Journeys){.items = sorted, .count = kept};
}

static Point placed(const JourneyPlane *plane, Point point)
{
    return journey_plane_place(plane,
                               plane->frame.turn > 0 ? frame_unwrap(&plane->frame, point) : point);
}

/* Fills `local` with all the journeys that are not hidden, in metres. */
static void place_all(const Journeys *journeys, LocalJourneys *local)
{
    const JourneyPlane *plane = &local->plane;
    Point hidden = journeys->hidden_home ? placed(plane, *journeys->hidden_home) : (Point){0, 0};

    for (int i = 0; i < journeys->count; i++)
    {
        const Journey *given = &journeys->items[i];
        Journey journey = {placed(plane, given->home), placed(plane, given->offence),
                           given->weight};

        if (!journeys->hidden_home || length_of(journey.home, hidden) > journeys->separation)
            local->items[local->count++] = journey;
        host_tick_at((size_t)i);
    }
}

/* Over the earth, the plane overstates or understates east and west in a far town. */
static double true_length(const JourneyPlane *plane, const Journey *journey)
{
    const Frame *frame = &plane->frame;

    if (frame->ground == GROUND_PLANE)
        return length_of(journey->home, journey->offence);

    Point home = {frame->middle.x + journey->home.x / frame->x_metres,
                  frame->middle.y + journey->home.y / frame->y_metres};
    Point offence = {frame->middle.x + journey->offence.x / frame->x_metres,
                     frame->middle.y + journey->offence.y / frame->y_metres};

    return frame_distance(frame, METRIC_EUCLIDEAN, home, offence);
}

static void add_length(LocalJourneys *local, double length, double weight)
{
    local->lengths[local->length_count] = length;
    local->length_weights[local->length_count++] = weight;
}

static void take_nearest_lengths(LocalJourneys *local)
{
    size_t count = (size_t)local->count;
    double farthest = INFINITY;

    if (count > NEAREST_JOURNEYS)
    {
        for (size_t i = 0; i < count; i++)
        {
            local->lengths[i] = length_of(local->items[i].offence, (Point){0, 0});
            host_tick_at(i);
        }
        farthest = select_rank(local->lengths, count, NEAREST_JOURNEYS) * (1 + 1e-9);
    }
    for (size_t i = 0; i < count; i++)
    {
        if (length_of(local->items[i].offence, (Point){0, 0}) <= farthest)
            add_length(local, true_length(&local->plane, &local->items[i]), local->items[i].weight);
        host_tick_at(i);
    }
}

/* Of about one journey from each home, so that one busy offender cannot set it. */
static double median_length(const LocalJourneys *local)
{
    double *sample = NEW(double, local->length_count);
    size_t count = 0;
    double due = 0.501;

    for (int i = 0; i < local->length_count; i++)
    {
        due -= local->length_weights[i];
        if (due < 0)
        {
            sample[count++] = local->lengths[i];
            due++;
        }
        host_tick_at((size_t)i);
    }

    double median = count > 0 ? select_median(sample, count) : local->lengths[0];

    host_free(sample);
    return clamped(median, MIN_DISTANCE, MAX_COORDINATE);
}

static bool box_holds(Box box, Point point)
{
    return point.x >= box.left && point.x <= box.right && point.y >= box.bottom &&
           point.y <= box.top;
}

static void keep_town(LocalJourneys *local, Box sites, double reach)
{
    Point low = journey_plane_place(&local->plane, (Point){sites.left, sites.bottom});
    Point high = journey_plane_place(&local->plane, (Point){sites.right, sites.top});
    Box town = {low.x - reach, lesser(low.y, high.y) - reach, high.x + reach,
                greater(low.y, high.y) + reach};
    int kept = 0;

    for (int i = 0; i < local->count; i++)
    {
        if (box_holds(town, local->items[i].home) && box_holds(town, local->items[i].offence))
            local->items[kept++] = local->items[i];
        host_tick_at((size_t)i);
    }
    local->count = kept;
}

static void rescale(LocalJourneys *local, double unit)
{
    local->plane.unit = unit;
    for (int i = 0; i < local->count; i++)
    {
        Journey *journey = &local->items[i];

        journey->home = (Point){journey->home.x / unit, journey->home.y / unit};
        journey->offence = (Point){journey->offence.x / unit, journey->offence.y / unit};
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < local->length_count; i++)
        local->lengths[i] /= unit;
}

bool journeys_near(const Journeys *journeys, const Events *events, LocalJourneys *local)
{
    *local = (LocalJourneys){.plane = {events->frame, 1},
                             .items = NEW(Journey, journeys->count),
                             .lengths = NEW(double, journeys->count),
                             .length_weights = NEW(double, journeys->count)};
    local->plane.frame = frame_recentered(&events->frame, box_middle(events->usual_extent));
    place_all(journeys, local);
    if (local->count == 0)
        return false;
    take_nearest_lengths(local);
    keep_town(local, events->usual_extent, TOWN_REACH * median_length(local));
    if (local->count >= FEWEST_LENGTHS || 2 * local->count > local->length_count)
    {
        local->length_count = 0;
        for (int i = 0; i < local->count; i++)
        {
            const Journey *journey = &local->items[i];

            add_length(local, length_of(journey->home, journey->offence), journey->weight);
            host_tick_at((size_t)i);
        }
    }
    rescale(local, median_length(local));
    return true;
}

void local_journeys_free(LocalJourneys *local)
{
    host_free(local->items);
    host_free(local->lengths);
    host_free(local->length_weights);
}

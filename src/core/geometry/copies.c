#include "core/geometry/copies.h"

#include "core/geometry/ids.h"
#include "core/host/host.h"
#include "core/host/sort.h"

/* What copies share. A number stands for the id. */
enum
{
    SHARED_FIELDS = 5
};

static double shared_field(const Events *events, const int *firsts, size_t index, int field)
{
    const Event *event = &events->items[index];
    TimeWindow window = event_window(events, event);
    double fields[SHARED_FIELDS] = {firsts[event->ordinal - 1], event->at.x, event->at.y,
                                    window.start, window.end};

    return isnan(fields[field]) ? (double)INFINITY : fields[field];
}

/* The events whose id some other element has too, keyed by their ranks. */
static Keyed *with_repeated_ids(const Events *events, const int *firsts, const double *ranks,
                                size_t *count)
{
    int elements = events->items[events->count - 1].ordinal;
    bool *repeated = NEW_ZEROED(bool, elements);
    Keyed *found = NULL;
    size_t capacity = 0;

    for (int i = 0; i < elements; i++)
    {
        repeated[firsts[i]] |= firsts[i] != i;
        host_tick_at((size_t)i);
    }
    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        int element = events->items[i].ordinal - 1;

        host_tick_at(i);
        if (!repeated[firsts[element]])
            continue;
        GROW(found, capacity, *count + 1);
        found[(*count)++] = (Keyed){ranks ? ranks[element] : 0, i};
    }
    host_free(repeated);
    return found;
}

static bool is_copy(const Events *events, const int *firsts, size_t one, size_t other)
{
    for (int field = 0; field < SHARED_FIELDS; field++)
        if (shared_field(events, firsts, one, field) != shared_field(events, firsts, other, field))
            return false;
    return true;
}

static int *own_indexes(int count)
{
    int *indexes = NEW(int, count);

    for (int i = 0; i < count; i++)
    {
        indexes[i] = i;
        host_tick_at((size_t)i);
    }
    return indexes;
}

int *find_originals(const Events *events, const double *ranks)
{
    int *firsts = first_with_id(events->particulars, events->items[events->count - 1].ordinal);
    size_t count = 0;
    Keyed *order = with_repeated_ids(events, firsts, ranks, &count);
    int *originals = NULL;

    /* The sort is stable, so copies end side by side, in the order of their ranks. */
    for (int field = -1; order && field < SHARED_FIELDS; field++)
    {
        for (size_t i = 0; field >= 0 && i < count; i++)
        {
            order[i].key = shared_field(events, firsts, order[i].index, field);
            host_tick_at(i);
        }
        sort_keyed(order, count);
    }
    for (size_t i = 1; order && i < count; i++)
    {
        host_tick_at(i);
        if (!is_copy(events, firsts, order[i - 1].index, order[i].index))
            continue;
        originals = originals ? originals : own_indexes(events->count);
        originals[order[i].index] = originals[order[i - 1].index];
    }
    host_free(order);
    host_free(firsts);
    return originals;
}

void drop_copies(Events *events, const int *originals)
{
    int kept = 0;

    for (int i = 0; i < events->count; i++)
    {
        if (!originals || originals[i] == i)
            events->items[kept++] = events->items[i];
        host_tick_at((size_t)i);
    }
    events->count = kept;
}

void warn_of_copies(const Events *events)
{
    const int *originals = find_originals(events, NULL);
    int copy = 0;

    if (!originals)
        return;
    while (originals[copy] == copy)
        copy++;
    host_remark(REMARK_WARNING, "If they are one incident, give it once, as with SELECT DISTINCT.",
                "%s has the id, place and time of an earlier one, and each copy counts",
                event_name(events, events->items[copy].ordinal).text);
}

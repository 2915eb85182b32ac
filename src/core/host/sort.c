#include "core/host/sort.h"

#include "core/host/host.h"

enum
{
    SHORT_RUN = 40,
    BUCKETS = 256
};

static void insertion_sort(Keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++)
    {
        Keyed item = items[i];
        size_t at = i;

        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Radix sort from the top of the keys' range. Each level takes 8 bits, so it goes 8 deep at most.
 */
static void radix_sort(Keyed *items, Keyed *spare, size_t count)
{
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    size_t ends[BUCKETS + 1] = {0};

    for (size_t i = 0; i < count; i++)
    {
        uint64_t bits = ordered_bits(items[i].key);

        low = bits < low ? bits : low;
        high = bits > high ? bits : high;
        host_tick_at(i);
    }
    if (low == high)
        return;

    int shift = high - low < BUCKETS ? 0 : 56 - __builtin_clzll(high - low);

    for (size_t i = 0; i < count; i++)
    {
        ends[((ordered_bits(items[i].key) - low) >> shift) + 1]++;
        host_tick_at(i);
    }
    for (int bucket = 1; bucket < BUCKETS; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (size_t i = 0; i < count; i++)
    {
        spare[ends[(ordered_bits(items[i].key) - low) >> shift]++] = items[i];
        host_tick_at(i);
    }
    host_copy(items, spare, count * sizeof *items);
    host_tick();
    for (size_t bucket = 0, start = 0; bucket < BUCKETS; start = ends[bucket++])
    {
        if (ends[bucket] - start > SHORT_RUN)
            radix_sort(items + start, spare + start, ends[bucket] - start);
        else
            insertion_sort(items + start, ends[bucket] - start);
    }
}

void sort_keyed(Keyed *items, size_t count)
{
    if (count <= SHORT_RUN)
    {
        insertion_sort(items, count);
        return;
    }

    Keyed *spare = NEW(Keyed, count);

    radix_sort(items, spare, count);
    host_free(spare);
    host_tick();
}

/* Moves the values below `pivot`, or with `or_equal` up to it, to the front. Has no branch to miss.
 */
static size_t partition(double *values, size_t count, double pivot, bool or_equal)
{
    size_t front = 0;

    for (size_t i = 0; i < count; i++)
    {
        double value = values[i];

        values[i] = values[front];
        values[front] = value;
        front += (size_t)(or_equal ? !(value > pivot) : value < pivot);
        host_tick_at(i);
    }
    return front;
}

double select_rank(double *values, size_t count, size_t rank)
{
    uint64_t scramble = count;

    while (count > 1)
    {
        /* A scrambled pivot keeps ordered input from taking quadratic time. */
        scramble = scramble * 6364136223846793005U + 1442695040888963407U;

        double pivot = values[(scramble >> 32) * count >> 32];
        size_t below = partition(values, count, pivot, false);

        if (rank < below)
        {
            count = below;
            continue;
        }
        if (below == 0)
            below = partition(values, count, pivot, true);
        if (rank < below)
            return pivot;
        values += below;
        count -= below;
        rank -= below;
    }
    return values[0];
}

double select_median(double *values, size_t count)
{
    double upper = select_rank(values, count, count / 2);

    return count % 2 ? upper : (select_rank(values, count / 2, count / 2 - 1) + upper) / 2;
}

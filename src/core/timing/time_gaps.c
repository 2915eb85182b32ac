#include "core/timing/time_gaps.h"

#include "core/engine/vector.h"
#include "core/host/host.h"
#include "core/host/sort.h"

enum
{
    PAIRS_A_BLOCK = 256
};

KERNEL void gaps_of(const Deals *deals, bool plain, EventPair pair, double *restrict gaps)
{
    const double *one = deals->starts[pair.one];
    const double *other = deals->starts[pair.other];

#pragma GCC unroll 1
    for (int deal = 0; deal < DEALS; deal++)
        gaps[deal] =
            plain ? fabs(one[deal] - other[deal])
                  : greater(one[deal] - deals->closes[pair.other][deal],
                            other[deal] - deals->closes[pair.one][deal]) +
                        lesser(deals->slacks[pair.one][deal], deals->slacks[pair.other][deal]);
}

KERNEL void count_kernel(const Deals *deals, const EventPair *pairs, size_t count, BandEdges bands,
                         DealtTimes *within)
{
    DealtTimes gaps[PAIRS_A_BLOCK];
    Deals own = *deals;

    for (size_t i = 0; i < count && !own.closes; i++)
        gaps_of(&own, true, pairs[i], gaps[i]);
    for (size_t i = 0; i < count && own.closes; i++)
        gaps_of(&own, false, pairs[i], gaps[i]);
    for (int band = 0; band < bands.count; band++)
    {
        double edge = bands.edges[band];
        int64_t counts[DEALS] = {0};

        for (size_t i = 0; i < count; i++)
            for (int deal = 0; deal < DEALS; deal++)
                counts[deal] += gaps[i][deal] <= edge;
        for (int deal = 0; deal < DEALS; deal++)
            within[band][deal] += (double)counts[deal];
    }
}

VECTOR_FUNCTION(count_block, count_kernel,
                (const Deals *deals, const EventPair *pairs, size_t count, BandEdges bands,
                 DealtTimes *within),
                (deals, pairs, count, bands, within))

void count_listed_gaps(const Deals *deals, const EventPairs *pairs, BandEdges gaps,
                       DealtTimes *within)
{
    for (size_t done = 0; done < pairs->count; done += PAIRS_A_BLOCK)
    {
        size_t left = pairs->count - done;

        count_block(deals, pairs->items + done, left < PAIRS_A_BLOCK ? left : PAIRS_A_BLOCK, gaps,
                    within);
        host_tick();
    }
}

static double *sorted_ends(const ExactWindow *windows, int count, bool whole_days, bool closes,
                           int *kept)
{
    double *ends = NEW(double, count);
    Keyed *order = NEW(Keyed, count);

    *kept = 0;
    for (int i = 0; i < count; i++)
    {
        if ((windows[i].slack > 0) == whole_days)
            order[(*kept)++] = (Keyed){closes ? windows[i].close : windows[i].start, 0};
        host_tick_at((size_t)i);
    }
    sort_keyed(order, (size_t)*kept);
    for (int i = 0; i < *kept; i++)
        ends[i] = order[i].key;
    host_free(order);
    return ends;
}

SortedWindows sorted_windows(const ExactWindow *windows, int count)
{
    SortedWindows sorted;

    for (int whole = 0; whole < 2; whole++)
    {
        sorted.starts[whole] = sorted_ends(windows, count, whole, false, &sorted.counts[whole]);
        sorted.closes[whole] = sorted_ends(windows, count, whole, true, &sorted.counts[whole]);
    }
    return sorted;
}

void sorted_windows_free(SortedWindows *sorted)
{
    for (int whole = 1; whole >= 0; whole--)
    {
        host_free(sorted->closes[whole]);
        host_free(sorted->starts[whole]);
    }
}

/* The pairs in which a window of `later` starts more than `gap` after one of `earlier` has closed.
 */
static double count_beyond(const SortedWindows *earlier, const SortedWindows *later, double gap)
{
    double beyond = 0;

    for (int first = 0; first < 2; first++)
        for (int second = 0; second < 2; second++)
        {
            double reach = first && second ? gap - MICROSECONDS_A_DAY : gap;
            int closed = 0;

            for (int i = 0; i < later->counts[second]; i++)
            {
                while (closed < earlier->counts[first] &&
                       later->starts[second][i] - earlier->closes[first][closed] > reach)
                    closed++;
                beyond += closed;
                host_tick_at((size_t)i);
            }
        }
    return beyond;
}

double count_sorted_gaps(const SortedWindows *one, const SortedWindows *other, double gap)
{
    double count = one->counts[0] + one->counts[1];

    if (one == other)
        return count * (count - 1) / 2 - count_beyond(one, one, gap);
    return count * (other->counts[0] + other->counts[1]) - count_beyond(one, other, gap) -
           count_beyond(other, one, gap);
}

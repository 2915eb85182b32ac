#include "core/models/journey_lengths.h"

#include <math.h>

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"

/* Grouping moves a log-likelihood by about the square of this for each distance. */
#define GROUP_WIDTH 1e-4

static JourneyLengths grouped(const Keyed *sorted, int count)
{
    JourneyLengths journeys = {NEW(double, count), NEW(double, count), 0, count,
                               sorted[count - 1].key};

    for (int next = 0; next < count; journeys.groups++)
    {
        int first = next;
        double total = 0;

        for (; next < count && sorted[next].key <= sorted[first].key * (1 + GROUP_WIDTH); next++)
        {
            total += sorted[next].key;
            host_tick_at((size_t)next);
        }
        journeys.counts[journeys.groups] = next - first;
        journeys.distances[journeys.groups] = total / (next - first);
    }
    return journeys;
}

bool lengths_prepare(const double *distances, int count, JourneyLengths *journeys)
{
    Keyed *kept = NEW(Keyed, count);
    int used = 0;
    int zeros = 0;

    for (int i = 0; i < count; i++)
    {
        if (distances[i] < 0 || distances[i] > MAX_COORDINATE)
            host_fail(FAULT_DATA, "Distances are finite metres, and not negative.",
                      "element %d of distances is %g", i + 1, distances[i]);
        zeros += distances[i] < MIN_DISTANCE;
        if (distances[i] >= MIN_DISTANCE)
            kept[used++] = (Keyed){distances[i], 0};
        host_tick_at((size_t)i);
    }
    if (zeros > 0)
        host_remark(REMARK_NOTICE, "No curve gives an event at the anchor itself any chance.",
                    "skipped %d of the distances for being 0", zeros);
    sort_keyed(kept, (size_t)used);
    *journeys = used > 0 ? grouped(kept, used) : (JourneyLengths){0};
    host_free(kept);
    return journeys->groups >= 2;
}

double lengths_log_moment(const JourneyLengths *journeys, double around, int power)
{
    double total = 0;

    for (int i = 0; i < journeys->groups; i++)
    {
        double offset = log(journeys->distances[i]) - around;

        total += journeys->counts[i] * (power == 1 ? offset : offset * offset);
        host_tick_at((size_t)i);
    }
    return total / journeys->count;
}

double lengths_quantile(const JourneyLengths *journeys, double share)
{
    double left = share * journeys->count;
    int group = 0;

    while (group + 1 < journeys->groups && (left -= journeys->counts[group]) > 0)
        group++;
    return journeys->distances[group];
}

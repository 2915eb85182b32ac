#include "core/models/series_statistics.h"

#include "core/geometry/median.h"
#include "core/geometry/moments.h"
#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/limits.h"

enum
{
    STATISTIC_SITES,
    STATISTIC_MNND,
    STATISTIC_SPREAD,
    STATISTIC_ELONGATION,
    STATISTIC_CLUMPING,
    STATISTIC_HOLLOWNESS,
    STATISTIC_LOPSIDEDNESS,
    STATISTIC_KURTOSIS
};

const char *const statistic_names[FEATURES] = {
    "sites", "mnnd", "spread", "elongation", "clumping", "hollowness", "lopsidedness", "kurtosis"};

static Events each_site_once(const Events *events)
{
    Event *items = NEW(Event, events->site_count);
    int count = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        if (site_is_usual(events, i))
            items[count++] = (Event){.at = events->sites[i].at, .weight = 1};
        host_tick_at((size_t)i);
    }
    return events_in_frame(&events->frame, items, count);
}

static void measure_spacing(const Events *sites, double *statistics)
{
    double *nearest = nearest_distances(sites, METRIC_EUCLIDEAN, 1);
    double mean = 0;
    double mean_log = 0;

    for (int i = 0; i < sites->site_count; i++)
    {
        mean += nearest[i] / sites->site_count;
        mean_log += log(greater(nearest[i], MIN_DISTANCE)) / sites->site_count;
        host_tick_at((size_t)i);
    }
    statistics[STATISTIC_MNND] = log(greater(mean, MIN_DISTANCE));
    statistics[STATISTIC_CLUMPING] = statistics[STATISTIC_MNND] - mean_log;
    host_free(nearest);
}

static void measure_spread(const Events *sites, Point mean, double *statistics)
{
    Point median = center_of_minimum_distance(sites, METRIC_EUCLIDEAN);
    int count = sites->site_count;
    double *distances = NEW(double, count);
    double spread = MIN_DISTANCE;

    for (int i = 0; i < count; i++)
    {
        distances[i] = frame_distance(&sites->frame, METRIC_EUCLIDEAN, median, sites->sites[i].at);
        spread += distances[i] / count;
        host_tick_at((size_t)i);
    }
    statistics[STATISTIC_SPREAD] = log(spread);
    statistics[STATISTIC_LOPSIDEDNESS] =
        frame_distance(&sites->frame, METRIC_EUCLIDEAN, median, mean) / spread;
    statistics[STATISTIC_HOLLOWNESS] = 0;
    for (int i = 0; i < count; i++)
    {
        statistics[STATISTIC_HOLLOWNESS] += log(0.1 + distances[i] / spread) / count;
        host_tick_at((size_t)i);
    }
    host_free(distances);
}

static void measure_axes(const Events *sites, Point mean, double *statistics)
{
    Spread axes = spread_around(sites, mean);
    Frame frame = frame_recentered(&sites->frame, mean);
    double major = greater(axes.major, MIN_DISTANCE);
    Point direction = {sin(axes.azimuth) / major, cos(axes.azimuth) / major};
    double fourth_powers = 0;

    for (int i = 0; i < sites->site_count; i++)
    {
        Point metres = frame_flatten(&frame, sites->sites[i].at);
        double along = metres.x * direction.x + metres.y * direction.y;

        fourth_powers += along * along * along * along;
        host_tick_at((size_t)i);
    }
    statistics[STATISTIC_ELONGATION] = -log(0.05 + axes.minor / major);
    statistics[STATISTIC_KURTOSIS] = log(greater(fourth_powers / sites->site_count, 1));
}

bool series_statistics(const Events *events, double *statistics)
{
    Events sites = each_site_once(events);
    bool shaped = sites.site_count >= 2;

    if (shaped)
    {
        Point mean = mean_center(&sites);

        statistics[STATISTIC_SITES] = log(sites.site_count);
        measure_spacing(&sites, statistics);
        measure_spread(&sites, mean, statistics);
        measure_axes(&sites, mean, statistics);
    }
    events_free(&sites);
    return shaped;
}

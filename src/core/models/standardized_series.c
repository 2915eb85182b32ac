#include "core/models/standardized_series.h"

#include "core/geometry/median.h"
#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/limits.h"

/* In spreads. Three doors of one building should not make a spike of no width. */
#define LEAST_SPACING 1e-3

/* In spreads. It keeps every square finite, and no model tells farther places apart. */
#define FARTHEST_PLACE 1e30

/* Unlike a median it never collapses on a tight cluster; unlike a mean it resists one far site. */
static double spread_of(const Events *events, const Frame *frame)
{
    double roots = 0;
    int count = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        if (site_is_usual(events, i))
        {
            roots +=
                sqrt(frame_distance(frame, METRIC_EUCLIDEAN, frame->middle, events->sites[i].at));
            count++;
        }
        host_tick_at((size_t)i);
    }
    return (roots / count) * (roots / count);
}

Point standardized_place(const StandardizedSeries *series, Point point)
{
    Point metres = frame_flatten(&series->frame, point);

    return (Point){clamped(metres.x / series->spread, -FARTHEST_PLACE, FARTHEST_PLACE),
                   clamped(metres.y / series->spread, -FARTHEST_PLACE, FARTHEST_PLACE)};
}

bool standardize_series(const Events *events, StandardizedSeries *series)
{
    int count = events->site_count;

    if (count < 2)
        return false;
    series->frame =
        frame_recentered(&events->frame, center_of_minimum_distance(events, METRIC_EUCLIDEAN));
    series->spread = spread_of(events, &series->frame);
    if (!(series->spread >= MIN_DISTANCE))
        return false;

    size_t k = count > 2 ? 2 : 1;
    double *nearest = nearest_distances(events, METRIC_EUCLIDEAN, (int)k);
    double total = 0;

    series->count = count;
    series->places = NEW(Point, count);
    series->shares = NEW(double, count);
    series->log_spacings = NEW(double, count);
    for (int i = 0; i < count; i++)
        total += events->sites[i].weight;
    for (size_t i = 0; i < (size_t)count; i++)
    {
        double spacing = (nearest[i * k] + nearest[i * k + k - 1]) / 2 / series->spread;

        series->places[i] = standardized_place(series, events->sites[i].at);
        series->shares[i] = greater(events->sites[i].weight / total, 1e-100);
        series->log_spacings[i] = log(lesser(LEAST_SPACING + spacing, FARTHEST_PLACE));
        host_tick_at(i);
    }
    host_free(nearest);
    return true;
}

void standardized_free(StandardizedSeries *series)
{
    host_free(series->places);
    host_free(series->shares);
    host_free(series->log_spacings);
}

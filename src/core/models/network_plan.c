#include "core/models/network_plan.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"
#include "core/network/search.h"
#include "core/network/spots.h"

/*
 * A site is behind a barrier if the way to its nearest neighbour costs this many times both the
 * usual such way, and a straight line across the series.
 */
#define BARRIER_SPACINGS 10.0
#define BARRIER_DIAGONALS 2.0

/* How far the default map may go beyond the streets, as a share of their longer side. */
#define STREETS_MARGIN 0.05

static double length_of(double cost, double rate)
{
    if (cost / rate > MAX_COORDINATE)
        host_fail(FAULT_RANGE, "b and a decay's lengths are in the unit of the streets' costs.",
                  "a cost of %.6g goes farther than any map at %.6g a metre", cost, rate);
    return cost / rate;
}

/* The grid is planned in metres, and a curve's lengths are all that it needs of the curve. */
static Curve curve_in_metres(Curve curve, double rate)
{
    double *distances = NEW(double, curve.knots + 1);

    for (int i = 0; i < curve.knots; i++)
        distances[i] = length_of(curve.distances[i], rate);
    curve.distances = distances;
    curve.peak = length_of(curve.peak, rate);
    curve.scale = length_of(curve.scale, rate);
    return curve;
}

/* The mean cost from a usual site to its nearest other. NaN if none can reach another. */
static double mean_spacing(const Network *network, const Events *events)
{
    Events usual = events_usual(events);
    Box box = usual.extent;

    require_search_work(network, usual.site_count, usual.site_count);

    Spot *spots = spots_of_sites(network, &usual);
    size_t count = (size_t)usual.site_count;
    double *nearest = nearest_routes(network, spots, usual.site_count);
    double *found = NEW(double, count);
    size_t reached = 0;

    for (size_t i = 0; i < count; i++)
        if (isfinite(nearest[i]))
            found[reached++] = nearest[i];
    if (reached == 0)
        return NAN;

    double across = frame_distance(&usual.frame, METRIC_EUCLIDEAN, (Point){box.left, box.bottom},
                                   (Point){box.right, box.top});
    double barrier = greater(BARRIER_SPACINGS * select_rank(found, reached, (reached - 1) / 2),
                             BARRIER_DIAGONALS * across * network->median_rate);
    double total = 0;
    int counted = 0;

    for (size_t i = 0; i < count; i++)
        if (nearest[i] <= barrier)
        {
            total += nearest[i];
            counted++;
        }
    host_free(found);
    host_free(nearest);
    host_free(spots);
    return total / counted;
}

static Box around_streets(const Network *network, const Events *events)
{
    const Frame *frame = &events->frame;
    Box sites = events->usual_extent;
    Box box = box_with(box_with(network_extent(network, frame), (Point){sites.left, sites.bottom}),
                       (Point){sites.right, sites.top});
    double margin = STREETS_MARGIN * greater((box.right - box.left) * frame->x_metres,
                                             (box.top - box.bottom) * frame->y_metres);

    return frame_widen(frame, METRIC_EUCLIDEAN, box, margin, margin);
}

bool network_plan(const Network *network, const Events *events, const ProfileOptions *options,
                  const GridOptions *grid_options, ProfilePlan *plan)
{
    double rate = network->median_rate;
    Box within = around_streets(network, events);
    GridOptions grid = *grid_options;

    grid.within = &within;
    if (rate < MIN_DISTANCE)
        host_fail(FAULT_DATA, "Give each street its length or its travel time as cost.",
                  "most of the streets cost nothing, so costs cannot be turned into lengths");
    if (options->decay)
    {
        Curve decay = curve_in_metres(*options->decay, rate);
        ProfileOptions in_metres = {.b = NAN, .metric = METRIC_EUCLIDEAN, .decay = &decay};
        bool planned = profile_plan(events, &in_metres, &grid, plan);

        plan->curve = *options->decay;
        return planned;
    }

    double b = options->b;

    if (isnan(b))
    {
        b = mean_spacing(network, events) / 2;
        if (!(b >= MIN_DISTANCE))
            return false;
    }

    double metres = length_of(b, rate);

    plan->map = profile_map(events, METRIC_EUCLIDEAN, &grid, &metres, isnan(options->b),
                            network->costed ? rate : 0);
    plan->curve = curve_rossmo(metres == b / rate ? b : metres * rate, options->f, options->g);
    return true;
}

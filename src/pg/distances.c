/*
 * The mean nearest-neighbour distance and the centre of minimum distance.
 */
#include "pg/common/function.h"

#include "core/geometry/median.h"
#include "core/geometry/neighbours.h"
#include "pg/common/aggregate.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/rows.h"

static const char *const aggregate_names[] = {"geom", "metric", NULL};

static Datum mnnd(FunctionCallInfo fcinfo, const Events *events, Metric metric, bool distinct_sites)
{
    events_require_metric(events, metric, true);
    return float_result(fcinfo, mean_nearest_distance(events, metric, distinct_sites));
}

static Datum cmd(const Events *events, Metric metric)
{
    events_require_metric(events, metric, true);
    return geometry_from_point(&events->frame, center_of_minimum_distance(events, metric));
}

SQL_FUNCTION(geoprof_mnnd)
{
    Metric metric = arg_metric(fcinfo);
    Events events;

    if (!arg_events(fcinfo, &events))
        PG_RETURN_NULL();
    return mnnd(fcinfo, &events, metric, arg_flag(fcinfo, "distinct_sites", false));
}

SQL_FUNCTION(geoprof_mnnd_final)
{
    Events events;

    if (!aggregate_events(fcinfo, &events))
        PG_RETURN_NULL();
    return mnnd(fcinfo, &events, arg_metric(aggregate_arguments(fcinfo, aggregate_names)), false);
}

SQL_FUNCTION(geoprof_cmd)
{
    Metric metric = arg_metric(fcinfo);
    Events events;

    if (!arg_events(fcinfo, &events))
        PG_RETURN_NULL();
    return cmd(&events, metric);
}

SQL_FUNCTION(geoprof_cmd_final)
{
    Events events;

    if (!aggregate_events(fcinfo, &events))
        PG_RETURN_NULL();
    return cmd(&events, arg_metric(aggregate_arguments(fcinfo, aggregate_names)));
}

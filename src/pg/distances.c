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

/* Both describe the points as they were given, near-duplicates and all. */
static Datum mnnd(FunctionCallInfo fcinfo, FunctionCallInfo arguments, const Events *events)
{
    Metric metric = arg_metric_for(arguments, events, true);
    Events exact = events_unmerged(events);

    events_note_strays(events);
    return float_result(fcinfo, mean_nearest_distance(
                                    &exact, metric, arg_flag(arguments, "distinct_sites", false)));
}

static Datum cmd(FunctionCallInfo arguments, const Events *events)
{
    Metric metric = arg_metric_for(arguments, events, true);
    Events exact = events_unmerged(events);

    events_note_strays(events);
    return geometry_from_point(&events->frame, center_of_minimum_distance(&exact, metric));
}

SQL_FUNCTION(geoprof_mnnd)
{
    Events events;

    arg_metric(fcinfo); /* a bad word is an error even with no events */
    if (!arg_events(fcinfo, &events))
        PG_RETURN_NULL();
    return mnnd(fcinfo, fcinfo, &events);
}

SQL_FUNCTION(geoprof_mnnd_final)
{
    Events events;

    if (!aggregate_events(fcinfo, &events))
        PG_RETURN_NULL();
    return mnnd(fcinfo, aggregate_arguments(fcinfo, aggregate_names), &events);
}

SQL_FUNCTION(geoprof_cmd)
{
    Events events;

    arg_metric(fcinfo);
    if (!arg_events(fcinfo, &events))
        PG_RETURN_NULL();
    return cmd(fcinfo, &events);
}

SQL_FUNCTION(geoprof_cmd_final)
{
    Events events;

    if (!aggregate_events(fcinfo, &events))
        PG_RETURN_NULL();
    return cmd(aggregate_arguments(fcinfo, aggregate_names), &events);
}

/*
 * The profile, and the buffer and area that it takes by default.
 */
#include "pg/common/function.h"

#include "core/host/limits.h"
#include "pg/common/aggregate.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/raster_writer.h"
#include "pg/common/rows.h"
#include "pg/decay.h"

static Datum profile_raster(FunctionCallInfo fcinfo, const ProfileRequest *request, Scale scale)
{
    Surface surface;

    if (!profile_of(&request->events, &request->options, &request->grid, scale, &surface))
        PG_RETURN_NULL();
    return raster_from_surface(&surface);
}

SQL_FUNCTION(geoprof_surface)
{
    Combine combine = arg_combine(fcinfo, 6);
    Scale scale = arg_scale(fcinfo, 10);
    const Curve *decay = arg_decay(fcinfo, 11);
    ProfileRequest request;

    if (!arg_profile(fcinfo, 1, 7, &request))
        PG_RETURN_NULL();
    request.options.combine = combine;
    request.options.decay = decay;
    return profile_raster(fcinfo, &request, scale);
}

SQL_FUNCTION(geoprof_surface_final)
{
    FunctionCallInfo arguments = aggregate_arguments(fcinfo);
    ProfileRequest request = {.options = arg_curve(arguments, 1)};

    request.options.metric = arg_metric(arguments, 5);
    if (!aggregate_events(fcinfo, &request.events))
        PG_RETURN_NULL();
    return profile_raster(fcinfo, &request, SCALE_RELATIVE);
}

SQL_FUNCTION(geoprof_buffer)
{
    Metric metric = arg_metric(fcinfo, 1);
    Events events;

    if (!arg_events(fcinfo, 0, NO_ARGUMENT, &events))
        PG_RETURN_NULL();
    return float_result(fcinfo, default_buffer(&events, metric));
}

SQL_FUNCTION(geoprof_area)
{
    double b = arg_number(fcinfo, 1, "b", NAN, 0, MAX_COORDINATE);
    Metric metric = arg_metric(fcinfo, 2);
    Events events;

    if (!arg_events(fcinfo, 0, NO_ARGUMENT, &events))
        PG_RETURN_NULL();
    if (isnan(b))
        b = default_buffer(&events, metric);
    if (isnan(b) || (b == 0 && events.site_count < 2))
        PG_RETURN_NULL();
    events_require_metric(&events, metric, false);

    Shape area = shape_of_box(events.frame.srid, default_area(&events, metric, b));

    return geometry_from_shape(&area, WKB_POLYGON);
}

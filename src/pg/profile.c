/*
 * The profile, and the buffer and area that it takes by default.
 */
#include "pg/common/function.h"

#include "core/host/limits.h"
#include "pg/common/aggregate.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/raster_writer.h"
#include "pg/common/rows.h"

SQL_FUNCTION(geoprof_surface)
{
    return model_raster(fcinfo, arg_model(fcinfo));
}

SQL_FUNCTION(geoprof_surface_final)
{
    static const char *const names[] = {"geom", "b", "f", "g", "weight", "metric", NULL};
    Model model = arg_model(aggregate_arguments(fcinfo, names));
    Events events;
    Surface surface;

    if (!aggregate_events(fcinfo, &events) ||
        !model_surface(model, &events, &(GridOptions){0}, SCALE_RELATIVE, &surface))
        PG_RETURN_NULL();
    return raster_from_surface(&surface);
}

SQL_FUNCTION(geoprof_buffer)
{
    Events events;

    arg_metric(fcinfo); /* a bad word is an error even with no events */
    if (!arg_events(fcinfo, &events))
        PG_RETURN_NULL();
    events_refuse_strays(&events, true);
    return float_result(fcinfo, default_buffer(&events, arg_metric_for(fcinfo, &events, true)));
}

SQL_FUNCTION(geoprof_area)
{
    double b = arg_number(fcinfo, "b", NAN, 0, MAX_COORDINATE);
    Events events;

    arg_metric(fcinfo);
    if (!arg_events(fcinfo, &events))
        PG_RETURN_NULL();
    events_refuse_strays(&events, true);

    Metric metric = arg_metric_for(fcinfo, &events, isnan(b));

    if (isnan(b))
        b = default_buffer(&events, metric);
    if (isnan(b) || (b == 0 && events.site_count < 2))
        PG_RETURN_NULL();

    Shape area = shape_of_box(events.frame.srid, default_area(&events, metric, b));

    return geometry_from_shape(&area, WKB_POLYGON);
}

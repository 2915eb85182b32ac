/*
 * Series with an unknown number of sources.
 */
#include "pg/common/function.h"

#include "core/models/sources.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/raster_writer.h"
#include "pg/common/rows.h"

SQL_FUNCTION(geoprof_mixture)
{
    MixtureOptions options = {arg_positive(fcinfo, "sigma"), arg_seed(fcinfo)};
    ModelRequest request;
    Surface surface;

    if (!arg_request(fcinfo, mixture_model(&options), &request))
        PG_RETURN_NULL();

    /* Before the sampling, refuse what is already known to be wrong with the map. */
    if (request.grid.area)
        grid_plan(&request.events.frame, &request.grid, box_empty(), NAN);
    else
        events_refuse_strays(&request.events, false);
    if (!model_surface(request.model, &request.events, &request.grid, SCALE_RELATIVE, &surface))
        PG_RETURN_NULL();
    return raster_from_surface(&surface);
}

SQL_FUNCTION(geoprof_sources)
{
    double sigma = arg_positive(fcinfo, "sigma");
    Rows rows = rows_begin(fcinfo);
    Events events;
    Mixture mixture;

    if (!arg_events(fcinfo, &events) || !mixture_fit(&events, sigma, arg_seed(fcinfo), &mixture))
        return rows_result(&rows);

    const Attribution *attributions = mixture_sources(&mixture);

    for (int i = 0; i < events.count; i++)
    {
        const Attribution *attribution = &attributions[events.items[i].site];

        row_element(&rows, events.particulars, events.items[i].ordinal);
        row_int(&rows, attribution->source);
        row_float(&rows, attribution->probability);
        row_datum(&rows, geometry_from_point(&events.frame, attribution->at));
        row_end(&rows);
    }
    return rows_result(&rows);
}

/*
 * Series with an unknown number of sources.
 */
#include "pg/common/function.h"

#include "core/models/sources.h"
#include "pg/common/arguments.h"
#include "pg/common/background_reader.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/raster_writer.h"
#include "pg/common/rows.h"

SQL_FUNCTION(geoprof_mixture)
{
    MixtureOptions options = {arg_positive(fcinfo, "sigma"), arg_seed(fcinfo), NULL};
    ModelRequest request;
    Surface surface;

    if (!arg_request(fcinfo, mixture_model(&options), &request))
        PG_RETURN_NULL();

    /* Before the sampling, refuse what is already known to be wrong with the map. */
    if (request.grid.area)
        grid_plan(&request.events.frame, &request.grid, box_empty(), NAN);
    else
        events_refuse_strays(&request.events, false);
    options.background = arg_background(fcinfo, &request.events);
    if (!model_surface(request.model, &request.events, &request.grid, SCALE_RELATIVE, &surface))
        PG_RETURN_NULL();
    events_note_apart(&request.events);
    return raster_from_surface(&surface);
}

SQL_FUNCTION(geoprof_sources)
{
    MixtureOptions options = {arg_positive(fcinfo, "sigma"), arg_seed(fcinfo), NULL};
    Rows rows = rows_begin(fcinfo);
    Events events;
    Mixture mixture;

    if (!arg_events(fcinfo, &events))
        return rows_result(&rows);
    options.background = arg_background(fcinfo, &events);
    if (!mixture_fit(&events, &options, &mixture))
        return rows_result(&rows);
    events_note_apart(&events);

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

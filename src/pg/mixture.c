/*
 * Series with an unknown number of sources.
 */
#include "pg/common/function.h"

#include "core/models/sources.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/raster_writer.h"
#include "pg/common/rows.h"

SQL_FUNCTION(geoprof_mixture)
{
    double sigma = arg_positive(fcinfo, 1, "sigma");
    GridOptions options = arg_grid(fcinfo, 2, NULL);
    Events events;
    Mixture mixture;

    if (!arg_events(fcinfo, 0, NO_ARGUMENT, &events))
        PG_RETURN_NULL();
    options.area = arg_area(fcinfo, 2, &events.frame);
    /* Before the sampling, refuse what is already known to be wrong with the map. */
    if (options.area)
        grid_plan(&events.frame, &options, box_empty(), NAN);
    else
        events_refuse_strays(&events, false);
    if (!mixture_fit(&events, sigma, arg_seed(fcinfo, 5), &mixture))
        PG_RETURN_NULL();

    Surface surface = mixture_surface(&mixture, &options);

    return raster_from_surface(&surface);
}

SQL_FUNCTION(geoprof_sources)
{
    double sigma = arg_positive(fcinfo, 1, "sigma");
    Rows rows = rows_begin(fcinfo);
    Events events;
    Mixture mixture;

    if (!arg_events(fcinfo, 0, NO_ARGUMENT, &events) ||
        !mixture_fit(&events, sigma, arg_seed(fcinfo, 2), &mixture))
        return rows_result(&rows);

    const Attribution *attributions = mixture_sources(&mixture);

    for (int i = 0; i < events.count; i++)
    {
        const Attribution *attribution = &attributions[events.items[i].site];

        row_int(&rows, events.items[i].ordinal);
        row_int(&rows, attribution->source);
        row_float(&rows, attribution->probability);
        row_datum(&rows, geometry_from_point(&events.frame, attribution->at));
        row_end(&rows);
    }
    return rows_result(&rows);
}

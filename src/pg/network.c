#include "pg/common/function.h"

#include "core/geometry/area_check.h"
#include "core/host/host.h"
#include "core/models/network.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/raster_writer.h"
#include "pg/common/rows.h"
#include "pg/network_query.h"

SQL_FUNCTION(geoprof_network_surface)
{
    ProfileOptions options = *arg_profile_options(fcinfo);
    Scale scale = arg_scale(fcinfo);
    Events events;
    Surface surface;

    bool usable = arg_events(fcinfo, &events);
    GridOptions grid = arg_grid(fcinfo, usable ? &events.frame : NULL);

    if (!usable || (!options.decay && isnan(options.b) && events.site_count < 2))
        PG_RETURN_NULL();

    require_area_near(&events, grid.area, 0);

    Network network = arg_network(fcinfo, &events.frame);

    if (!network_surface(&network, &events, &options, &grid, scale, &surface))
        PG_RETURN_NULL();
    return raster_from_surface(&surface);
}

/* The events of one element stand together. Returns the first of the next element's. */
static const Event *element_end(const Events *places, const Event *first)
{
    const Event *end = first;

    while (end < places->items + places->count && end->ordinal == first->ordinal)
        end++;
    return end;
}

/* Between multipoints, the shortest of the distances between their points. */
static void add_rows_from(Rows *rows, const Events *origins, const Event *first, const Event *end,
                          const Events *destinations, const double *table)
{
    const Event *last = destinations->items + destinations->count - 1;
    double least = INFINITY;

    for (const Event *to = destinations->items; to <= last; to++)
    {
        for (const Event *from = first; from < end; from++)
            least = lesser(
                least,
                table[(size_t)from->site * (size_t)destinations->site_count + (size_t)to->site]);
        host_tick();
        if (to < last && to[1].ordinal == to->ordinal)
            continue;
        if (isfinite(least))
        {
            row_int(rows, first->ordinal);
            row_int(rows, to->ordinal);
            row_float(rows, least);
            if (rows->column < rows->description->natts)
            {
                row_text(rows, id_of(origins->particulars, first->ordinal));
                row_text(rows, id_of(destinations->particulars, to->ordinal));
            }
            row_end(rows);
        }
        least = INFINITY;
    }
}

/* Each point is measured from where it is, however near another. */
static bool arg_ends(FunctionCallInfo fcinfo, const char *name, Events *places)
{
    Events judged;

    if (!read_events(arg_datum(fcinfo, name), name, 0, &judged))
        return false;
    *places = events_in_frame(&judged.frame, judged.items, judged.count);
    places->particulars = judged.particulars;
    return true;
}

SQL_FUNCTION(geoprof_network_distances)
{
    Rows rows = rows_begin(fcinfo);
    Events origins;
    Events destinations;

    if (!arg_ends(fcinfo, "origins", &origins) || !arg_ends(fcinfo, "destinations", &destinations))
        return rows_result(&rows);
    require_srid(&origins.frame, destinations.frame.srid, "destinations");
    rows_require_count((double)origins.count * destinations.count);

    Network network = arg_network(fcinfo, &origins.frame);
    const double *table = network_distances(&network, &origins, &destinations);

    for (const Event *first = origins.items, *end = NULL; first < origins.items + origins.count;
         first = end)
    {
        end = element_end(&origins, first);
        add_rows_from(&rows, &origins, first, end, &destinations, table);
    }
    return rows_result(&rows);
}

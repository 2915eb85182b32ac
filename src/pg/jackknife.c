#include "pg/common/function.h"

#include "core/studies/jackknife.h"
#include "pg/common/arguments.h"
#include "pg/common/model_reader.h"
#include "pg/common/raster_writer.h"
#include "pg/common/rows.h"
#include "pg/common/zone_arguments.h"

/* False if leaving an event out leaves nothing to profile. */
static bool plan_jackknife(FunctionCallInfo fcinfo, ModelRequest *request, Fit *fit, Map *map)
{
    if (!arg_request(fcinfo, arg_model(fcinfo), request) || request->events.count < 2 ||
        !model_fit(request->model, &request->events, fit))
        return false;
    *map = fit_plan_map(fit, &request->grid);
    return true;
}

SQL_FUNCTION(geoprof_jackknife)
{
    Rows rows = rows_begin(fcinfo);
    ModelRequest request;
    Fit fit;
    Map map;

    if (!plan_jackknife(fcinfo, &request, &fit, &map))
        return rows_result(&rows);

    const Influence *influences =
        jackknife_influences(&fit, &map, steadiness_zone(&fit, &map, &request.grid));

    for (int i = 0; i < request.events.count; i++)
    {
        row_element(&rows, request.events.particulars, request.events.items[i].ordinal);
        row_float(&rows, influences[i].peak_shift);
        row_float(&rows, influences[i].overlap);
        row_end(&rows);
    }
    return rows_result(&rows);
}

SQL_FUNCTION(geoprof_stability)
{
    Rule rule = arg_rule(fcinfo, RULE_AREA);
    ZoneChoice zone = {
        rule, arg_number(fcinfo, "level", default_levels(rule).values[0], 0, highest_level(rule))};
    ModelRequest request;
    Fit fit;
    Map map;
    Surface shares;

    if (!plan_jackknife(fcinfo, &request, &fit, &map))
        PG_RETURN_NULL();
    if (arg_missing(fcinfo, "level") && (rule == RULE_AREA || rule == RULE_SIZE))
        zone = steadiness_zone(&fit, &map, &request.grid);
    if (!jackknife_stability(&fit, &map, zone, &shares))
        PG_RETURN_NULL();
    return raster_from_surface(&shares);
}

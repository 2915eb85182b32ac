#include "pg/common/function.h"

#include "core/studies/jackknife.h"
#include "pg/common/arguments.h"
#include "pg/common/raster_writer.h"
#include "pg/common/rows.h"
#include "pg/zones.h"

#define DEFAULT_LEVEL 0.05

enum
{
    ARG_ROSSMO = 1,
    ARG_GRID = 6,
    ARG_LEVEL = 9,
    ARG_RULE = 10
};

/* False if leaving an event out leaves nothing to profile. */
static bool plan_jackknife(FunctionCallInfo fcinfo, ProfileRequest *request, ProfilePlan *plan)
{
    return arg_profile(fcinfo, ARG_ROSSMO, ARG_GRID, request) && request->events.count > 1 &&
           profile_plan(&request->events, &request->options, &request->grid, plan);
}

SQL_FUNCTION(geoprof_jackknife)
{
    Rows rows = rows_begin(fcinfo);
    ProfileRequest request;
    ProfilePlan plan;

    if (!plan_jackknife(fcinfo, &request, &plan))
        return rows_result(&rows);

    const Influence *influences = jackknife_influences(&request.events, &plan);

    for (int i = 0; i < request.events.count; i++)
    {
        row_int(&rows, request.events.items[i].ordinal);
        row_float(&rows, influences[i].peak_shift);
        row_float(&rows, influences[i].overlap);
        row_end(&rows);
    }
    return rows_result(&rows);
}

SQL_FUNCTION(geoprof_stability)
{
    Rule rule = arg_rule(fcinfo, ARG_RULE, RULE_AREA);
    double level = arg_number(fcinfo, ARG_LEVEL, "level", DEFAULT_LEVEL, 0, 1);
    ProfileRequest request;
    ProfilePlan plan;

    if (!plan_jackknife(fcinfo, &request, &plan))
        PG_RETURN_NULL();

    Surface shares = jackknife_stability(&request.events, &plan, rule, level);

    return raster_from_surface(&shares);
}

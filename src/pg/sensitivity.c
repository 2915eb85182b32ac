#include "pg/common/function.h"

#include "core/host/host.h"
#include "core/readers/zones.h"
#include "core/studies/sensitivity.h"
#include "core/timing/dated_events.h"
#include "pg/common/arguments.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/rows.h"

static SensitivityOptions read_options(FunctionCallInfo fcinfo)
{
    SensitivityOptions options = sensitivity_defaults();

    options.from_event = arg_count(fcinfo, "from_event", 0, 1, PG_INT32_MAX);
    if (!arg_missing(fcinfo, "factors"))
        options.factors = arg_numbers(fcinfo, "factors", &options.factor_count);
    if (options.factor_count > MAX_FACTORS)
        host_fail(FAULT_LIMIT, "Use fewer factors.", "%d factors are past the limit of %d",
                  options.factor_count, MAX_FACTORS);
    for (int i = 0; i < options.factor_count; i++)
        if (!(options.factors[i] > 0 && isfinite(options.factors[i])))
            host_fail(FAULT_ARGUMENT, "Each factor multiplies b, as in '{0.8, 1, 1.2}'.",
                      "element %d of factors is not a finite number above 0", i + 1);
    return options;
}

static void add_trial(Rows *rows, const Frame *frame, const Trial *trial,
                      char names[][ZONE_NAME_BYTES])
{
    for (int i = 0; i < SENSITIVITY_ZONES; i++)
    {
        const SensitivityZone *zone = &trial->zones[i];

        row_int(rows, trial->events);
        row_float(rows, trial->factor);
        row_float(rows, trial->b);
        row_text(rows, names[i]);
        row_int(rows, (int64)zone->cells);
        row_float(rows, zone->area);
        row_datum(rows, geometry_from_point(frame, zone->barycenter));
        row_float(rows, zone->error_distance);
        row_float(rows, trial->hit_score);
        row_end(rows);
    }
}

SQL_FUNCTION(geoprof_sensitivity)
{
    Rows rows = rows_begin(fcinfo);
    SensitivityOptions options = read_options(fcinfo);
    Levels levels = default_levels(RULE_MINMAX);
    char names[SENSITIVITY_ZONES][ZONE_NAME_BYTES];
    ModelRequest request;
    const Events *events = &request.events;
    ProfilePlan plan;
    Point anchor;
    int count = 0;

    if (!arg_request(fcinfo, arg_model(fcinfo), &request))
        return rows_result(&rows);
    if (arg_point(fcinfo, "anchor", &events->frame, &anchor))
        options.anchor = &anchor;
    if (!profile_plan(events, request.model.settings, &request.grid, &plan))
        return rows_result(&rows);
    if (options.from_event > 0)
        request.events.items = events_by_time(events);
    sensitivity_fit_plan(events, &request.grid, &options, &plan);

    const Trial *trials = sensitivity_trials(events, &plan, &options, &count);

    for (int i = 0; i < SENSITIVITY_ZONES; i++)
        zone_name(RULE_MINMAX, levels.values[i], names[i]);
    for (int i = 0; i < count; i++)
        add_trial(&rows, &events->frame, &trials[i], names);
    return rows_result(&rows);
}

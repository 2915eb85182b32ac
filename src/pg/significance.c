#include "postgres.h"

#include "core/studies/significance.h"
#include "pg/common/arguments.h"
#include "pg/common/background_reader.h"
#include "pg/common/event_reader.h"
#include "pg/common/function.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/rows.h"
#include "pg/common/study_area.h"

SQL_FUNCTION(geoprof_score_at)
{
    Model model = arg_model(fcinfo);
    Events events;
    Point place;
    Fit fit;

    if (!arg_events(fcinfo, &events) || !arg_point(fcinfo, "place", &events.frame, &place) ||
        !model_fit(model, &events, &fit))
        PG_RETURN_NULL();
    PG_RETURN_FLOAT8(fit_score_at(&fit, place));
}

static void add_row(Rows *rows, Statistic statistic, const ChanceTest *test, int runs)
{
    row_text(rows, statistic_name(statistic));
    row_float(rows, test->observed);
    row_float(rows, test->null_mean);
    row_float(rows, test->null_sd);
    row_float(rows, test->z);
    row_float(rows, test->percentile);
    row_float(rows, test->p_value);
    row_datum(rows, float_array(test->samples, runs));
    row_end(rows);
}

SQL_FUNCTION(geoprof_significance)
{
    Rows rows = rows_begin(fcinfo);
    ChanceOptions options = {.runs = arg_count(fcinfo, "runs", DEFAULT_RUNS, 1, MAX_RUNS),
                             .seed = arg_seed(fcinfo)};
    ModelRequest request;
    Fit fit;
    Point anchor;
    ChanceTest tests[STATISTIC_COUNT];

    if (!arg_request(fcinfo, arg_model(fcinfo), &request))
        return rows_result(&rows);
    if (arg_point(fcinfo, "anchor", &request.events.frame, &anchor))
        options.anchor = &anchor;
    request.grid.area = dissolve_area(request.grid.area);
    options.background = arg_background(fcinfo, &request.events);
    chance_require_size(&request.events, options.runs);
    if (!model_fit(request.model, &request.events, &fit))
        return rows_result(&rows);

    Map map = fit_plan_map(&fit, &request.grid);

    test_against_chance(&fit, &map, &request.grid, &options, tests);
    for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        if (tests[statistic].samples)
            add_row(&rows, (Statistic)statistic, &tests[statistic], options.runs);
    return rows_result(&rows);
}

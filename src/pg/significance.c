#include "postgres.h"

#include "core/studies/significance.h"
#include "pg/common/arguments.h"
#include "pg/common/function.h"
#include "pg/common/geometry.h"
#include "pg/common/rows.h"
#include "pg/common/study_area.h"

/* events, place, b, f, g, weights, metric, combine */
SQL_FUNCTION(geoprof_score_at)
{
    ProfileRequest request;
    ProfilePlan plan = {.combine = arg_combine(fcinfo, 7)};
    Point place;

    if (!arg_profile(fcinfo, 2, NO_ARGUMENT, &request) ||
        !arg_point(fcinfo, 1, "place", &request.events.frame, &place) ||
        !profile_curve(&request.events, &request.options, &plan.curve))
        PG_RETURN_NULL();
    plan.metric = request.options.metric;
    PG_RETURN_FLOAT8(profile_score_at(&request.events, &plan, place));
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

/* events, anchor, b, f, g, weights, metric, area, cell_size, cells, runs, seed */
SQL_FUNCTION(geoprof_significance)
{
    Rows rows = rows_begin(fcinfo);
    ChanceOptions options = {.runs = arg_count(fcinfo, 10, "runs", DEFAULT_RUNS, 1, MAX_RUNS),
                             .seed = arg_seed(fcinfo, 11)};
    ProfileRequest request;
    Point anchor;
    ChanceTest tests[STATISTIC_COUNT];

    if (!arg_profile(fcinfo, 2, 7, &request))
        return rows_result(&rows);
    if (arg_point(fcinfo, 1, "anchor", &request.events.frame, &anchor))
        options.anchor = &anchor;
    request.grid.area = dissolve_area(request.grid.area);
    if (!test_against_chance(&request.events, &request.options, &request.grid, &options, tests))
        return rows_result(&rows);
    for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        if (tests[statistic].samples)
            add_row(&rows, (Statistic)statistic, &tests[statistic], options.runs);
    return rows_result(&rows);
}

/*
 * When events happen: by hour of the week, the next one, and near repeats.
 */
#include "pg/common/function.h"

#include "core/geometry/copies.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/studies/significance.h"
#include "core/timing/aoristic.h"
#include "core/timing/knox.h"
#include "core/timing/next_date.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/rows.h"
#include "pg/common/times.h"

enum
{
    MAX_DATE_LEVELS = 100
};

/* False if no usable event has a time. */
static bool arg_dated_events(FunctionCallInfo fcinfo, Events *events, DatedEvents *dated)
{
    if (!arg_events(fcinfo, events))
        return false;
    *dated = dated_events(events);
    remark_on_undated(dated);
    return dated->count > 0;
}

SQL_FUNCTION(geoprof_when)
{
    Rows rows = rows_begin(fcinfo);
    Events events;
    DatedEvents dated;
    double shares[HOURS_A_WEEK];

    if (!arg_dated_events(fcinfo, &events, &dated))
        return rows_result(&rows);
    aoristic_shares(&dated, shares);
    for (int hour = 0; hour < HOURS_A_WEEK; hour++)
    {
        row_int(&rows, hour / HOURS_A_DAY + 1);
        row_int(&rows, hour % HOURS_A_DAY);
        row_float(&rows, shares[hour]);
        row_end(&rows);
    }
    return rows_result(&rows);
}

static const double *arg_date_levels(FunctionCallInfo fcinfo, int *count)
{
    static const double usual[] = {0.5, 0.9};
    const double *levels = arg_numbers(fcinfo, "levels", count);

    if (*count > MAX_DATE_LEVELS)
        host_fail(FAULT_LIMIT, "Use fewer levels.", "%d levels are past the limit of %d", *count,
                  MAX_DATE_LEVELS);
    for (int i = 0; i < *count; i++)
        if (!(levels[i] > 0 && levels[i] < 1))
            host_fail(FAULT_ARGUMENT, "Levels are probabilities: write 0.9 for 90%.",
                      "element %d of levels must be above 0 and below 1", i + 1);
    *count = levels ? *count : (int)lengthof(usual);
    return levels ? levels : usual;
}

SQL_FUNCTION(geoprof_next_date)
{
    Rows rows = rows_begin(fcinfo);
    int count = 0;
    const double *levels = arg_date_levels(fcinfo, &count);
    NullableDatum given = arg_time(fcinfo, "after");
    double after = given.isnull ? (double)NAN : days_of_timestamp(DatumGetTimestamp(given.value));
    Events events;
    DatedEvents dated;
    GapModel model;

    if (isinf(after) && after > 0)
        host_fail(FAULT_ARGUMENT, "Give a time such as now(), or NULL.",
                  "after cannot be infinite");
    if (!arg_dated_events(fcinfo, &events, &dated) || !fit_gaps(&dated, &model))
        return rows_result(&rows);
    if (model.far_ordinal > 0)
        host_remark(REMARK_WARNING,
                    "Check its year. If it is the latest event, the windows start from it.",
                    "%s is dated far from the others, so the gap to it was not used",
                    event_name(&events, model.far_ordinal).text);
    for (int i = 0; i < count; i++)
    {
        DateWindow window = next_date_window(&model, levels[i], after);

        row_float(&rows, levels[i]);
        row_time(&rows, window.earliest);
        row_time(&rows, window.latest);
        row_end(&rows);
    }
    return rows_result(&rows);
}

static BandEdges arg_bands(FunctionCallInfo fcinfo, const char *name)
{
    static const char hint[] =
        "Give the upper edge of each band, in rising order, as in '{0, 7, 14}'.";
    BandEdges bands = {0};

    bands.edges = arg_numbers(fcinfo, name, &bands.count);
    if (bands.count == 0)
        host_fail(FAULT_ARGUMENT, hint, "%s needs at least one band", name);
    if (bands.count > MAX_BANDS)
        host_fail(FAULT_LIMIT, "Use fewer bands.", "%s has %d bands, past the limit of %d", name,
                  bands.count, MAX_BANDS);
    for (int i = 0; i < bands.count; i++)
        if (!(bands.edges[i] <= MAX_COORDINATE &&
              (i == 0 ? bands.edges[i] >= 0 : bands.edges[i] > bands.edges[i - 1])))
            host_fail(FAULT_ARGUMENT, hint, "element %d of %s must be a finite number %s", i + 1,
                      name, i == 0 ? "of 0 or more" : "above the one before");
    return bands;
}

static void row_band(Rows *rows, BandEdges bands, int index)
{
    row_float(rows, index == 0 ? 0 : bands.edges[index - 1]);
    row_float(rows, bands.edges[index]);
}

SQL_FUNCTION(geoprof_near_repeat)
{
    Rows rows = rows_begin(fcinfo);
    BandEdges metres = arg_bands(fcinfo, "distances");
    BandEdges days = arg_bands(fcinfo, "days");
    int runs = arg_count(fcinfo, "runs", DEFAULT_RUNS, 1, MAX_RUNS);
    Events events;
    DatedEvents dated;

    if (!arg_dated_events(fcinfo, &events, &dated))
        return rows_result(&rows);
    warn_of_copies(&events);
    events_note_strays(&events);

    const KnoxCell *cells = knox_table(&dated, metres, days, runs, arg_seed(fcinfo));

    for (int i = 0; i < metres.count * days.count; i++)
    {
        row_band(&rows, metres, i / days.count);
        row_band(&rows, days, i % days.count);
        row_int(&rows, (int64)cells[i].observed);
        row_float(&rows, cells[i].expected);
        row_float(&rows,
                  cells[i].expected > 0 ? cells[i].observed / cells[i].expected : (double)NAN);
        row_float(&rows, cells[i].p_value);
        row_end(&rows);
    }
    return rows_result(&rows);
}

#include "pg/common/function.h"

#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/rows.h"

typedef struct
{
    Rows rows;
    RawSeries series;
} CheckResult;

static void add_row(void *context, const Finding *finding)
{
    CheckResult *result = context;
    Rows *rows = &result->rows;

    row_text(rows, severity_name(finding->severity));
    row_text(rows, finding->code);
    row_element(rows, result->series.particulars, finding->ordinal);
    row_text(rows, finding->message);
    row_end(rows);
}

SQL_FUNCTION(geoprof_check)
{
    Datum events = arg_datum(fcinfo, "events");
    CheckResult result = {rows_begin(fcinfo), read_raw_series(events, "events", 0)};

    if (events)
        check_raw_series(&result.series, (FindingSink){add_row, &result});
    return rows_result(&result.rows);
}

#include "pg/common/function.h"

#include "core/studies/outliers.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/rows.h"

SQL_FUNCTION(geoprof_outliers)
{
    Rows rows = rows_begin(fcinfo);
    int trees = arg_count(fcinfo, "trees", DEFAULT_TREES, 1, MAX_TREES);
    double threshold = arg_number(fcinfo, "threshold", DEFAULT_OUTLIER_THRESHOLD, 0, 1);
    Events events;

    if (!arg_events(fcinfo, &events))
        return rows_result(&rows);

    const Isolation *isolations = isolate_sites(&events, trees, threshold, arg_seed(fcinfo));

    for (const Event *event = events.items; event < events.items + events.count; event++)
    {
        row_element(&rows, events.particulars, event->ordinal);
        row_float(&rows, isolations[event->site].score);
        row_bool(&rows, isolations[event->site].is_outlier);
        row_end(&rows);
    }
    return rows_result(&rows);
}

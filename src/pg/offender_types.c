/*
 * The classification of a series.
 */
#include "pg/common/function.h"

#include "core/host/host.h"
#include "core/host/sort.h"
#include "core/models/offender_types.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/model_reader.h"
#include "pg/common/rows.h"

#define TYPES_HINT "Give a result of geoprof_calibrate(events, anchor, type)."

SQL_FUNCTION(geoprof_classify)
{
    Rows rows = rows_begin(fcinfo);
    Events events;

    if (arg_missing(fcinfo, "model"))
        return rows_result(&rows);

    const OffenderTypes *types = model_types(arg_model(fcinfo));

    if (!types)
        host_fail(FAULT_ARGUMENT, TYPES_HINT, "model has no types");
    if (!arg_events(fcinfo, &events))
        return rows_result(&rows);

    double probabilities[MAX_CLASSES];
    Keyed order[MAX_CLASSES];

    type_probabilities(types, &events, probabilities);
    for (int i = 0; i < types->count; i++)
        order[i] = (Keyed){-probabilities[i], (size_t)i};
    sort_keyed(order, (size_t)types->count);
    for (int i = 0; i < types->count; i++)
    {
        row_text(&rows, types->items[order[i].index].name);
        row_float(&rows, probabilities[order[i].index]);
        row_end(&rows);
    }
    return rows_result(&rows);
}

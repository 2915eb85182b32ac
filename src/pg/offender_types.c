/*
 * Calibration with offender types, and the classification of a series.
 */
#include "pg/common/function.h"

#include "core/host/host.h"
#include "core/host/sort.h"
#include "pg/common/arguments.h"
#include "pg/common/bayes_json.h"
#include "pg/common/event_reader.h"
#include "pg/common/model_reader.h"
#include "pg/common/rows.h"
#include "pg/common/solved_reader.h"
#include "pg/common/types_json.h"

#define TYPES_HINT "Give a result of geoprof_calibrate(events, anchor, type)."

typedef struct
{
    Casebook pooled;
    TypedCasebook typed;
} TypedCalibration;

SQL_FUNCTION(geoprof_calibrate_types_add)
{
    MemoryContext state_memory = NULL;
    Events events;
    Point anchor;

    if (!AggCheckCallContext(fcinfo, &state_memory))
        host_fail(FAULT_ARGUMENT, NULL,
                  "geoprof_calibrate_types_add works only inside its aggregate");

    TypedCalibration *state = PG_ARGISNULL(0) ? MemoryContextAllocZero(state_memory, sizeof *state)
                                              : (TypedCalibration *)PG_GETARG_POINTER(0);

    if (arg_events(fcinfo, &events) && read_anchor(arg_datum(fcinfo, "anchor"), &events, &anchor))
    {
        TypeLabel label = type_label(arg_text(fcinfo, "type"));
        MemoryContext row_memory = MemoryContextSwitchTo(state_memory);

        casebook_add(&state->pooled, &events, anchor);
        typed_casebook_add(&state->typed, &events, anchor, label);
        MemoryContextSwitchTo(row_memory);
    }
    PG_RETURN_POINTER(state);
}

SQL_FUNCTION(geoprof_calibrate_types_final)
{
    const TypedCalibration *state =
        PG_ARGISNULL(0) ? NULL : (TypedCalibration *)PG_GETARG_POINTER(0);

    if (!state || casebook_is_empty(&state->pooled))
        PG_RETURN_NULL();

    BayesModel pooled = calibrate(&state->pooled, NULL);
    OffenderTypes types = calibrate_types(&state->typed, &pooled);
    Datum model = bayes_model_as_jsonb(pooled);

    return types.count > 0 ? jsonb_with_types(model, &types) : model;
}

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

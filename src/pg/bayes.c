/*
 * The probability surfaces, and their calibration.
 */
#include "pg/common/function.h"

#include "core/host/host.h"
#include "core/models/calibration.h"
#include "pg/common/arguments.h"
#include "pg/common/bayes_json.h"
#include "pg/common/event_reader.h"
#include "pg/common/model_reader.h"
#include "pg/common/solved_reader.h"
#include "pg/common/types_json.h"

typedef struct
{
    Casebook pooled;
    TypedCasebook typed;
} CalibrationState;

SQL_FUNCTION(geoprof_bayes)
{
    return model_raster(fcinfo, arg_bayes_model(fcinfo, "bayes"));
}

SQL_FUNCTION(geoprof_forecast)
{
    return model_raster(fcinfo, arg_bayes_model(fcinfo, "forecast"));
}

SQL_FUNCTION(geoprof_calibrate_add)
{
    MemoryContext state_memory = NULL;
    Events events;
    Point anchor;

    if (!AggCheckCallContext(fcinfo, &state_memory))
        host_fail(FAULT_ARGUMENT, NULL, "geoprof_calibrate_add works only inside its aggregate");

    CalibrationState *state = PG_ARGISNULL(0) ? MemoryContextAllocZero(state_memory, sizeof *state)
                                              : (CalibrationState *)PG_GETARG_POINTER(0);

    if (arg_events(fcinfo, &events))
    {
        bool solved = read_anchor(arg_datum(fcinfo, "anchor"), &events, &anchor);
        TypeLabel type = type_label(arg_text(fcinfo, "type"));
        MemoryContext row_memory = MemoryContextSwitchTo(state_memory);

        if (solved)
        {
            casebook_add(&state->pooled, &events, anchor);
            typed_casebook_add(&state->typed, &events, anchor, type);
        }
        else
            casebook_add_unsolved(&state->pooled, &events);
        MemoryContextSwitchTo(row_memory);
    }
    PG_RETURN_POINTER(state);
}

SQL_FUNCTION(geoprof_calibrate_final)
{
    const CalibrationState *state =
        PG_ARGISNULL(0) ? NULL : (CalibrationState *)PG_GETARG_POINTER(0);

    if (!state || casebook_is_empty(&state->pooled))
        PG_RETURN_NULL();

    BayesModel pooled = calibrate(&state->pooled, NULL);
    Datum model = bayes_model_as_jsonb(pooled);

    if (state->typed.type_count == 0)
        return model;

    OffenderTypes types = calibrate_types(&state->typed, &pooled);

    return jsonb_with_types(model, &types);
}

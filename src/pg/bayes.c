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

    Casebook *casebook = PG_ARGISNULL(0) ? MemoryContextAllocZero(state_memory, sizeof *casebook)
                                         : (Casebook *)PG_GETARG_POINTER(0);

    if (arg_events(fcinfo, &events))
    {
        bool solved = read_anchor(arg_datum(fcinfo, "anchor"), &events, &anchor);
        MemoryContext row_memory = MemoryContextSwitchTo(state_memory);

        if (solved)
            casebook_add(casebook, &events, anchor);
        else
            casebook_add_unsolved(casebook, &events);
        MemoryContextSwitchTo(row_memory);
    }
    PG_RETURN_POINTER(casebook);
}

SQL_FUNCTION(geoprof_calibrate_final)
{
    const Casebook *casebook = PG_ARGISNULL(0) ? NULL : (Casebook *)PG_GETARG_POINTER(0);

    if (!casebook || casebook_is_empty(casebook))
        PG_RETURN_NULL();
    return bayes_model_as_jsonb(calibrate(casebook, NULL));
}

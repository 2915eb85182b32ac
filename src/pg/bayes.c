/*
 * The probability surfaces, and their calibration.
 */
#include "pg/common/function.h"

#include "core/host/host.h"
#include "core/models/bayes.h"
#include "core/models/calibration.h"
#include "pg/common/bayes_json.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"

/* A series' anchor at (0, 0) is a failed geocode unless a site is within this many metres of it. */
#define NEAR_ORIGIN 200e3

SQL_FUNCTION(geoprof_bayes)
{
    return model_raster(fcinfo, bayes_model(arg_bayes_settings(fcinfo, "bayes")));
}

SQL_FUNCTION(geoprof_forecast)
{
    return model_raster(fcinfo, forecast_model(arg_bayes_settings(fcinfo, "forecast")));
}

static bool anchor_failed(const Events *events, Point anchor)
{
    Point given = frame_wrap(&events->frame, anchor);

    if (events->frame.srid == 0 || given.x != 0 || given.y != 0)
        return false;
    for (int i = 0; i < events->site_count; i++)
    {
        if (frame_distance(&events->frame, METRIC_EUCLIDEAN, anchor, events->sites[i].at) <
            NEAR_ORIGIN)
            return false;
        host_tick_at((size_t)i);
    }
    host_remark(REMARK_NOTICE, "It is taken for a failed geocode.",
                "skipped a series whose anchor is at (0, 0)");
    return true;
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

    if (arg_events(fcinfo, &events) && arg_point(fcinfo, "anchor", &events.frame, &anchor) &&
        !anchor_failed(&events, anchor))
    {
        MemoryContext row_memory = MemoryContextSwitchTo(state_memory);

        casebook_add(casebook, &events, anchor);
        MemoryContextSwitchTo(row_memory);
    }
    PG_RETURN_POINTER(casebook);
}

SQL_FUNCTION(geoprof_calibrate_final)
{
    const Casebook *casebook = PG_ARGISNULL(0) ? NULL : (Casebook *)PG_GETARG_POINTER(0);

    if (!casebook || casebook->anchors.count == 0)
        PG_RETURN_NULL();
    return bayes_model_as_jsonb(calibrate(casebook));
}

#include "pg/common/background_reader.h"

#include "core/host/host.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"

static void require_background_size(int count)
{
    if (count > MAX_BACKGROUND)
        host_fail(FAULT_LIMIT,
                  "Take a sample, or add up near places with ST_SnapToGrid and weight.",
                  "background has %d places, which is past the limit of %d", count, MAX_BACKGROUND);
}

const Background *arg_background(FunctionCallInfo fcinfo, const Events *events)
{
    if (arg_missing(fcinfo, "background"))
        return NULL;

    ArrayType *array = DatumGetArrayTypeP(arg_datum(fcinfo, "background"));
    Background *background = NEW(Background, 1);
    Events given;

    require_background_size(ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)));
    if (!read_events(PointerGetDatum(array), "background", 0, &given))
        host_fail(FAULT_ARGUMENT,
                  "Give the places where an event could have been recorded, with the effort or "
                  "population there as their weight, or NULL for none.",
                  "background has no usable place");
    require_background_size(given.count);
    require_srid(&events->frame, given.frame.srid, "background");
    *background = background_pool(events, &given);
    events_free(&given);
    return background;
}

#include "pg/common/times.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/host/host.h"
#include "pg/common/arguments.h"

double days_of_timestamp(Timestamp time)
{
    if (TIMESTAMP_NOT_FINITE(time))
        return TIMESTAMP_IS_NOBEGIN(time) ? -(double)INFINITY : (double)INFINITY;
    return (double)time / (double)USECS_PER_DAY;
}

Timestamp timestamp_of_days(double days)
{
    double seconds = clamped(round(days * SECS_PER_DAY), (double)MIN_TIMESTAMP / 1e6,
                             (double)END_TIMESTAMP / 1e6 - 1);

    return (Timestamp)seconds * USECS_PER_SEC;
}

static bool is_plain_time_type(Oid type)
{
    return type == TIMESTAMPOID || type == TIMESTAMPTZOID || type == DATEOID;
}

bool is_time_type(Oid type)
{
    return is_plain_time_type(getBaseType(type));
}

/* A literal with no zone stays as it is written, even in the hour that summer time skips. */
static Datum literal_time(Datum literal)
{
    Datum written = DirectFunctionCall3(timestamp_in, literal, InvalidOid, Int32GetDatum(-1));
    Datum instant = DirectFunctionCall3(timestamptz_in, literal, InvalidOid, Int32GetDatum(-1));

    return DirectFunctionCall1(timestamp_timestamptz, written) == instant
               ? written
               : DirectFunctionCall1(timestamptz_timestamp, instant);
}

NullableDatum arg_time(FunctionCallInfo fcinfo, const char *name)
{
    int position = arg_position(fcinfo, name);
    NullableDatum time = fcinfo->args[position];
    Oid given = get_fn_expr_argtype(fcinfo->flinfo, position);

    if (time.isnull)
        return time;

    Oid type = is_plain_time_type(given) ? given : getBaseType(given);

    if (type == TIMESTAMPTZOID)
        time.value = DirectFunctionCall1(timestamptz_timestamp, time.value);
    else if (type == DATEOID)
        time.value = DirectFunctionCall1(date_timestamp, time.value);
    else if (type == UNKNOWNOID)
        time.value = literal_time(time.value);
    else if (type != TIMESTAMPOID)
        host_fail(FAULT_ARGUMENT, "Cast it, or read text with to_timestamp(text, format).",
                  "%s must be a date, a timestamp or a timestamptz, not %s", name,
                  format_type_be(given));
    return time;
}

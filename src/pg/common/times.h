/*
 * Times as the connection's wall clock shows them, and as the core's days since 2000-01-01.
 */
#ifndef GEOPROF_TIMES_H
#define GEOPROF_TIMES_H

#include "postgres.h"

#include "fmgr.h"
#include "utils/timestamp.h"

/* Infinite for an infinite time. */
double days_of_timestamp(Timestamp time);

/* To the nearest second, and within the type's range. */
Timestamp timestamp_of_days(double days);

/* Whether a type is date, timestamp or timestamptz, or a domain over one. */
bool is_time_type(Oid type);

/* A timestamp from an "any" argument: a date, timestamp, timestamptz or bare literal. */
NullableDatum arg_time(FunctionCallInfo fcinfo, const char *name);

#endif

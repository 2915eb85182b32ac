/*
 * The state that all aggregates over events share. A final function turns it back into the events
 * and the remaining arguments, and then does what the array form does.
 */
#ifndef GEOPROF_AGGREGATE_H
#define GEOPROF_AGGREGATE_H

#include "postgres.h"

#include "fmgr.h"

#include "core/geometry/events.h"

/* For a final function. False if the group has no usable event. */
bool aggregate_events(FunctionCallInfo fcinfo, Events *events);

/*
 * The aggregate's settings, to be read as a call's arguments are. The NULL-ended `names` are those
 * of its longest form, in order.
 */
FunctionCallInfo aggregate_arguments(FunctionCallInfo fcinfo, const char *const *names);

#endif

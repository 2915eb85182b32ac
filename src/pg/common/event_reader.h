/*
 * The one event reader: from an array of events to a raw series, and on to checked events in a
 * ground frame.
 */
#ifndef GEOPROF_EVENT_READER_H
#define GEOPROF_EVENT_READER_H

#include "postgres.h"

#include "fmgr.h"

#include "core/studies/check.h"

/*
 * The elements as they are, with no judgement of them. `weights` is a float8[] with one for each
 * element, or 0. Traits point into the array, or into a copy of it that is kept.
 */
RawSeries read_raw_series(Datum array, const char *name, Datum weights);

/* Lists a raw series' faults, in place of failing on the first. */
void check_raw_series(RawSeries *series, FindingSink sink);

/* Fails on an element that is no point, is in another SRID than the first, or has a bad weight. */
void require_sound_element(const RawSeries *series, Element element, int ordinal, const char *name);
void require_sound_elements(const RawSeries *series, const char *name);

/* Checks the coordinates of sound elements, which stay as they are. False if none is usable. */
bool raw_series_prepare(const RawSeries *series, Events *events);

/* All three steps. False for 0, or if there is no usable event. */
bool read_events(Datum array, const char *name, Datum weights, Events *events);

/* The arguments `events` and, if this form has it, `weights`. */
bool arg_events(FunctionCallInfo fcinfo, Events *events);

/* The argument `metric`, or the default one that can measure these events. See events_metric. */
Metric arg_metric_for(FunctionCallInfo fcinfo, const Events *events, bool with_strays);

#endif

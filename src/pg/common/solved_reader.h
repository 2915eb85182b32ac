/*
 * Reads solved cases: journeys from home to offence, and a solved series' anchor and type.
 */
#ifndef GEOPROF_SOLVED_READER_H
#define GEOPROF_SOLVED_READER_H

#include "postgres.h"

#include "fmgr.h"

#include "core/models/offender_types.h"

/* `model` joined with the argument `journeys`, if there is one. Only a Bayes model takes them. */
Model arg_journeys(FunctionCallInfo fcinfo, Model model, const Events *events);

/* False for 0, an empty geometry, or a failed geocode, which gets a notice. */
bool read_anchor(Datum geometry, const Events *events, Point *anchor);

/* Letter case and outer spaces do not count. NULL or blank text is an unknown type. */
TypeLabel type_label(const char *text);

#endif

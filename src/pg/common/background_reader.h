/*
 * Reads the places where a series' events could have been recorded.
 */
#ifndef GEOPROF_BACKGROUND_READER_H
#define GEOPROF_BACKGROUND_READER_H

#include "postgres.h"

#include "fmgr.h"

#include "core/geometry/background.h"

/* The argument `background`, pooled with the events. NULL if it is missing. */
const Background *arg_background(FunctionCallInfo fcinfo, const Events *events);

#endif

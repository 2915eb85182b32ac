/*
 * geoprof_check for other glue.
 */
#ifndef GEOPROF_PG_CHECK_H
#define GEOPROF_PG_CHECK_H

#include "postgres.h"

#include "core/studies/check.h"

/* `events` is a geometry[]. */
void check_array(Datum events, FindingSink sink);

/* The elements of a geometry[] as they are, with no judgement of them. */
RawSeries read_raw_series(Datum events);

#endif

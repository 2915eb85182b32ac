/*
 * geoprof_check for other glue.
 */
#ifndef GEOPROF_PG_CHECK_H
#define GEOPROF_PG_CHECK_H

#include "postgres.h"

#include "core/studies/check.h"

/*
 * The elements of a geometry[] as they are, with no judgement of them. `weights` is NULL, or has
 * one for each element; those of weight 0 are passed over, as a model passes over them.
 */
RawSeries read_raw_series(Datum events, const double *weights);

void check_raw_series(RawSeries *series, FindingSink sink);

#endif

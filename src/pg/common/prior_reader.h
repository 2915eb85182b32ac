/*
 * Weights a surface in place by a raster or by counts at places, either in any SRID.
 */
#ifndef GEOPROF_PRIOR_READER_H
#define GEOPROF_PRIOR_READER_H

#include "pg/common/array_cursor.h"

#include "core/geometry/surface.h"

void weight_by_raster(Surface *surface, Datum prior);
void weight_by_counts(Surface *surface, ArrayCursor *places);

#endif

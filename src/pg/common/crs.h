/*
 * What an SRID means, from PostGIS's spatial_ref_sys.
 */
#ifndef GEOPROF_CRS_H
#define GEOPROF_CRS_H

#include "core/geometry/frame.h"

/* Fails on an SRID that is unknown, or that is no map of the ground. */
Crs crs_for_srid(int srid);

/* The same, but false in place of failing. */
bool crs_find(int srid, Crs *crs);

#endif

/*
 * Moves points between coordinate systems with ST_Transform, and survives PROJ's refusals.
 */
#ifndef GEOPROF_TRANSFORM_H
#define GEOPROF_TRANSFORM_H

#include <stddef.h>

#include "core/geometry/point.h"

typedef enum
{
    TRANSFORM_DONE,
    TRANSFORM_OFF_DOMAIN, /* some point is outside one of the systems */
    TRANSFORM_IMPOSSIBLE  /* no point could be moved */
} TransformOutcome;

/* All of the points or none. Both SRIDs must be in spatial_ref_sys. */
TransformOutcome transform_points(Point *points, size_t count, int from, int to);

/* Points that PROJ cannot move become NaN. */
void reproject_points(Point *points, size_t count, int from, int to);

#endif

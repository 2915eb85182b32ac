/*
 * Whether the user's area has anything to do with the events.
 */
#ifndef GEOPROF_AREA_CHECK_H
#define GEOPROF_AREA_CHECK_H

#include "core/geometry/events.h"
#include "core/geometry/shape.h"

/*
 * Fails if the area is far from every event, and warns if it is near but holds none. `reach` is how
 * many metres from an event the model looks for its source, or 0 if that follows from the series.
 * `area` may be NULL.
 */
void require_area_near(const Events *events, const Shape *area, double reach);

#endif

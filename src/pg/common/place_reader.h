/*
 * Reads an array of places against a surface.
 */
#ifndef GEOPROF_PLACE_READER_H
#define GEOPROF_PLACE_READER_H

#include "pg/common/array_cursor.h"

#include "core/readers/ranked_places.h"

/* The cursor's places that are not NULL or empty, ranked. */
RankedPlace *read_ranked_places(ArrayCursor *cursor, const Surface *surface, size_t *count);

#endif

/*
 * Reads people's addresses, to be ranked with no grid.
 */
#ifndef GEOPROF_ADDRESS_READER_H
#define GEOPROF_ADDRESS_READER_H

#include "pg/common/array_cursor.h"

#include "core/studies/suspects.h"

/*
 * An address for each element, in the events' frame, with those that were not held marked. Any
 * shape but a point stands at one point on it. `geometries` gets each element's own, or 0.
 */
AddressBook read_addresses(ArrayCursor *cursor, const Events *events, Datum **geometries);

#endif

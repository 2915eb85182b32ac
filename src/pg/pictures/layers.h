/*
 * Reads what is drawn over a surface: the places and the base map. Their text is in UTF-8.
 */
#ifndef GEOPROF_PICTURE_LAYERS_H
#define GEOPROF_PICTURE_LAYERS_H

#include "postgres.h"

#include "fmgr.h"

#include "core/pictures/scene.h"
#include "core/studies/case_people.h"

/* The arguments places and, if this form has it, labels, in the order of geoprof_rank. */
MarkedPlace *arg_marked_places(FunctionCallInfo fcinfo, const Surface *surface, size_t *count);

/* The same arguments as read_addresses reads them. `events` may be NULL. */
AddressBook arg_address_book(FunctionCallInfo fcinfo, const Frame *frame, const Events *events,
                             Datum **geometries);

/* The shapes of the addresses that were measured, in their order. */
Shape *address_outlines(const CasePeople *people, const Datum *geometries, const Frame *frame);

Gazetteer arg_basemap(FunctionCallInfo fcinfo, const Frame *frame);

#endif

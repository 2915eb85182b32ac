/*
 * The one event reader: from a geometry[] or geography[] to checked events in a ground frame.
 */
#ifndef GEOPROF_EVENT_READER_H
#define GEOPROF_EVENT_READER_H

#include "postgres.h"

#include "fmgr.h"

#include "core/geometry/events.h"
#include "pg/common/geometry.h"

/* Events as given, before any judgement of their coordinates. All zero is an empty list. */
typedef struct
{
    int srid;
    Event *items;
    size_t count, capacity;
    int elements; /* read so far, NULL and empty ones too */
} EventList;

/* Makes room for more events, which must be within the limit and in the list's SRID. */
void event_list_reserve(EventList *list, size_t more, int srid);

/* Adds the points of the next element; `shape` may be empty. NaN stands for a NULL weight. */
void event_list_add(EventList *list, const Shape *shape, double weight);

/* Checks the list, which stays as it is. False if there is no usable event. */
bool event_list_prepare(const EventList *list, Events *events);

/* `weights` is the position of a float8[], or NO_ARGUMENT. False if there is no usable event. */
bool arg_events(FunctionCallInfo fcinfo, int position, int weights, Events *events);

#endif

/*
 * A series as it was given, before any judgement of it. All zero is an empty one.
 */
#ifndef GEOPROF_RAW_SERIES_H
#define GEOPROF_RAW_SERIES_H

#include "core/geometry/events.h"
#include "core/geometry/shape.h"

typedef enum
{
    ELEMENT_POINTS,
    ELEMENT_NULL,
    ELEMENT_EMPTY,
    ELEMENT_LINE,
    ELEMENT_POLYGON,
    ELEMENT_BAD_WEIGHT, /* NULL, negative or not finite */
    ELEMENT_WEIGHTLESS  /* left out on purpose, whatever it holds */
} ElementKind;

typedef struct
{
    ElementKind kind;
    int srid;
} Element;

typedef struct RawSeries
{
    const char *name;  /* of the argument, for messages; NULL is "events" */
    Element *elements; /* by ordinal, less one; an aggregate keeps none */
    Particulars *particulars;
    int element_count;
    Event *items; /* the points of the ELEMENT_POINTS, in order */
    int count;
    size_t capacity;
    int srid;          /* of the first item */
    double bad_weight; /* of the first ELEMENT_BAD_WEIGHT; 0 if there is none */
} RawSeries;

/* Makes room for more items, which must be within the limit on events. */
void raw_series_reserve(RawSeries *series, size_t more, int srid);

/* Adds the next element's points, and says what it is. `shape` is NULL for a NULL element. */
Element raw_series_add(RawSeries *series, const Shape *shape, double weight);

#endif

/*
 * Walks an array of geometry, geography, geoprof_event or geoprof_place, of any shape, in storage
 * order.
 */
#ifndef GEOPROF_ARRAY_CURSOR_H
#define GEOPROF_ARRAY_CURSOR_H

#include "postgres.h"

#include "access/htup.h"
#include "access/tupdesc.h"
#include "fmgr.h"
#include "utils/array.h"

#include "core/geometry/particulars.h"
#include "core/geometry/shape.h"

typedef struct
{
    const char *name; /* of the argument */
    ArrayIterator iterator;
    bool geography;
    TupleDesc fields; /* of an event or a place; NULL for plain geometries */
    int count;        /* elements in the array */

    /* Of the elements so far; NULL for plain geometries. Their traits point into the array. */
    Particulars *particulars;

    /* The current element. */
    int ordinal;   /* from 1 */
    Datum element; /* 0 for NULL */
    Datum datum;   /* its geometry; 0 for NULL */
    Shape shape;   /* its parts; none for NULL or empty. Coordinates are not checked. */
    double weight; /* 1 for a plain geometry, and NaN for NULL. It is not checked. */
} ArrayCursor;

/* Refuses an array past the limit on events. 0 is an array with no elements. */
ArrayCursor array_cursor(Datum array, const char *name);
ArrayCursor arg_cursor(FunctionCallInfo fcinfo, const char *name);

bool cursor_next(ArrayCursor *cursor);

/* Goes on to the next element that is not NULL or empty, and enters it into the frame. */
bool cursor_next_place(ArrayCursor *cursor, const Frame *frame);

/* The current element's weight, which must be finite and not negative. */
double cursor_weight(const ArrayCursor *cursor);
_Noreturn void refuse_weight(ElementName element, double weight);

HeapTupleData tuple_of(Datum record);

/* Reads one geoprof_event or geoprof_place, and returns its geometry, or 0. */
Datum read_fields(Datum record, TupleDesc fields, Particulars *particulars, double *weight);

/* The fields of geoprof_event or geoprof_place. NULL for a type that has none. */
TupleDesc fields_of_type(Oid type);

#endif

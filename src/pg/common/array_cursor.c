#include "pg/common/array_cursor.h"

#include "access/htup_details.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "pg/common/arguments.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"
#include "pg/common/times.h"

/* An event's fields are geom, id, and the last four. A place has a label after its id. */
enum
{
    EVENT_FIELDS = 6,
    PLACE_FIELDS = 7
};

TupleDesc fields_of_type(Oid type)
{
    if (!type_is_rowtype(type))
        return NULL;

    TupleDesc fields = lookup_rowtype_tupdesc_copy(getBaseType(type), -1);

    if (fields->natts != EVENT_FIELDS && fields->natts != PLACE_FIELDS)
        elog(ERROR, "geoprof's own types were altered");
    return fields;
}

static const char *string_or_null(Datum value, bool null)
{
    return null ? NULL : TextDatumGetCString(value);
}

static double days_or_nan(Datum value, bool null)
{
    return null ? (double)NAN : days_of_timestamp(DatumGetTimestamp(value));
}

HeapTupleData tuple_of(Datum record)
{
    /* DatumGetHeapTupleHeader became a function in a minor release, which older servers lack. */
    HeapTupleHeader header = (HeapTupleHeader)PG_DETOAST_DATUM(record);

    return (HeapTupleData){.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
}

Datum read_fields(Datum record, TupleDesc fields, Particulars *particulars, double *weight)
{
    HeapTupleData tuple = tuple_of(record);
    Datum values[PLACE_FIELDS];
    bool nulls[PLACE_FIELDS];
    int time = fields->natts - 4;

    heap_deform_tuple(&tuple, fields, values, nulls);
    *particulars =
        (Particulars){.id = string_or_null(values[1], nulls[1]),
                      .label = string_or_null(values[2], fields->natts == EVENT_FIELDS || nulls[2]),
                      .occurred = days_or_nan(values[time], nulls[time]),
                      .until = days_or_nan(values[time + 1], nulls[time + 1]),
                      .traits = nulls[time + 3] ? NULL : DatumGetPointer(values[time + 3])};
    *weight = nulls[time + 2] ? (double)NAN : DatumGetFloat8(values[time + 2]);
    return nulls[0] ? 0 : values[0];
}

ArrayCursor array_cursor(Datum array, const char *name)
{
    if (!array)
        return (ArrayCursor){.name = name};

    ArrayType *elements = DatumGetArrayTypeP(array);
    int count = ArrayGetNItems(ARR_NDIM(elements), ARR_DIMS(elements));
    TupleDesc fields = fields_of_type(ARR_ELEMTYPE(elements));

    if (count > MAX_EVENTS)
        host_fail(FAULT_LIMIT, "Split it, or merge repeated places and give them weights.",
                  "%s has %d elements, past the limit of 10 million", name, count);
    return (ArrayCursor){.name = name,
                         .iterator = array_create_iterator(elements, 0, NULL),
                         .geography = ARR_ELEMTYPE(elements) == postgis_type("geography"),
                         .fields = fields,
                         .count = count,
                         .particulars = fields ? NEW(Particulars, count) : NULL};
}

ArrayCursor arg_cursor(FunctionCallInfo fcinfo, const char *name)
{
    return array_cursor(arg_datum(fcinfo, name), name);
}

bool cursor_next(ArrayCursor *cursor)
{
    bool null = false;

    if (cursor->ordinal == cursor->count)
        return false;
    host_tick();
    array_iterate(cursor->iterator, &cursor->element, &null);
    cursor->datum = cursor->element = null ? 0 : cursor->element;
    cursor->weight = 1;
    if (cursor->fields && null)
        cursor->particulars[cursor->ordinal] = (Particulars){.occurred = NAN, .until = NAN};
    else if (cursor->fields)
        cursor->datum = read_fields(cursor->element, cursor->fields,
                                    &cursor->particulars[cursor->ordinal], &cursor->weight);
    cursor->ordinal++;
    if (!cursor->datum)
        shape_clear(&cursor->shape);
    else if (cursor->geography)
        shape_from_geography(cursor->datum, &cursor->shape);
    else
        shape_from_geometry(cursor->datum, &cursor->shape);
    return true;
}

bool cursor_next_place(ArrayCursor *cursor, const Frame *frame)
{
    do
        if (!cursor_next(cursor))
            return false;
    while (cursor->shape.part_count == 0);
    /* Naming an element takes longer than checking it. */
    if (!shape_fits_frame(&cursor->shape, frame))
        require_coordinates(&cursor->shape, frame,
                            element_name(cursor->particulars, cursor->ordinal, cursor->name).text);
    shape_unwrap(&cursor->shape, frame);
    return true;
}

void refuse_weight(ElementName element, double weight)
{
    host_fail(FAULT_ARGUMENT,
              "A weight is a finite number, 0 or more; coalesce(weight, 1) fills gaps.",
              "the weight of %s is %s", element.text,
              isnan(weight) ? "NULL or NaN"
              : weight < 0  ? "negative"
                            : "infinite");
}

double cursor_weight(const ArrayCursor *cursor)
{
    if (!(cursor->weight >= 0 && isfinite(cursor->weight)))
        refuse_weight(element_name(cursor->particulars, cursor->ordinal, cursor->name),
                      cursor->weight);
    return cursor->weight;
}

/*
 * Takes unusable events out of an array, and leaves every element in its place.
 */
#include "pg/common/function.h"

#include "access/htup_details.h"
#include "funcapi.h"

#include "core/geometry/screening.h"
#include "core/host/host.h"
#include "pg/common/arguments.h"
#include "pg/common/array_cursor.h"
#include "pg/common/crs.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"

/* A multipoint keeps its sound points. `first` to `end` are the events of one element. */
static Datum sound_part(const RawSeries *series, const unsigned char *flaws, size_t first,
                        size_t end)
{
    Shape shape = {.srid = series->srid};

    for (size_t i = first; i < end; i++)
        if (flaws[i] == FLAW_NONE)
            *shape_add(&shape, PART_POINT, 1) = series->items[i].at;
    return shape.part_count > 0 ? geometry_from_shape(&shape, WKB_MULTIPOINT) : 0;
}

/* An event keeps its other fields. */
static Datum with_geometry(Datum element, TupleDesc fields, Datum geometry)
{
    if (!fields || !geometry)
        return geometry;

    HeapTupleData event = tuple_of(element);

    return HeapTupleGetDatum(
        heap_modify_tuple_by_cols(&event, fields, 1, &(int){1}, &geometry, &(bool){false}));
}

static void remove_flawed(const RawSeries *series, TupleDesc fields, Datum *elements)
{
    Crs crs = crs_for_srid(series->srid);
    Events kept;
    const unsigned char *flaws = screen_events(&crs, series->items, series->count, &kept);

    events_free(&kept);
    for (size_t first = 0, end = 0; first < (size_t)series->count; first = end)
    {
        int ordinal = series->items[first].ordinal;
        bool flawed = false;

        for (; end < (size_t)series->count && series->items[end].ordinal == ordinal; end++)
            flawed |= flaws[end] != FLAW_NONE;
        if (flawed)
            elements[ordinal - 1] =
                with_geometry(elements[ordinal - 1], fields, sound_part(series, flaws, first, end));
        host_tick();
    }
}

/* Like construct_md_array, which takes seconds at the limit and cannot be cancelled. 0 is NULL. */
static ArrayType *array_like(ArrayType *model, const Datum *elements, size_t count)
{
    size_t bytes = 0;
    bool has_nulls = false;

    for (size_t i = 0; i < count; i++)
    {
        has_nulls |= !elements[i];
        bytes += elements[i] ? DOUBLEALIGN(VARSIZE_ANY(DatumGetPointer(elements[i]))) : 0;
        host_tick_at(i);
    }

    size_t header = sizeof(ArrayType) + 2 * sizeof(int) * (size_t)ARR_NDIM(model);
    size_t start = MAXALIGN(header + (has_nulls ? (count + 7) / 8 : 0));
    ArrayType *array = palloc(start + bytes);
    bits8 *present = (bits8 *)array + header;
    char *slot = (char *)array + start;

    memset(array, 0, start);
    memcpy(array, model, header);
    SET_VARSIZE(array, start + bytes);
    array->dataoffset = has_nulls ? (int32)start : 0;
    for (size_t i = 0; i < count; i++)
    {
        host_tick_at(i);
        if (!elements[i])
            continue;

        size_t size = VARSIZE_ANY(DatumGetPointer(elements[i]));

        memcpy(slot, DatumGetPointer(elements[i]), size);
        memset(slot + size, 0, DOUBLEALIGN(size) - size);
        slot += DOUBLEALIGN(size);
        if (has_nulls)
            present[i / 8] |= (bits8)(1 << i % 8);
    }
    return array;
}

SQL_FUNCTION(geoprof_clean)
{
    if (arg_missing(fcinfo, "events"))
        PG_RETURN_NULL();

    ArrayType *array = DatumGetArrayTypeP(arg_datum(fcinfo, "events"));
    RawSeries series = read_raw_series(PointerGetDatum(array), "events", 0);
    ArrayIterator iterator = array_create_iterator(array, 0, NULL);
    Datum *elements = NEW(Datum, series.element_count);
    bool null = false;

    require_sound_elements(&series, "events");
    for (int i = 0; i < series.element_count; i++)
    {
        array_iterate(iterator, &elements[i], &null);
        elements[i] = null ? 0 : elements[i];
        host_tick_at((size_t)i);
    }
    remove_flawed(&series, fields_of_type(ARR_ELEMTYPE(array)), elements);
    host_free(series.items);
    PG_RETURN_ARRAYTYPE_P(array_like(array, elements, (size_t)series.element_count));
}

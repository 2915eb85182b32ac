/*
 * Takes unusable events out of an array, and leaves every element in its place.
 */
#include "pg/common/function.h"

#include "core/geometry/screening.h"
#include "core/host/host.h"
#include "pg/common/crs.h"
#include "pg/common/event_reader.h"

/* A multipoint keeps its sound points. `first` to `end` are the events of one element. */
static Datum sound_part(const EventList *list, const unsigned char *flaws, size_t first, size_t end)
{
    Shape shape = {.srid = list->srid};

    for (size_t i = first; i < end; i++)
        if (flaws[i] == FLAW_NONE)
            *shape_add(&shape, PART_POINT, 1) = list->items[i].at;
    return shape.part_count > 0 ? geometry_from_shape(&shape, WKB_MULTIPOINT) : 0;
}

static void remove_flawed(const EventList *list, Datum *elements)
{
    Crs crs = crs_for_srid(list->srid);
    Events kept;
    const unsigned char *flaws = screen_events(&crs, list->items, (int)list->count, &kept);

    host_free(kept.items);
    host_free(kept.sites);
    for (size_t first = 0, end = 0; first < list->count; first = end)
    {
        int ordinal = list->items[first].ordinal;
        bool flawed = false;

        for (; end < list->count && list->items[end].ordinal == ordinal; end++)
            flawed |= flaws[end] != FLAW_NONE;
        if (flawed)
            elements[ordinal - 1] = sound_part(list, flaws, first, end);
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
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
    GeometryCursor cursor = geometry_cursor(PointerGetDatum(array), "events");
    Datum *elements = NEW(Datum, cursor.count);
    EventList list = {0};

    GROW(list.items, list.capacity, cursor.count);
    while (geometry_next(&cursor))
    {
        elements[cursor.ordinal - 1] = cursor.datum;
        event_list_add(&list, &cursor.shape, 1);
    }
    remove_flawed(&list, elements);
    host_free(list.items);
    PG_RETURN_ARRAYTYPE_P(array_like(array, elements, (size_t)cursor.count));
}

/*
 * Takes unusable events out of an array, and leaves every element in its place.
 */
#include "pg/common/function.h"

#include "catalog/pg_type.h"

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

static void remove_flawed(const EventList *list, Datum *elements, bool *nulls)
{
    Crs crs = crs_for_srid(list->srid);
    Events kept;
    const unsigned char *flaws = screen_events(&crs, list->items, (int)list->count, &kept);

    for (size_t first = 0, end = 0; first < list->count; first = end)
    {
        int ordinal = list->items[first].ordinal;
        bool flawed = false;

        for (; end < list->count && list->items[end].ordinal == ordinal; end++)
            flawed |= flaws[end] != FLAW_NONE;
        if (flawed)
        {
            elements[ordinal - 1] = sound_part(list, flaws, first, end);
            nulls[ordinal - 1] = !elements[ordinal - 1];
        }
        host_tick();
    }
}

SQL_FUNCTION(geoprof_clean)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
    GeometryCursor cursor = geometry_cursor(PointerGetDatum(array), "events");
    Datum *elements = NEW(Datum, cursor.count);
    bool *nulls = NEW(bool, cursor.count);
    EventList list = {0};

    while (geometry_next(&cursor))
    {
        elements[cursor.ordinal - 1] = cursor.datum;
        nulls[cursor.ordinal - 1] = !cursor.datum;
        event_list_add(&list, &cursor.shape, 1);
    }
    remove_flawed(&list, elements, nulls);
    PG_RETURN_ARRAYTYPE_P(construct_md_array(elements, nulls, ARR_NDIM(array), ARR_DIMS(array),
                                             ARR_LBOUND(array), ARR_ELEMTYPE(array), -1, false,
                                             TYPALIGN_DOUBLE));
}

#include "pg/pictures/layers.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "core/readers/places.h"
#include "core/readers/ranked_places.h"
#include "pg/common/address_reader.h"
#include "pg/common/arguments.h"
#include "pg/common/geometry.h"
#include "pg/pictures/texts.h"

/* Plain geometries have no particulars but their labels. */
static Particulars *arg_labels(FunctionCallInfo fcinfo, int places)
{
    Particulars *particulars = NEW(Particulars, places);
    Datum array = arg_datum(fcinfo, "labels");
    Datum *labels = NULL;
    bool *nulls = NULL;
    int count = places;

    if (array)
        deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &labels,
                          &nulls, &count);
    if (count != places)
        host_fail(FAULT_ARGUMENT, "Build both arrays from the same rows, in the same order.",
                  "labels has %d elements but places has %d", count, places);
    for (int i = 0; i < count; i++)
    {
        particulars[i] =
            (Particulars){.label = labels && !nulls[i] ? TextDatumGetCString(labels[i]) : NULL,
                          .occurred = NAN,
                          .until = NAN};
        host_tick_at((size_t)i);
    }
    return particulars;
}

/* For a cursor that has reached its end. */
static const Particulars *place_names(FunctionCallInfo fcinfo, const ArrayCursor *cursor)
{
    Particulars *names =
        cursor->particulars ? cursor->particulars : arg_labels(fcinfo, cursor->count);

    for (int i = 0; i < cursor->count; i++)
    {
        names[i].id = utf8_of(names[i].id);
        names[i].label = utf8_unless_blank(names[i].label);
        host_tick_at((size_t)i);
    }
    return names;
}

/* A place larger than a point is marked at the cell that gives it its score. */
static MarkedPlace take_place(ArrayCursor *cursor, const Surface *surface)
{
    MarkedPlace place = {.at = cursor->shape.points[0], .ordinal = cursor->ordinal};

    if (cursor->shape.point_count == 1)
        return place;

    size_t cell = place_best_cell(surface, &cursor->shape);

    place.at = cell == NO_CELL ? place.at : cell_center(&surface->grid, cell);
    place.outline = cursor->shape;
    cursor->shape = (Shape){0};
    return place;
}

MarkedPlace *arg_marked_places(FunctionCallInfo fcinfo, const Surface *surface, size_t *count)
{
    *count = 0;
    if (arg_missing(fcinfo, "places"))
        return NULL;

    ArrayCursor cursor = arg_cursor(fcinfo, "places");
    RankedPlace *ranked = NEW(RankedPlace, cursor.count);
    MarkedPlace *given = NEW(MarkedPlace, cursor.count);

    while (cursor_next_place(&cursor, &surface->grid.frame))
    {
        ranked[(*count)++] = place_on_surface(surface, &cursor.shape, cursor.ordinal);
        given[cursor.ordinal - 1] = take_place(&cursor, surface);
    }
    rank_places(ranked, *count);

    const Particulars *names = place_names(fcinfo, &cursor);
    MarkedPlace *places = NEW(MarkedPlace, *count);

    for (size_t i = 0; i < *count; i++)
    {
        int index = ranked[i].ordinal - 1;

        places[i] = given[index];
        places[i].label = names[index].label ? names[index].label : names[index].id;
        host_tick_at(i);
    }
    host_free(given);
    return places;
}

AddressBook arg_address_book(FunctionCallInfo fcinfo, const Frame *frame, const Events *events,
                             Datum **geometries)
{
    if (arg_missing(fcinfo, "places"))
        return (AddressBook){0};

    ArrayCursor cursor = arg_cursor(fcinfo, "places");
    Events stand_in = {.frame = *frame, .sites = &(Site){.at = frame->middle}, .site_count = 1};
    AddressBook book = read_addresses(&cursor, events ? events : &stand_in, geometries);

    book.particulars = place_names(fcinfo, &cursor);
    return book;
}

Shape *address_outlines(const CasePeople *people, const Datum *geometries, const Frame *frame)
{
    size_t count = Min(people->address_count, MAX_MEASURED_ADDRESSES);
    Shape *outlines = NEW_ZEROED(Shape, count);

    for (size_t i = 0; i < count; i++)
    {
        if (!address_counts(&people->addresses[i]))
            continue;
        shape_from_geometry(geometries[people->addresses[i].ordinal - 1], &outlines[i]);
        shape_unwrap(&outlines[i], frame);
        host_tick();
    }
    return outlines;
}

/* geoprof_place(geom, name) puts the name in the id; but a number is a key, and no name. */
static const char *feature_name(const Particulars *particulars)
{
    const char *id = particulars->id;

    if (particulars->label || !id || !id[strspn(id, "0123456789abcdef-.")])
        return utf8_unless_blank(particulars->label);
    return utf8_unless_blank(id);
}

Gazetteer arg_basemap(FunctionCallInfo fcinfo, const Frame *frame)
{
    ArrayCursor cursor = arg_cursor(fcinfo, "basemap");
    Gazetteer gazetteer = {0};

    while (cursor_next_place(&cursor, frame))
        gazetteer_add(&gazetteer, &cursor.shape,
                      cursor.particulars ? feature_name(&cursor.particulars[cursor.ordinal - 1])
                                         : NULL);
    return gazetteer;
}

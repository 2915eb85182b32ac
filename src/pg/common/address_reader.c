#include "pg/common/address_reader.h"

#include "core/geometry/screening.h"
#include "core/geometry/strays.h"
#include "core/host/host.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"

static Point point_of(const ArrayCursor *cursor, const Frame *frame)
{
    static PostgisFunction point_on_surface = {.name = "st_pointonsurface", .types = {"geometry"}};
    const Shape *shape = &cursor->shape;
    Shape point = {0};

    if (shape->point_count == 1)
        return shape->points[0];

    /* From the unwrapped shape, which has no curves and does not jump at the antimeridian. */
    PartKind kind = shape->parts[0].kind;

    for (size_t i = 0; i < shape->part_count; i++)
        if (shape->parts[i].kind != kind &&
            (kind != PART_SHELL || shape->parts[i].kind != PART_HOLE))
            return shape->points[0];
    shape_from_geometry(
        POSTGIS_CALL(point_on_surface,
                     geometry_from_shape(shape, kind == PART_POINT  ? WKB_MULTIPOINT
                                                : kind == PART_LINE ? WKB_MULTILINESTRING
                                                                    : WKB_MULTIPOLYGON)),
        &point);
    return point.point_count > 0 ? frame_unwrap(frame, point.points[0]) : shape->points[0];
}

/* Such an address scores next to nothing, so a true home would be lost without a word. */
static void name_mistyped(const AddressBook *book, const Events *events, bool origin_far)
{
    bool in_lengths = origin_far && events->frame.ground != GROUND_LONLAT;
    int placed = 0;
    int in_degrees = 0;
    int mistyped = 0;
    int first = 0;

    for (int i = 0; i < book->count; i++)
    {
        Point at = book->items[i].at;
        bool degrees = in_lengths && fabs(at.x) <= 360 && fabs(at.y) <= 180 && at.x != round(at.x);

        host_tick_at((size_t)i);
        if (book->items[i].state == ADDRESS_UNPLACED)
            continue;
        placed++;
        in_degrees += degrees;
        if ((degrees || place_has_slip(events, at)) && mistyped++ == 0)
            first = i + 1;
    }
    if (in_degrees > 1 && 2 * in_degrees > placed)
        host_fail(FAULT_DATA,
                  "Use ST_Transform, not ST_SetSRID, to bring them into the events' system.",
                  "the coordinates of places look like degrees, but those of events are lengths");
    if (mistyped > 0)
        host_remark(REMARK_WARNING,
                    "Look for swapped axes, a lost sign, a zero or degrees. Each is scored where "
                    "it stands.",
                    "mistyped coordinates seem to put %d of the places far from the events, the "
                    "first being %s",
                    mistyped, element_name(book->particulars, first, NULL).text);
}

AddressBook read_addresses(ArrayCursor *cursor, const Events *events, Datum **geometries)
{
    AddressBook book = {NEW(Address, cursor->count), cursor->count, cursor->particulars};
    bool origin_failed = origin_is_far(events);
    int failed = 0;
    int first_failed = 0;

    *geometries = NEW_ZEROED(Datum, cursor->count);
    for (int i = 0; i < book.count; i++)
    {
        book.items[i] = (Address){.at = {NAN, NAN}, .state = ADDRESS_UNPLACED};
        host_tick_at((size_t)i);
    }
    while (cursor_next_place(cursor, &events->frame))
    {
        Point at = point_of(cursor, &events->frame);
        double weight = cursor_weight(cursor);

        if (origin_failed && is_origin(&events->frame, at))
        {
            first_failed = failed++ == 0 ? cursor->ordinal : first_failed;
            continue;
        }
        book.items[cursor->ordinal - 1] = (Address){
            .at = at, .weight = weight, .state = weight > 0 ? ADDRESS_COUNTS : ADDRESS_WEIGHTLESS};
        (*geometries)[cursor->ordinal - 1] = cursor->datum;
    }
    if (failed > 0)
        host_remark(REMARK_NOTICE, "A person with no other address comes last.",
                    "skipped %d of the places at (0, 0) as failed geocodes, the first being %s",
                    failed, element_name(book.particulars, first_failed, NULL).text);
    if (events->count > 0)
        name_mistyped(&book, events, origin_failed);
    mark_unheld_addresses(&book, events);
    return book;
}

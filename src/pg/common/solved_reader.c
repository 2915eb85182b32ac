#include "pg/common/solved_reader.h"

#include "catalog/pg_collation.h"
#include "parser/scansup.h"
#include "utils/formatting.h"

#include "core/geometry/screening.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/journey_model.h"
#include "pg/common/arguments.h"
#include "pg/common/array_cursor.h"
#include "pg/common/geometry.h"

#define JOURNEY_HINT "A journey is ST_MakeLine(home, offence)."

#define STRAY_ANCHOR_METRES 1e6
#define STRAY_ANCHOR_WIDTHS 10

typedef struct
{
    Journey *items;
    size_t count, capacity;
    int failed, motionless;
} JourneyList;

static void add_journey(JourneyList *list, const Frame *frame, Point home, Point offence)
{
    if (is_origin(frame, home) || is_origin(frame, offence))
        list->failed++;
    else if (same_point(home, offence))
        list->motionless++;
    else if (list->count == MAX_EVENTS)
        host_fail(FAULT_LIMIT, "Use a sample of them.", "journeys is past the limit of 10 million");
    else
    {
        GROW(list->items, list->capacity, list->count + 1);
        list->items[list->count++] = (Journey){home, offence, 1};
    }
}

/* Each line is a journey, unless it goes on from the end of the last, as a route's pieces do. */
static void add_element(JourneyList *list, const ArrayCursor *cursor, const Frame *frame)
{
    const Shape *shape = &cursor->shape;
    Point home = shape->points[0];

    for (size_t i = 0; i < shape->part_count; i++)
    {
        const Point *end = shape->points + shape->parts[i].first + shape->parts[i].count - 1;
        bool last = i + 1 == shape->part_count;

        if (shape->parts[i].kind != PART_LINE)
            host_fail(FAULT_ARGUMENT, JOURNEY_HINT, "element %d of journeys is not a line",
                      cursor->ordinal);
        if (last || !same_point(end[0], end[1]))
        {
            add_journey(list, frame, home, *end);
            home = last ? home : end[1];
        }
        host_tick_at(i);
    }
}

Model arg_journeys(FunctionCallInfo fcinfo, Model model, const Events *events)
{
    if (arg_missing(fcinfo, "journeys"))
        return model;
    if (!model_takes_journeys(model))
        host_fail(FAULT_ARGUMENT,
                  "Give model => '{\"kind\": \"bayes\"}' or a result of geoprof_calibrate, or "
                  "leave journeys out.",
                  "only the Bayes model can use journeys");

    ArrayCursor cursor = arg_cursor(fcinfo, "journeys");
    JourneyList list = {0};
    Journeys *journeys = NEW(Journeys, 1);

    while (cursor_next_place(&cursor, &events->frame))
        add_element(&list, &cursor, &events->frame);
    if (list.failed + list.motionless > 0)
        host_remark(REMARK_NOTICE, NULL,
                    "skipped %d of the journeys: %d with a failed geocode at (0, 0), and %d of "
                    "length 0",
                    list.failed + list.motionless, list.failed, list.motionless);
    *journeys = journeys_prepare(list.items, (int)list.count);
    host_free(list.items);
    return journey_model(model, journeys);
}

/* Whether the anchor lies where only swapped axes, a lost sign or the like would put it. */
static bool anchor_is_stray(const Events *events, Point anchor)
{
    const Frame *frame = &events->frame;
    Box box = events->usual_extent;
    double width = frame_distance(frame, METRIC_EUCLIDEAN, (Point){box.left, box.bottom},
                                  (Point){box.right, box.top});

    return frame->srid != 0 && frame_distance(frame, METRIC_EUCLIDEAN, box_middle(box), anchor) >
                                   greater(STRAY_ANCHOR_METRES, STRAY_ANCHOR_WIDTHS * width);
}

bool read_anchor(Datum geometry, const Events *events, Point *anchor)
{
    static const char *const names[] = {"anchor", NULL};
    FunctionCallInfo call = call_with_names(names);

    call->args[0] = (NullableDatum){geometry, geometry == 0};
    if (!arg_point(call, "anchor", &events->frame, anchor))
        return false;
    if (is_origin(&events->frame, *anchor) && origin_is_far(events))
        host_remark(REMARK_NOTICE, "It is taken for a failed geocode.",
                    "skipped a series whose anchor is at (0, 0)");
    else if (anchor_is_stray(events, *anchor))
        host_remark(REMARK_NOTICE, "Its axes may be swapped, or it may have lost a sign.",
                    "skipped a series whose anchor, at (%.8g, %.8g), is over 1,000 km from it",
                    frame_wrap(&events->frame, *anchor).x, anchor->y);
    else
        return true;
    return false;
}

TypeLabel type_label(const char *text)
{
    while (text && scanner_isspace(*text))
        text++;

    size_t bytes = text ? strlen(text) : 0;

    while (bytes > 0 && scanner_isspace(text[bytes - 1]))
        bytes--;
    if (bytes == 0)
        return (TypeLabel){0};
    return (TypeLabel){pnstrdup(text, bytes), str_tolower(text, bytes, DEFAULT_COLLATION_OID)};
}

#include "postgres.h"

#include "core/geometry/area_check.h"
#include "core/geometry/moments.h"
#include "core/studies/centrography.h"
#include "pg/common/aggregate.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/function.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/rows.h"
#include "pg/common/study_area.h"

static Datum exact_mean_center(const Events *events)
{
    Events exact = events_unmerged(events);

    events_note_strays(events);
    return geometry_from_point(&events->frame, mean_center(&exact));
}

SQL_FUNCTION(geoprof_mean_center)
{
    Events events;

    if (!arg_events(fcinfo, &events))
        PG_RETURN_NULL();
    return exact_mean_center(&events);
}

SQL_FUNCTION(geoprof_mean_center_final)
{
    Events events;

    if (!aggregate_events(fcinfo, &events))
        PG_RETURN_NULL();
    return exact_mean_center(&events);
}

static void row_outline(Rows *rows, const Shape *outline)
{
    row_datum(rows, outline->part_count > 0 ? geometry_from_shape(outline, WKB_POLYGON) : 0);
}

SQL_FUNCTION(geoprof_centrography)
{
    Rows rows = rows_begin(fcinfo);
    Events events;

    if (!arg_events(fcinfo, &events))
        return rows_result(&rows);

    const Frame *frame = &events.frame;
    const Shape *area = dissolve_area(arg_area(fcinfo, frame));

    require_area_near(&events, area, 0);
    events_note_strays(&events);

    Centrography result = centrography_of(&events, area);

    row_int(&rows, events.count);
    row_int(&rows, events.site_count);
    row_datum(&rows, geometry_from_point(frame, result.mean_center));
    row_datum(&rows, geometry_from_point(frame, result.median_center));
    row_datum(&rows, geometry_from_point(frame, result.cmd));
    row_float(&rows, result.standard_distance);
    row_outline(&rows, &result.ellipse);
    row_outline(&rows, &result.circle);
    row_float(&rows, result.mnnd);
    row_float(&rows, result.nn_index);
    row_float(&rows, result.nn_z);
    row_float(&rows, result.semi_major);
    row_float(&rows, result.semi_minor);
    row_float(&rows, result.azimuth);
    row_float(&rows, result.radius);
    row_end(&rows);
    return rows_result(&rows);
}

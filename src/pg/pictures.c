/*
 * geoprof_svg and geoprof_report.
 */
#include "pg/common/function.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "core/host/sort.h"
#include "core/pictures/report.h"
#include "core/pictures/svg.h"
#include "pg/check.h"
#include "pg/common/arguments.h"
#include "pg/common/crs.h"
#include "pg/common/event_reader.h"
#include "pg/common/raster_reader.h"
#include "pg/ranking.h"
#include "pg/common/study_area.h"

/* One character more than the limit, so that the picture can tell that it was cut. NULL if empty.
 */
static const char *utf8_start(Datum value, int limit)
{
    text *given = DatumGetTextPSlice(value, 0, MAX_MULTIBYTE_CHAR_LEN * (limit + 2));
    char *start = text_to_cstring(given);

    if (!*start)
        return NULL;
    /* SQL_ASCII's bytes have no stated meaning; most often they are UTF-8. */
    if (GetDatabaseEncoding() == PG_SQL_ASCII)
        return start;

    int length = pg_mbcharcliplen(start, (int)strlen(start), limit + 1);

    start[length] = '\0';
    return pg_server_to_any(start, length, PG_UTF8);
}

static int element_count(ArrayType *array)
{
    return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

/* The elements that the scene's shown places came from, in their order of rank; 0 for NULL. */
static Datum *shown_elements(ArrayType *array, const Scene *scene)
{
    ArrayIterator iterator = array_create_iterator(array, 0, NULL);
    Keyed *order = NEW(Keyed, scene->place_count);
    Datum *elements = NEW(Datum, scene->place_count);
    Datum element = 0;
    bool null = false;
    size_t passed = 0;

    for (size_t i = 0; i < scene->place_count; i++)
        order[i] = (Keyed){scene->ranked[i].ordinal, i};
    sort_keyed(order, scene->place_count);
    for (size_t i = 0; i < scene->place_count; i++)
    {
        while (passed < (size_t)order[i].key && array_iterate(iterator, &element, &null))
            host_tick_at(passed++);
        elements[order[i].index] = null ? 0 : element;
    }
    return elements;
}

/* The two arguments places, labels. */
static void read_places(FunctionCallInfo fcinfo, int position, Scene *scene)
{
    if (PG_ARGISNULL(position))
        return;

    ArrayType *array = PG_GETARG_ARRAYTYPE_P(position);
    ArrayType *labels = PG_ARGISNULL(position + 1) ? NULL : PG_GETARG_ARRAYTYPE_P(position + 1);

    if (labels && element_count(labels) != element_count(array))
        host_fail(FAULT_ARGUMENT, "Build both arrays from the same rows, in the same order.",
                  "labels has %d elements but places has %d", element_count(labels),
                  element_count(array));
    scene->ranked =
        arg_ranked_places(fcinfo, position, "places", scene->surface, &scene->ranked_count);
    scene->place_count = Min(scene->ranked_count, MAX_SHOWN_PLACES);

    ShownPlace *places = NEW_ZEROED(ShownPlace, scene->place_count);
    const Datum *geometries = shown_elements(array, scene);
    const Datum *names = labels ? shown_elements(labels, scene) : NULL;

    for (size_t i = 0; i < scene->place_count; i++)
    {
        shape_from_geometry(geometries[i], &places[i].shape);
        shape_unwrap(&places[i].shape, &scene->surface->grid.frame);
        places[i].label = names && names[i] ? utf8_start(names[i], MAX_LABEL_CHARACTERS) : NULL;
        host_tick();
    }
    scene->places = places;
}

static void read_basemap(FunctionCallInfo fcinfo, int position, Scene *scene)
{
    if (PG_ARGISNULL(position))
        return;

    GeometryCursor cursor = geometry_cursor(PG_GETARG_DATUM(position), "basemap");

    while (geometry_next_place(&cursor, &scene->surface->grid.frame, "basemap"))
        for (size_t i = 0; i < cursor.shape.part_count; i++)
        {
            const Part *part = &cursor.shape.parts[i];

            host_copy(shape_add(&scene->basemap, part->kind, part->count),
                      cursor.shape.points + part->first, part->count * sizeof(Point));
            host_tick_at(i);
        }
}

/* The three arguments places, labels, basemap, for a scene that has its surface and events. */
static void finish_scene(FunctionCallInfo fcinfo, int position, Scene *scene)
{
    const Frame *frame = &scene->surface->grid.frame;

    if (scene->events)
        require_srid(frame, scene->events->frame.srid, "events");
    scene->crs = crs_for_srid(frame->srid);
    read_places(fcinfo, position, scene);
    read_basemap(fcinfo, position + 2, scene);
}

/* surface, events, places, labels, basemap */
SQL_FUNCTION(geoprof_svg)
{
    Surface surface;
    Events events;
    Scene scene = {.surface = &surface};
    Markup svg = {0};

    if (!arg_surface(fcinfo, 0, &surface))
        PG_RETURN_NULL();
    if (arg_events(fcinfo, 1, NO_ARGUMENT, &events))
        scene.events = &events;
    finish_scene(fcinfo, 2, &scene);
    draw_svg(&svg, &scene);
    PG_RETURN_TEXT_P(cstring_to_text(svg.text));
}

/* events, title, surface, places, labels, basemap, b, f, g, weights, metric, area, cell_size, cells
 */
SQL_FUNCTION(geoprof_report)
{
    ProfileRequest request;
    Report report = {0};
    Scene *scene = &report.scene;
    Method method;
    Surface surface;
    Markup page = {0};

    if (arg_profile(fcinfo, 6, 11, &request))
        scene->events = &request.events;
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    if (arg_surface(fcinfo, 2, &surface))
        scene->surface = &surface;
    else if (scene->events &&
             profile_plan(scene->events, &request.options, &request.grid, &method.plan))
    {
        surface = profile_surface(scene->events, &method.plan, SCALE_RELATIVE);
        scene->surface = &surface;
        method.options = request.options;
        method.grid = request.grid;
        method.grid.area = dissolve_area(request.grid.area);
        report.method = &method;
    }
    if (scene->surface)
        finish_scene(fcinfo, 3, scene);
    if (!PG_ARGISNULL(1))
        report.title = utf8_start(PG_GETARG_DATUM(1), MAX_TITLE_CHARACTERS);

    int weight_count = 0; /* arg_profile has matched it to the events */
    RawSeries series = read_raw_series(PG_GETARG_DATUM(0), arg_numbers(fcinfo, 9, &weight_count));

    check_raw_series(&series, findings_sink(&report.findings));
    write_report(&page, &report);
    PG_RETURN_TEXT_P(cstring_to_text(page.text));
}

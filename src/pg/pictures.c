/*
 * geoprof_svg and geoprof_report.
 */
#include "pg/common/function.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "core/host/sort.h"
#include "core/pictures/report.h"
#include "core/pictures/svg.h"
#include "pg/common/arguments.h"
#include "pg/common/array_cursor.h"
#include "pg/common/crs.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/place_reader.h"
#include "pg/common/raster_reader.h"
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
static void read_places(FunctionCallInfo fcinfo, Scene *scene)
{
    if (arg_missing(fcinfo, "places"))
        return;

    ArrayType *array = DatumGetArrayTypeP(arg_datum(fcinfo, "places"));
    ArrayCursor cursor = array_cursor(PointerGetDatum(array), "places");
    ArrayType *labels =
        arg_missing(fcinfo, "labels") ? NULL : DatumGetArrayTypeP(arg_datum(fcinfo, "labels"));

    if (labels && element_count(labels) != element_count(array))
        host_fail(FAULT_ARGUMENT, "Build both arrays from the same rows, in the same order.",
                  "labels has %d elements but places has %d", element_count(labels),
                  element_count(array));
    scene->ranked = read_ranked_places(&cursor, scene->surface, &scene->ranked_count);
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

static void read_basemap(FunctionCallInfo fcinfo, Scene *scene)
{
    ArrayCursor cursor = arg_cursor(fcinfo, "basemap");

    while (cursor_next_place(&cursor, &scene->surface->grid.frame))
        for (size_t i = 0; i < cursor.shape.part_count; i++)
        {
            const Part *part = &cursor.shape.parts[i];

            host_copy(shape_add(&scene->basemap, part->kind, part->count),
                      cursor.shape.points + part->first, part->count * sizeof(Point));
            host_tick_at(i);
        }
}

/* The three arguments places, labels, basemap, for a scene that has its surface and events. */
static void finish_scene(FunctionCallInfo fcinfo, Scene *scene)
{
    const Frame *frame = &scene->surface->grid.frame;

    if (scene->events)
        require_srid(frame, scene->events->frame.srid, "events");
    scene->crs = crs_for_srid(frame->srid);
    read_places(fcinfo, scene);
    read_basemap(fcinfo, scene);
}

SQL_FUNCTION(geoprof_svg)
{
    Surface surface;
    Events events;
    Scene scene = {.surface = &surface};
    Markup svg = {0};

    if (!arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();
    if (arg_events(fcinfo, &events))
        scene.events = &events;
    finish_scene(fcinfo, &scene);
    draw_svg(&svg, &scene);
    PG_RETURN_TEXT_P(cstring_to_text(svg.text));
}

SQL_FUNCTION(geoprof_report)
{
    ModelRequest request;
    Report report = {0};
    Scene *scene = &report.scene;
    Method method;
    Surface surface;
    Markup page = {0};

    if (arg_request(fcinfo, arg_model(fcinfo), &request))
        scene->events = &request.events;
    if (arg_missing(fcinfo, "events"))
        PG_RETURN_NULL();
    if (arg_surface(fcinfo, &surface))
        scene->surface = &surface;
    else if (scene->events && model_fit(request.model, scene->events, &method.fit))
    {
        fit_plan_map(&method.fit, &request.grid);
        method.plan = *fit_profile_plan(&method.fit);
        surface = fit_fill(&method.fit, &method.plan.map, SCALE_RELATIVE);
        scene->surface = &surface;
        method.options = *(const ProfileOptions *)request.model.settings;
        method.grid = request.grid;
        method.grid.area = dissolve_area(request.grid.area);
        report.method = &method;
    }
    if (scene->surface)
        finish_scene(fcinfo, scene);
    if (!arg_missing(fcinfo, "title"))
        report.title = utf8_start(arg_datum(fcinfo, "title"), MAX_TITLE_CHARACTERS);

    RawSeries series =
        read_raw_series(arg_datum(fcinfo, "events"), "events", arg_datum(fcinfo, "weights"));

    check_raw_series(&series, findings_sink(&report.findings));
    write_report(&page, &report);
    PG_RETURN_TEXT_P(cstring_to_text(page.text));
}

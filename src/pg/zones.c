/*
 * Zones as rows, and one zone as a geometry.
 */
#include "pg/common/function.h"

#include "mb/pg_wchar.h"

#include "core/host/host.h"
#include "core/readers/outline.h"
#include "pg/common/aggregate.h"
#include "pg/common/arguments.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/raster_reader.h"
#include "pg/common/rows.h"
#include "pg/common/zone_arguments.h"

/* Only the Western encodings are sure to have a superscript two, so the others get "km2". */
static const char *name_for_database(char *name)
{
    int encoding = GetDatabaseEncoding();
    char *square = strstr(name, "²");

    if (square && encoding != PG_UTF8 && encoding != PG_LATIN1 && encoding != PG_LATIN9 &&
        encoding != PG_WIN1252)
        strlcpy(square, "2", sizeof "²");
    return pg_any_to_server(name, (int)strlen(name), PG_UTF8);
}

static void add_zone_row(Rows *rows, const Zoning *zoning, int index)
{
    const Grid *grid = &zoning->surface->grid;

    row_int(rows, index + 1);

    ZoneRow row = zoning_row(zoning, index);
    Shape outline = runs_outline(grid, &row.runs, true);

    row_text(rows, name_for_database(row.name));
    row_float(rows, zoning->levels.values[index]);
    row_int(rows, (int64)row.zone.cells);
    row_float(rows, row.zone.area);
    row_float(rows, row.area_share);
    row_float(rows, row.score_share);
    row_datum(rows, row.zone.cells ? geometry_from_point(&grid->frame, row.zone.barycenter) : 0);
    row_datum(rows, geometry_from_shape(&outline, WKB_MULTIPOLYGON));
    row_end(rows);
}

SQL_FUNCTION(geoprof_zones)
{
    Levels levels = arg_levels(fcinfo);
    Rows rows = rows_begin(fcinfo);
    Surface surface;
    Zoning zoning;

    if (!arg_surface(fcinfo, &surface))
        return rows_result(&rows);
    if (zoning_new(&surface, &levels, arg_flag(fcinfo, "nested", false), &zoning))
        for (int index = 0; index < levels.count; index++)
            add_zone_row(&rows, &zoning, index);
    surface_free(&surface);
    return rows_result(&rows);
}

static ZoneChoice arg_zone(FunctionCallInfo fcinfo)
{
    Rule rule = arg_rule(fcinfo, RULE_MINMAX);
    double level = DatumGetFloat8(arg_datum(fcinfo, "level"));

    if (rule != RULE_SIZE && level > 1)
        host_fail(FAULT_ARGUMENT,
                  "The second argument is the level, a number from 0 to 1: write 0.95 for 95%. "
                  "b comes after it.",
                  "level cannot be %g", level);
    return (ZoneChoice){
        rule, arg_number(fcinfo, "level", default_levels(rule).values[0], 0, highest_level(rule))};
}

/* Frees the surface. */
static Datum zone_result(FunctionCallInfo fcinfo, Surface *surface, ZoneChoice choice)
{
    double threshold = 0;

    if (!zone_thresholds(surface, &(Levels){choice.rule, 1, &choice.level}, &threshold))
        PG_RETURN_NULL();

    Shape outline = band_outline(surface, band_from(threshold), true);

    surface_free(surface);
    return geometry_from_shape(&outline, WKB_MULTIPOLYGON);
}

SQL_FUNCTION(geoprof_red_zone)
{
    ZoneChoice choice = arg_zone(fcinfo);
    Surface surface;

    if (!arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();
    return zone_result(fcinfo, &surface, choice);
}

SQL_FUNCTION(geoprof_red_zone_of_events)
{
    ZoneChoice choice = arg_zone(fcinfo);
    Surface surface;

    if (!arg_model_surface(fcinfo, arg_model(fcinfo), &surface))
        PG_RETURN_NULL();
    return zone_result(fcinfo, &surface, choice);
}

SQL_FUNCTION(geoprof_red_zone_final)
{
    static const char *const names[] = {"geom", "level", "b", "f", "g", NULL};
    FunctionCallInfo arguments = aggregate_arguments(fcinfo, names);
    ZoneChoice choice = arg_zone(arguments);
    Model model = arg_model(arguments);
    Events events;
    Surface surface;

    if (!aggregate_events(fcinfo, &events) ||
        !model_surface(model, &events, &(GridOptions){0}, SCALE_RELATIVE, &surface))
        PG_RETURN_NULL();
    return zone_result(fcinfo, &surface, choice);
}

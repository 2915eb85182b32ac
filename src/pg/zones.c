/*
 * Zones as rows, and one zone as a geometry.
 */
#include "pg/zones.h"

#include "core/host/host.h"
#include "core/readers/outline.h"
#include "pg/common/aggregate.h"
#include "pg/common/arguments.h"
#include "pg/common/function.h"
#include "pg/common/geometry.h"
#include "pg/common/raster_reader.h"
#include "pg/common/rows.h"

typedef struct
{
    Rule rule;
    double level;
} ZoneChoice;

Rule arg_rule(FunctionCallInfo fcinfo, int position, Rule fallback)
{
    static const char *const words[] = {
        [RULE_MINMAX] = "minmax", [RULE_AREA] = "area", [RULE_MASS] = "mass", NULL};

    return (Rule)arg_word(fcinfo, position, "rule", words, (int)fallback);
}

Levels arg_levels(FunctionCallInfo fcinfo, int position)
{
    Rule rule = arg_rule(fcinfo, position + 1, RULE_AREA);
    int count = 0;
    double *values = arg_numbers(fcinfo, position, &count);

    return values ? checked_levels(rule, values, count) : default_levels(rule);
}

static void add_zone_row(Rows *rows, const Zoning *zoning, int index)
{
    const Grid *grid = &zoning->surface->grid;

    row_int(rows, index + 1);

    ZoneRow row = zoning_row(zoning, index);
    Shape outline = runs_outline(grid, &row.runs, true);

    row_text(rows, row.name);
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
    Levels levels = arg_levels(fcinfo, 1);
    Rows rows = rows_begin(fcinfo);
    Surface surface;
    Zoning zoning;

    if (!arg_surface(fcinfo, 0, &surface))
        return rows_result(&rows);
    if (zoning_new(&surface, &levels, arg_flag(fcinfo, 3, false), &zoning))
        for (int index = 0; index < levels.count; index++)
            add_zone_row(&rows, &zoning, index);
    surface_free(&surface);
    return rows_result(&rows);
}

/* The level is always second. */
static ZoneChoice arg_zone(FunctionCallInfo fcinfo, int rule_position)
{
    Rule rule = arg_rule(fcinfo, rule_position, RULE_MINMAX);

    if (!arg_missing(fcinfo, 1) && PG_GETARG_FLOAT8(1) > 1)
        host_fail(FAULT_ARGUMENT,
                  "The second argument is the level, a number from 0 to 1: write 0.95 for 95%. "
                  "b comes after it.",
                  "level cannot be %g", PG_GETARG_FLOAT8(1));
    return (ZoneChoice){rule, arg_number(fcinfo, 1, "level", default_levels(rule).values[0], 0, 1)};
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

static Datum profile_zone(FunctionCallInfo fcinfo, const ProfileRequest *request, ZoneChoice choice)
{
    Surface surface;

    if (!profile_of(&request->events, &request->options, &request->grid, SCALE_RELATIVE, &surface))
        PG_RETURN_NULL();
    return zone_result(fcinfo, &surface, choice);
}

SQL_FUNCTION(geoprof_red_zone)
{
    ZoneChoice choice = arg_zone(fcinfo, 2);
    Surface surface;

    if (!arg_surface(fcinfo, 0, &surface))
        PG_RETURN_NULL();
    return zone_result(fcinfo, &surface, choice);
}

SQL_FUNCTION(geoprof_red_zone_of_events)
{
    ZoneChoice choice = arg_zone(fcinfo, 2);
    ProfileRequest request;

    if (!arg_profile(fcinfo, 3, 8, &request))
        PG_RETURN_NULL();
    return profile_zone(fcinfo, &request, choice);
}

SQL_FUNCTION(geoprof_red_zone_final)
{
    FunctionCallInfo arguments = aggregate_arguments(fcinfo);
    ZoneChoice choice = arg_zone(arguments, NO_ARGUMENT);
    ProfileRequest request = {.options = arg_curve(arguments, 2)};

    if (!aggregate_events(fcinfo, &request.events))
        PG_RETURN_NULL();
    return profile_zone(fcinfo, &request, choice);
}

#include "postgres.h"

#include "pg/common/crs.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "core/geometry/ellipsoid.h"
#include "core/host/host.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"

enum
{
    WGS_84 = 4326,
    REMEMBERED = 8
};

typedef struct
{
    Crs crs;
    int base_srid; /* the longitude/latitude system that a projection starts from */
    bool listed, usable;
    TimestampTz statement;
} System;

typedef struct
{
    const char *wkt, *proj;
} Definition;

static PostgisFunction transform = {.name = "st_transform", .types = {"geometry", "int4"}};

static SPIPlanPtr definition_query(void)
{
    static SPIPlanPtr plan;
    static uint64 planned_at;
    uint64 now = postgis_generation();

    if (planned_at != now)
    {
        Oid type = INT4OID;
        SPIPlanPtr fresh =
            SPI_prepare_cursor(psprintf("SELECT srtext, proj4text FROM %s.spatial_ref_sys "
                                        "WHERE srid OPERATOR(pg_catalog.=) $1",
                                        quote_identifier(get_namespace_name(postgis_schema()))),
                               1, &type, CURSOR_OPT_GENERIC_PLAN);

        SPI_keepplan(fresh);
        SPI_freeplan(plan);
        plan = fresh;
        planned_at = now;
    }
    return plan;
}

static Definition read_definition(int srid)
{
    MemoryContext caller = CurrentMemoryContext;
    Datum key = Int32GetDatum(srid);

    SPI_connect();
    SPI_execute_plan(definition_query(), &key, NULL, true, 1);
    if (SPI_processed == 0)
    {
        SPI_finish();
        return (Definition){NULL, NULL};
    }

    const char *wkt = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
    const char *proj = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 2);
    Definition definition = {MemoryContextStrdup(caller, wkt ? wkt : ""),
                             MemoryContextStrdup(caller, proj ? proj : "")};

    SPI_finish();
    return definition;
}

/* The number in the last `keyword["name",number` directly inside the first `node[`, or 0. */
static double wkt_number(const char *wkt, const char *node, const char *keyword)
{
    const char *at = strstr(wkt, node);
    double number = 0;

    for (int depth = 0; at && *at && !(*at == ']' && depth == 1); at++)
    {
        depth += (*at == '[') - (*at == ']');
        if (depth == 1 && strncmp(at, keyword, strlen(keyword)) == 0 && strstr(at, "\","))
        {
            const char *value = strstr(at, "\",") + 2;

            number = strtod(value + strspn(value, " \""), NULL);
        }
    }
    return number;
}

static double proj_number(const char *proj, const char *key, double fallback)
{
    const char *at = strstr(proj, key);

    return at ? strtod(at + strlen(key), NULL) : fallback;
}

static double projected_unit(Definition definition)
{
    static const struct
    {
        const char *word;
        double metres;
    } units[] = {{"+units=us-ft", 1200.0 / 3937},
                 {"+units=ft", 0.3048},
                 {"+units=km", 1000},
                 {"+units=yd", 0.9144},
                 {"+units=mi", 1609.344},
                 {"+units=mm", 0.001},
                 {"+units=cm", 0.01},
                 {"+units=m", 1}};
    double unit = wkt_number(definition.wkt, "PROJCS[", "UNIT[");

    if (unit > 0)
        return unit;
    for (size_t i = 0; i < lengthof(units); i++)
        if (strstr(definition.proj, units[i].word))
            return units[i].metres;
    return proj_number(definition.proj, "+to_meter=", strstr(definition.proj, "+units=") ? 0 : 1);
}

/* The length of the parallel on which a Mercator is true. */
static double mercator_turn(Definition definition)
{
    double latitude = proj_number(definition.proj, "+lat_ts=", 0) * M_PI / 180;

    return 2 * M_PI * proj_number(definition.proj, "+k=", 1) * metres_a_radian(latitude).x;
}

static bool unproject(const Crs *crs, Point *points, int count);

static System describe(int srid, Definition definition)
{
    System system = {.crs = {.srid = srid}, .listed = true};
    Crs *crs = &system.crs;
    bool projected = strstr(definition.wkt, "PROJCS[") != NULL;

    if (strstr(definition.proj, "+proj=longlat") || strstr(definition.proj, "+proj=latlong") ||
        (!projected && !*definition.proj && strstr(definition.wkt, "GEOGCS[")))
    {
        double unit = wkt_number(definition.wkt, "GEOGCS[", "UNIT[");

        crs->ground = GROUND_LONLAT;
        crs->turn = unit > 0 ? round(2 * M_PI / unit * 1e6) / 1e6 : 360;
        crs->unit = 2 * M_PI / crs->turn;
    }
    else if ((projected || *definition.proj) && !strstr(definition.proj, "+proj=geocent"))
    {
        crs->unit = projected_unit(definition);
        crs->unproject = unproject;
        system.base_srid =
            (int)clamped(wkt_number(definition.wkt, "GEOGCS[", "AUTHORITY["), 0, 1e6);
        if (strstr(definition.proj, "+proj=merc"))
        {
            crs->ground = GROUND_MERCATOR;
            crs->turn = mercator_turn(definition) / crs->unit;
        }
    }
    system.usable = crs->unit > 1e-9 && crs->unit < 1e9 && isfinite(crs->turn);
    return system;
}

/* Remembered for one statement only, so that a change to spatial_ref_sys shows in the next. */
static System system_for(int srid)
{
    static System systems[REMEMBERED];
    static int next;
    TimestampTz statement = GetCurrentStatementStartTimestamp();

    for (int i = 0; i < REMEMBERED; i++)
        if (systems[i].crs.srid == srid && systems[i].statement == statement)
            return systems[i];

    Definition definition = read_definition(srid);
    System system = definition.wkt ? describe(srid, definition) : (System){.crs = {.srid = srid}};

    system.statement = statement;
    systems[next] = system;
    next = (next + 1) % REMEMBERED;
    return system;
}

/* 0 if PROJ cannot do it. PostGIS raises those errors holding nothing but memory. */
static Datum try_transform(Datum geometry, int srid)
{
    MemoryContext memory = CurrentMemoryContext;
    volatile Datum result = 0;
    int settings = NewGUCNestLevel();

    /* PostGIS's own query of spatial_ref_sys finds its "=" by the search_path. */
    set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
                      GUC_ACTION_SAVE, true, 0, false);
    PG_TRY();
    {
        result = POSTGIS_CALL(transform, geometry, Int32GetDatum(srid));
    }
    PG_CATCH();
    {
        MemoryContextSwitchTo(memory);
        if (geterrcode() != ERRCODE_INTERNAL_ERROR)
            PG_RE_THROW();
        FlushErrorState();
    }
    PG_END_TRY();
    AtEOXact_GUC(true, settings);
    return result;
}

/* Going to the projection's own base needs no datum shift, whose grids may be missing. */
static bool unproject(const Crs *crs, Point *points, int count)
{
    int base_srid = system_for(crs->srid).base_srid;
    Crs base = crs_for_srid(base_srid ? base_srid : WGS_84);
    Shape shape = {.srid = crs->srid};

    memcpy(shape_add(&shape, PART_LINE, (size_t)count), points, (size_t)count * sizeof *points);

    Datum result = try_transform(geometry_from_shape(&shape, WKB_LINESTRING), base.srid);

    if (!result || base.ground != GROUND_LONLAT)
        return false;
    shape_from_geometry(result, &shape);
    for (int i = 0; i < count; i++)
    {
        if (!crs_allows(&base, shape.points[i]))
            return false;
        points[i] = (Point){shape.points[i].x * base.unit, shape.points[i].y * base.unit};
    }
    return true;
}

bool crs_find(int srid, Crs *crs)
{
    System system = srid == 0 ? (System){.crs = crs_plain(), .usable = true} : system_for(srid);

    *crs = system.crs;
    return system.usable;
}

Crs crs_for_srid(int srid)
{
    Crs crs;

    if (crs_find(srid, &crs))
        return crs;
    if (system_for(srid).listed)
        host_fail(FAULT_ARGUMENT, "Use ST_Transform to a projected or longitude/latitude system.",
                  "SRID %d is not a map of the ground in a known unit", srid);
    host_fail(FAULT_ARGUMENT,
              "Add it to spatial_ref_sys, or use ST_SetSRID to label the data rightly. SRID 0 "
              "means a plane in the coordinates' own unit.",
              "SRID %d is not in spatial_ref_sys", srid);
}

/* One bad point fails a whole call, so the points are halved until the failure is confined. */
void reproject_points(Point *points, size_t count, int from, int to)
{
    Shape shape = {.srid = from};

    host_tick();
    memcpy(shape_add(&shape, PART_LINE, count), points, count * sizeof *points);

    Datum result = try_transform(geometry_from_shape(&shape, WKB_LINESTRING), to);

    if (result)
    {
        shape_from_geometry(result, &shape);
        memcpy(points, shape.points, count * sizeof *points);
    }
    else if (count > 8)
    {
        reproject_points(points, count / 2, from, to);
        reproject_points(points + count / 2, count - count / 2, from, to);
    }
    else
        for (size_t i = 0; i < count; i++)
            points[i] = (Point){NAN, NAN};
}

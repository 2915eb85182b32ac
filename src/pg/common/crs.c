/*
 * A row of spatial_ref_sys may define its system by an authority's code, by WKT or by PROJ's text,
 * in many spellings. So a system is learnt from where ST_Transform sends a few points. Its WKT only
 * saves time, and names a unit that projection.c checks against the ground before trusting it.
 */
#include "postgres.h"

#include "pg/common/crs.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/geometry/ellipsoid.h"
#include "core/host/host.h"
#include "pg/common/postgis.h"
#include "pg/common/transform.h"

enum
{
    WGS_84 = 4326,
    REMEMBERED = 8
};

typedef struct
{
    Crs crs;
    Crs base; /* the longitude/latitude system that points are carried to */
    bool listed, usable;
    uint64 fingerprint;
    TimestampTz statement;
} System;

typedef struct
{
    const char *wkt; /* NULL if there is no such row */
    bool survey_feet;
    uint64 fingerprint; /* of the whole row */
} Definition;

static const Crs wgs_84 = {WGS_84, GROUND_LONLAT, 2 * M_PI / 360, 360, NULL};

static SPIPlanPtr definition_query(void)
{
    static SPIPlanPtr plan;
    static uint64 planned_at;
    uint64 now = postgis_generation();

    if (planned_at != now)
    {
        Oid type = INT4OID;
        SPIPlanPtr fresh =
            SPI_prepare_cursor(psprintf("SELECT srtext, proj4text, auth_name, auth_srid "
                                        "FROM %s.spatial_ref_sys "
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
    Definition definition = {0};

    SPI_connect();
    SPI_execute_plan(definition_query(), &key, NULL, true, 1);
    for (int column = 1; SPI_processed > 0 && column <= SPI_tuptable->tupdesc->natts; column++)
    {
        const char *value = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, column);
        const char *words = value ? value : "";

        if (column == 1)
            definition.wkt = MemoryContextStrdup(caller, words);
        definition.survey_feet |= strstr(words, "us-ft") != NULL;
        definition.fingerprint = hash_bytes_extended((const unsigned char *)words,
                                                     (int)strlen(words), definition.fingerprint);
    }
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

static Crs lonlat_crs(int srid, double turn)
{
    return (Crs){.srid = srid, .ground = GROUND_LONLAT, .unit = 2 * M_PI / turn, .turn = turn};
}

/* Whether the WKT is plainly longitude and latitude on the earth. PROJ takes 30 ms to say so. */
static bool stated_lonlat(int srid, const char *wkt, Crs *crs)
{
    if (!wkt || strstr(wkt, "PROJCS[") || strstr(wkt, "WEST]") || strstr(wkt, "SOUTH]"))
        return false;

    double unit = wkt_number(wkt, "GEOGCS[", "UNIT[");
    double radius = wkt_number(wkt, "DATUM[", "SPHEROID[");

    if (!(unit > 1e-9 && unit <= 1 && fabs(radius / EQUATOR_RADIUS - 1) < 0.005))
        return false;
    *crs = lonlat_crs(srid, round(2 * M_PI / unit * 1e6) / 1e6);
    return true;
}

/* Going to a projection's own base needs no datum shift, whose grids may be missing. */
static Crs base_of(const char *wkt)
{
    int srid = (int)clamped(wkt_number(wkt, "GEOGCS[", "AUTHORITY["), 0, 1e6);
    Crs base = wgs_84;

    if (srid != 0 && srid != WGS_84 && strstr(wkt, "PROJCS["))
        stated_lonlat(srid, read_definition(srid).wkt, &base);
    return base;
}

static TransformOutcome to_radians(const System *system, Point *points, int count)
{
    const Crs *base = &system->base;
    TransformOutcome outcome =
        transform_points(points, (size_t)count, system->crs.srid, base->srid);

    for (int i = 0; outcome == TRANSFORM_DONE && i < count; i++)
    {
        if (!crs_allows(base, points[i]))
            return TRANSFORM_OFF_DOMAIN;
        points[i] = (Point){points[i].x * base->unit, points[i].y * base->unit};
    }
    return outcome;
}

/* Where a box of coordinates lies on the earth, in radians. */
typedef struct
{
    TransformOutcome outcome;
    Point corner;     /* the lower left */
    Point across, up; /* from there to the next two corners */
    bool upright;     /* its sides follow meridians and parallels, east and north */
} Footprint;

static Point angles_between(Point from, Point to)
{
    return (Point){remainder(to.x - from.x, 2 * M_PI), to.y - from.y};
}

static Footprint footprint_of(const System *system, Box box)
{
    Point corners[] = {
        {box.left, box.bottom}, {box.right, box.bottom}, {box.left, box.top}, {box.right, box.top}};
    Footprint print = {.outcome = to_radians(system, corners, 4)};

    if (print.outcome != TRANSFORM_DONE)
        return print;
    print.corner = corners[0];
    print.across = angles_between(corners[0], corners[1]);
    print.up = angles_between(corners[0], corners[2]);

    Point far = angles_between(corners[1], corners[3]);
    double slack = 0.01 * lesser(print.across.x, print.up.y); /* for a datum shift */

    print.upright = fabs(print.across.y) < slack && fabs(print.up.x) < slack &&
                    fabs(far.x) < slack && fabs(far.y - print.up.y) < slack;
    return print;
}

/* A full turn in degrees, grads or radians, if the footprint of a unit square shows one. Or 0. */
static double angular_turn(Footprint square)
{
    static const double turns[] = {360, 400, 2 * M_PI};

    for (size_t i = 0; square.upright && i < lengthof(turns); i++)
        if (fabs(square.across.x * turns[i] / (2 * M_PI) - 1) < 0.02 &&
            fabs(square.up.y * turns[i] / (2 * M_PI) - 1) < 0.02)
            return turns[i];
    return 0;
}

/*
 * The usual unit that is near the side of a unit square. An unusual one gets a round guess that is
 * plainly wrong, so that the projection is measured wherever it is used.
 */
static double likely_unit(Footprint square, bool survey_feet)
{
    double foot = survey_feet ? 1200.0 / 3937 : 0.3048;
    double units[] = {1, foot, 1000, 0.01, 0.001};
    double side = EQUATOR_RADIUS * hypot(square.up.x * cos(square.corner.y), square.up.y);

    if (!(side > 1e-6))
        return survey_feet ? foot : 1;
    for (size_t i = 0; i < lengthof(units); i++)
        if (fabs(log(side / units[i])) < 0.6)
            return units[i];
    return exp2(round(log2(side)));
}

/* The span of x round the earth if the system is a Mercator, which is upright and conformal. */
static double mercator_turn(const System *system)
{
    Point size = {1e6 / system->crs.unit, 8e6 / system->crs.unit};
    Footprint print = footprint_of(system, (Box){0, 0, size.x, size.y});
    double rise = asinh(tan(print.corner.y + print.up.y)) - asinh(tan(print.corner.y));

    return print.upright && fabs(rise / size.y * size.x / print.across.x - 1) < 0.01
               ? 2 * M_PI * size.x / print.across.x
               : 0;
}

static bool unproject(const Crs *crs, Point *points, int count);

static System describe(int srid, Definition definition)
{
    System system = {.crs = {.srid = srid}, .listed = definition.wkt != NULL};
    Crs *crs = &system.crs;

    if (!system.listed || strstr(definition.wkt, "GEOCCS["))
        return system;
    system.usable = true;
    if (stated_lonlat(srid, definition.wkt, crs))
        return system;
    system.base = base_of(definition.wkt);

    Footprint square = footprint_of(&system, (Box){0.25, 0.25, 1.25, 1.25});
    double stated = wkt_number(definition.wkt, "PROJCS[", "UNIT[");

    if (square.outcome == TRANSFORM_IMPOSSIBLE)
        system.usable = false;
    else if (angular_turn(square) > 0)
        *crs = lonlat_crs(srid, angular_turn(square));
    else
    {
        crs->unit =
            stated > 1e-9 && stated < 1e9 ? stated : likely_unit(square, definition.survey_feet);
        crs->unproject = unproject;
        crs->turn = mercator_turn(&system);
        crs->ground = crs->turn > 0 ? GROUND_MERCATOR : GROUND_PLANE;
    }
    return system;
}

/* Its row is read once in each statement, so that a change to spatial_ref_sys shows in the next. */
static System system_for(int srid)
{
    static System systems[REMEMBERED];
    static int next;
    TimestampTz statement = GetCurrentStatementStartTimestamp();
    System *known = NULL;

    if (srid == 0 || srid == WGS_84)
        return (System){.crs = srid == 0 ? crs_plain() : wgs_84, .usable = true};
    for (int i = 0; i < REMEMBERED; i++)
        if (systems[i].crs.srid == srid)
            known = &systems[i];
    if (known && known->usable && known->statement == statement)
        return *known;

    Definition definition = read_definition(srid);

    if (!known || !known->usable || known->fingerprint != definition.fingerprint)
    {
        System system = describe(srid, definition);

        if (!known)
        {
            known = &systems[next];
            next = (next + 1) % REMEMBERED;
        }
        *known = system;
        known->fingerprint = definition.fingerprint;
    }
    known->statement = statement;
    return *known;
}

static bool unproject(const Crs *crs, Point *points, int count)
{
    System system = system_for(crs->srid);

    return to_radians(&system, points, count) == TRANSFORM_DONE;
}

bool crs_find(int srid, Crs *crs)
{
    System system = system_for(srid);

    *crs = system.crs;
    return system.usable;
}

Crs crs_for_srid(int srid)
{
    System system = system_for(srid);

    if (system.usable)
        return system.crs;
    if (system.listed)
        host_fail(FAULT_ARGUMENT,
                  "Use a projected or longitude/latitude system that ST_Transform can carry to "
                  "SRID 4326. For a plane in the coordinates' own unit, use ST_SetSRID(geom, 0).",
                  "SRID %d is not a map of the earth that PostGIS can measure", srid);
    host_fail(FAULT_ARGUMENT,
              "Add it to spatial_ref_sys, or use ST_SetSRID to label the data rightly. SRID 0 "
              "means a plane in the coordinates' own unit.",
              "SRID %d is not in spatial_ref_sys", srid);
}

#include "pg/common/geometry.h"

#include "utils/memutils.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "pg/common/arguments.h"
#include "pg/common/postgis.h"

static PostgisFunction as_ewkb = {.name = "st_asewkb", .types = {"geometry"}};
static PostgisFunction from_ewkb = {.name = "st_geomfromewkb", .types = {"bytea"}};
static PostgisFunction from_geography = {.name = "geometry", .types = {"geography"}};
static PostgisFunction count_points = {.name = "st_npoints", .types = {"geometry"}};
static PostgisFunction curve_to_line = {.name = "st_curvetoline",
                                        .types = {"geometry", "float8", "int4", "int4"}};

/* PostGIS frees little of what it allocates, so its calls get memory that is emptied each time. */
static MemoryContext scratch;

static void empty_scratch(void)
{
    if (!scratch)
        scratch =
            AllocSetContextCreate(TopMemoryContext, "geoprof PostGIS", ALLOCSET_DEFAULT_SIZES);
    MemoryContextReset(scratch);
}

static Datum call_in_scratch(PostgisFunction *function, const Datum *arguments)
{
    MemoryContext caller = MemoryContextSwitchTo(scratch);
    Datum result = postgis_call(function, arguments);

    MemoryContextSwitchTo(caller);
    return result;
}

/* ST_CurveToLine fails on an empty curve, or makes up a vertex, so it gets the rest one by one. */
static bool read_curve(const uint8_t *bytes, size_t size, Shape *shape)
{
    bytea *wkb = MemoryContextAlloc(scratch, VARHDRSZ + size);

    SET_VARSIZE(wkb, VARHDRSZ + size);
    memcpy(VARDATA(wkb), bytes, size);

    Datum curve = call_in_scratch(&from_ewkb, (const Datum[]){PointerGetDatum(wkb)});
    /* Its own defaults: 32 segments a quarter turn. */
    Datum line = call_in_scratch(&curve_to_line, (const Datum[]){curve, Float8GetDatum(32), 0, 0});

    wkb = DatumGetByteaPP(call_in_scratch(&as_ewkb, &line));
    return wkb_read((const uint8_t *)VARDATA_ANY(wkb), VARSIZE_ANY_EXHDR(wkb), shape);
}

static bool is_blank(const Shape *shape, const Part *part)
{
    Point point = shape->points[part->first];

    return part->kind == PART_POINT && isnan(point.x) && isnan(point.y);
}

/* WKB writes an empty point as (NaN, NaN), so only PostGIS can say which of those are real. */
static void drop_empty_points(Datum geometry, Shape *shape)
{
    size_t kept = 0;

    while (kept < shape->part_count && !is_blank(shape, &shape->parts[kept]))
        kept++;
    if (kept == shape->part_count)
        return;

    size_t real = (size_t)DatumGetInt32(call_in_scratch(&count_points, &geometry));
    size_t dropped = 0;

    for (size_t i = kept; i < shape->part_count; i++)
    {
        Part part = shape->parts[i];

        if (shape->point_count - dropped > real && is_blank(shape, &part))
        {
            dropped++;
            continue;
        }
        memmove(shape->points + part.first - dropped, shape->points + part.first,
                part.count * sizeof(Point));
        part.first -= dropped;
        shape->parts[kept++] = part;
    }
    shape->part_count = kept;
    shape->point_count -= dropped;
}

static void read_shape(Datum geometry, Shape *shape)
{
    bytea *wkb = DatumGetByteaPP(call_in_scratch(&as_ewkb, &geometry));

    shape_clear(shape);
    if (!wkb_read_curved((const uint8_t *)VARDATA_ANY(wkb), VARSIZE_ANY_EXHDR(wkb), shape,
                         read_curve))
        host_fail(FAULT_DATA, "Use ST_CurveToLine.", "a curved geometry cannot be read");
    drop_empty_points(geometry, shape);
    MemoryContextReset(scratch);
}

void shape_from_geometry(Datum geometry, Shape *shape)
{
    empty_scratch();
    read_shape(geometry, shape);
}

void shape_from_geography(Datum geography, Shape *shape)
{
    empty_scratch();
    read_shape(call_in_scratch(&from_geography, &geography), shape);
}

Datum geometry_from_geography(Datum geography)
{
    return POSTGIS_CALL(from_geography, geography);
}

void require_srid(const Frame *frame, int srid, const char *name)
{
    if (srid != frame->srid)
        host_fail(FAULT_ARGUMENT,
                  "Use ST_Transform to bring them into one system, or ST_SetSRID if one is only "
                  "mislabelled.",
                  "mixed SRIDs: %s has SRID %d where SRID %d is needed", name, srid, frame->srid);
}

/* NULL if there is none. */
static const Point *impossible_point(const Shape *shape, const Frame *frame)
{
    Crs crs = {.ground = frame->ground, .turn = frame->turn};

    for (size_t i = 0; i < shape->point_count; i++)
    {
        if (!crs_allows(&crs, shape->points[i]))
            return &shape->points[i];
        host_tick_at(i);
    }
    return NULL;
}

bool shape_fits_frame(const Shape *shape, const Frame *frame)
{
    return shape->srid == frame->srid && !impossible_point(shape, frame);
}

void require_coordinates(const Shape *shape, const Frame *frame, const char *name)
{
    if (shape->part_count == 0)
        return;
    require_srid(frame, shape->srid, name);

    const Point *point = impossible_point(shape, frame);

    if (point)
        host_fail(FAULT_DATA,
                  "Check for swapped axes (x is longitude, y is latitude) or a wrong SRID.",
                  "%s has impossible coordinates (%.10g, %.10g) for SRID %d", name, point->x,
                  point->y, frame->srid);
}

void require_polygons(const Shape *shape, const char *name)
{
    for (size_t i = 0; i < shape->part_count; i++)
        if (shape->parts[i].kind != PART_SHELL && shape->parts[i].kind != PART_HOLE)
            host_fail(FAULT_ARGUMENT,
                      psprintf("Use ST_Buffer or ST_Envelope to make one, or "
                               "ST_CollectionExtract(%s, 3).",
                               name),
                      "%s must be a polygon or a multipolygon", name);
}

void shape_enter_frame(Shape *shape, const Frame *frame, const char *name)
{
    require_coordinates(shape, frame, name);
    shape_unwrap(shape, frame);
}

bool arg_shape(FunctionCallInfo fcinfo, const char *name, const Frame *frame, Shape *shape)
{
    Datum geometry = arg_datum(fcinfo, name);

    *shape = (Shape){0};
    if (!geometry)
        return false;
    shape_from_geometry(geometry, shape);
    shape_enter_frame(shape, frame, name);
    return shape->part_count > 0;
}

bool arg_point(FunctionCallInfo fcinfo, const char *name, const Frame *frame, Point *point)
{
    Shape shape;

    if (!arg_shape(fcinfo, name, frame, &shape))
        return false;
    if (shape.part_count > 1 || shape.parts[0].kind != PART_POINT)
        host_fail(FAULT_ARGUMENT, "Use ST_PointOnSurface to turn it into one.",
                  "%s must be a single point", name);
    *point = shape.points[0];
    return true;
}

Datum geometry_from_shape(const Shape *shape, WkbType type)
{
    size_t size = VARHDRSZ + wkb_write(shape, type, NULL);

    /* PostGIS's own form is a little larger, and must fit a value too. */
    if (size > MaxAllocSize / 8 * 7)
        host_fail(FAULT_LIMIT, "Use fewer cells.", "the result is too large for one geometry");

    bytea *wkb = palloc(size);

    SET_VARSIZE(wkb, size);
    wkb_write(shape, type, (uint8_t *)VARDATA(wkb));
    host_tick();

    Datum geometry = POSTGIS_CALL(from_ewkb, PointerGetDatum(wkb));

    pfree(wkb);
    host_tick();
    return geometry;
}

Datum geometry_from_point(const Frame *frame, Point point)
{
    Point wrapped = frame_wrap(frame, point);
    Part part = {PART_POINT, 0, 1};
    Shape shape = {
        .srid = frame->srid, .points = &wrapped, .parts = &part, .point_count = 1, .part_count = 1};

    return geometry_from_shape(&shape, WKB_POINT);
}

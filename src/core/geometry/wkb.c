#include "core/geometry/wkb.h"

#include <string.h>

#include "core/host/host.h"

#define HAS_Z 0x80000000U
#define HAS_M 0x40000000U
#define HAS_SRID 0x20000000U
#define TYPE_BITS 0x0FFFFFFFU
#define OWN_BYTE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

enum
{
    WKB_COLLECTION = 7,
    WKB_CIRCULAR_STRING,
    WKB_COMPOUND_CURVE,
    WKB_CURVE_POLYGON,
    WKB_MULTICURVE,
    WKB_MULTISURFACE,
    WKB_POLYHEDRAL_SURFACE = 15,
    WKB_TIN = 16,
    WKB_TRIANGLE = 17
};

typedef struct
{
    const uint8_t *at, *end;
} WkbCursor;

static void require(bool well_formed)
{
    if (!well_formed)
        host_fail(FAULT_DATA, NULL, "a geometry is damaged");
}

static const uint8_t *take(WkbCursor *reader, uint64_t bytes)
{
    require(bytes <= (uint64_t)(reader->end - reader->at));
    reader->at += bytes;
    return reader->at - bytes;
}

static uint32_t take_integer(WkbCursor *reader)
{
    uint32_t value = 0;

    memcpy(&value, take(reader, sizeof value), sizeof value);
    return value;
}

static void take_part(WkbCursor *reader, Shape *shape, PartKind kind, size_t point_bytes)
{
    size_t count = kind == PART_POINT ? 1 : take_integer(reader);
    const uint8_t *bytes = take(reader, (uint64_t)count * point_bytes);

    if (count == 0)
        return;

    Point *points = shape_add(shape, kind, count);

    for (size_t i = 0; i < count; i++)
    {
        memcpy(&points[i], bytes + i * point_bytes, sizeof(Point));
        host_tick_at(i);
    }
    host_tick_at(shape->part_count);
}

static void take_polygon(WkbCursor *reader, Shape *shape, size_t point_bytes)
{
    size_t parts_before = shape->part_count;

    for (uint32_t rings = take_integer(reader); rings > 0; rings--)
        take_part(reader, shape, shape->part_count == parts_before ? PART_SHELL : PART_HOLE,
                  point_bytes);
}

/* Returns the type. Only the outermost geometry names its SRID. */
static uint32_t take_header(WkbCursor *reader, size_t *point_bytes, int *srid)
{
    require(*take(reader, 1) == OWN_BYTE_ORDER);

    uint32_t header = take_integer(reader);

    *point_bytes = sizeof(double) * (2U + !!(header & HAS_Z) + !!(header & HAS_M));
    if (header & HAS_SRID)
        *srid = (int)take_integer(reader);
    return header & TYPE_BITS;
}

/* Passes over a curve or a curved polygon, and returns whether it has any point. */
static bool pass_curve(WkbCursor *reader)
{
    bool has_points = false;

    for (uint64_t waiting = 1; waiting > 0; waiting--)
    {
        size_t point_bytes = 0;
        int srid = 0;
        uint32_t type = take_header(reader, &point_bytes, &srid);
        uint64_t count = take_integer(reader);

        if (type == WKB_COMPOUND_CURVE || type == WKB_CURVE_POLYGON)
            waiting += count;
        else
        {
            take(reader, count * point_bytes);
            has_points |= count > 0;
        }
    }
    return has_points;
}

bool wkb_read(const uint8_t *bytes, size_t size, Shape *shape)
{
    return wkb_read_curved(bytes, size, shape, NULL);
}

bool wkb_read_curved(const uint8_t *bytes, size_t size, Shape *shape, CurveReader read_curve)
{
    WkbCursor reader = {bytes, bytes + size};
    int srid = 0;

    /* A collection's members simply follow it, so a count does the work of recursion. */
    for (uint64_t waiting = 1; waiting > 0; waiting--)
    {
        const uint8_t *start = reader.at;
        size_t point_bytes = 0;

        switch (take_header(&reader, &point_bytes, &srid))
        {
        case WKB_POINT:
            take_part(&reader, shape, PART_POINT, point_bytes);
            break;
        case WKB_LINESTRING:
            take_part(&reader, shape, PART_LINE, point_bytes);
            break;
        case WKB_POLYGON:
        case WKB_TRIANGLE:
            take_polygon(&reader, shape, point_bytes);
            break;
        case WKB_MULTIPOINT:
        case WKB_MULTILINESTRING:
        case WKB_MULTIPOLYGON:
        case WKB_COLLECTION:
        case WKB_MULTICURVE:
        case WKB_MULTISURFACE:
        case WKB_POLYHEDRAL_SURFACE:
        case WKB_TIN:
            waiting += take_integer(&reader);
            break;
        case WKB_CIRCULAR_STRING:
        case WKB_COMPOUND_CURVE:
        case WKB_CURVE_POLYGON:
            reader.at = start;
            if (pass_curve(&reader) &&
                !(read_curve && read_curve(start, (size_t)(reader.at - start), shape)))
                return false;
            break;
        default:
            return false;
        }
    }
    shape->srid = srid;
    return true;
}

/* With no buffer it only counts. */
typedef struct
{
    uint8_t *bytes;
    size_t size;
} Writer;

static void put(Writer *writer, const void *value, size_t size)
{
    if (writer->bytes)
        memcpy(writer->bytes + writer->size, value, size);
    writer->size += size;
}

static void put_integer(Writer *writer, size_t value)
{
    uint32_t narrow = (uint32_t)value;

    put(writer, &narrow, sizeof narrow);
}

static void put_header(Writer *writer, WkbType type, int srid)
{
    uint8_t order = OWN_BYTE_ORDER;

    put(writer, &order, 1);
    put_integer(writer, srid ? type | HAS_SRID : type);
    if (srid)
        put_integer(writer, (size_t)srid);
}

/* Writes the point, line or polygon that starts at part `first`, and returns the part after it. */
static size_t put_member(Writer *writer, const Shape *shape, size_t first, WkbType type)
{
    size_t end = first + 1;

    while (end < shape->part_count && shape->parts[end].kind == PART_HOLE)
        end++;
    if (type == WKB_POLYGON)
        put_integer(writer, end - first);
    for (size_t i = first; i < end; i++)
    {
        const Part *part = &shape->parts[i];

        if (type != WKB_POINT)
            put_integer(writer, part->count);
        put(writer, shape->points + part->first, part->count * sizeof(Point));
        host_tick_at(i);
    }
    return end;
}

static void put_shape(Writer *writer, const Shape *shape, WkbType type)
{
    size_t members = 0;

    put_header(writer, type, shape->srid);
    if (type < WKB_MULTIPOINT)
    {
        put_member(writer, shape, 0, type);
        return;
    }

    WkbType member_type = type - (WKB_MULTIPOINT - WKB_POINT);

    for (size_t i = 0; i < shape->part_count; i++)
        members += shape->parts[i].kind != PART_HOLE;
    put_integer(writer, members);
    for (size_t i = 0; i < shape->part_count; i = put_member(writer, shape, i, member_type))
        put_header(writer, member_type, 0);
}

size_t wkb_write(const Shape *shape, WkbType type, uint8_t *bytes)
{
    Writer writer = {0};

    writer.bytes = bytes;
    put_shape(&writer, shape, type);
    return writer.size;
}

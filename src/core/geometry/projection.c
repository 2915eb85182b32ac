/*
 * Finds the frame for a coordinate system at a place, by measuring the projection there.
 */
#include "core/geometry/ellipsoid.h"
#include "core/geometry/frame.h"

#include "core/host/host.h"
#include "core/host/limits.h"

#define TRUSTED_ERROR 0.01
#define PROBE_METRES 100.0

/* Two steps in a line that differ by more than this share lie across a break in the system. */
#define KINK 0.005

/* Over less than this, a projection that is true at the middle is true at the corners. */
#define SMALL_EXTENT_METRES 20e3

Crs crs_plain(void)
{
    return (Crs){.unit = 1};
}

bool crs_allows(const Crs *crs, Point point)
{
    if (crs->ground == GROUND_LONLAT)
        return fabs(point.x) <= crs->turn && fabs(point.y) <= crs->turn / 4;
    return fabs(point.x) <= MAX_COORDINATE && fabs(point.y) <= MAX_COORDINATE;
}

/*
 * Geocentric latitude maps the ellipsoid onto a sphere almost conformally. With this radius, short
 * distances near the frame's middle are exact, and any other is within 0.34%.
 */
static void set_latitude(Frame *frame, double latitude)
{
    frame->latitude = latitude;
    frame->radius =
        normal_radius(latitude) * hypot(cos(latitude), (1 - ECCENTRICITY_SQUARED) * sin(latitude));
}

Frame frame_nominal(const Crs *crs, Point middle)
{
    Frame frame = {.srid = crs->srid,
                   .middle = middle,
                   .x_metres = crs->unit,
                   .y_metres = crs->unit,
                   .turn = crs->turn};

    if (crs->ground == GROUND_LONLAT)
    {
        set_latitude(&frame, clamped(middle.y * crs->unit, -M_PI_2, M_PI_2));

        Point metres = metres_a_radian(frame.latitude);

        frame.ground = GROUND_LONLAT;
        frame.x_metres *= metres.x;
        frame.y_metres *= metres.y;
        frame.y_radians = crs->unit;
    }
    return frame;
}

static Position on_ellipsoid(Point radians)
{
    double normal = normal_radius(radians.y);
    double parallel = normal * cos(radians.y);

    return (Position){parallel * cos(radians.x), parallel * sin(radians.x),
                      normal * (1 - ECCENTRICITY_SQUARED) * sin(radians.y)};
}

static Position ground_step(Point from, Point to)
{
    Position a = on_ellipsoid(from);
    Position b = on_ellipsoid(to);

    return (Position){b.x - a.x, b.y - a.y, b.z - a.z};
}

static double dot(Position a, Position b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static bool is_smooth(Point from, Point middle, Point to)
{
    Position first = ground_step(from, middle);
    Position second = ground_step(middle, to);
    Position bend = {second.x - first.x, second.y - first.y, second.z - first.z};

    return dot(bend, bend) <= KINK * KINK * dot(first, first);
}

/* From the ground steps along the two axes. Seen from above, y must be anticlockwise of x. */
static Mirror mirror_of(Position across, Position up, Position place)
{
    Position normal = {across.y * up.z - across.z * up.y, across.z * up.x - across.x * up.z,
                       across.x * up.y - across.y * up.x};

    if (dot(normal, place) >= 0)
        return MIRROR_NONE;
    if (fabs(up.z) >= fabs(across.z))
        return up.z >= 0 ? MIRROR_X : MIRROR_Y;
    return across.z > 0 ? MIRROR_SWAP : MIRROR_SWAP_BACK;
}

/* The plane frame that is true at `at`. False outside the projection's domain, or at a break. */
static bool measure_at(const Crs *crs, Point at, Frame *frame)
{
    double step = PROBE_METRES / crs->unit;
    Point probes[] = {
        {at.x - step, at.y}, {at.x + step, at.y}, {at.x, at.y - step}, {at.x, at.y + step}, at};

    if (!crs->unproject(crs, probes, 5) || !is_smooth(probes[0], probes[4], probes[1]) ||
        !is_smooth(probes[2], probes[4], probes[3]))
        return false;

    Position across = ground_step(probes[0], probes[1]);
    Position up = ground_step(probes[2], probes[3]);

    *frame = frame_nominal(crs, at);
    frame->x_metres = sqrt(dot(across, across)) / (2 * step);
    frame->y_metres = sqrt(dot(up, up)) / (2 * step);
    frame->skew = dot(across, up) / sqrt(dot(across, across) * dot(up, up));
    if (fabs(frame->skew) < 1e-6) /* the probes' own noise */
        frame->skew = 0;
    frame->mirror = mirror_of(across, up, on_ellipsoid(probes[4]));
    set_latitude(frame, probes[0].y);
    return lesser(frame->x_metres, frame->y_metres) > 1e-6 * crs->unit && fabs(frame->skew) < 0.999;
}

/* Steps aside from a break, such as the border between two datum shifts or a map's cut edge. */
static bool measure(const Crs *crs, Point at, Frame *frame)
{
    static const Point asides[] = {{0, 0}, {3, 4}, {-3, -4}, {-4, 3}, {4, -3}};
    double step = PROBE_METRES / crs->unit;

    for (size_t i = 0; i < sizeof asides / sizeof *asides; i++)
        if (measure_at(crs, (Point){at.x + asides[i].x * step, at.y + asides[i].y * step}, frame))
        {
            frame->middle = at;
            return true;
        }
    return false;
}

/* The worst relative error of `assumed` in any direction, from the two frames' metric tensors. */
static double error_against(const Frame *assumed, const Frame *truth)
{
    double x = assumed->x_metres / truth->x_metres;
    double y = assumed->y_metres / truth->y_metres;
    double shear = 1 - truth->skew * truth->skew;
    double mean = (x * x + y * y - 2 * x * y * assumed->skew * truth->skew) / (2 * shear);
    double product = x * x * y * y * (1 - assumed->skew * assumed->skew) / shear;
    double spread = sqrt(greater(mean * mean - product, 0));

    return greater(sqrt(mean + spread) - 1, 1 - sqrt(greater(mean - spread, 0)));
}

static Frame projected_frame(const Crs *crs, Box extent)
{
    Frame nominal = frame_nominal(crs, box_middle(extent));
    Frame local;
    Frame corner;

    nominal.unmeasured = crs->unproject && !measure(crs, nominal.middle, &local);
    if (!crs->unproject || nominal.unmeasured)
        return nominal;
    nominal.mirror = local.mirror;
    nominal.plane_error = error_against(&nominal, &local);
    if (hypot(extent.right - extent.left, extent.top - extent.bottom) * crs->unit >
        SMALL_EXTENT_METRES)
        for (int i = 0; i < 4; i++)
        {
            Point at = {i & 1 ? extent.left : extent.right, i & 2 ? extent.bottom : extent.top};

            if (!measure(crs, at, &corner))
                continue;
            nominal.plane_error = greater(nominal.plane_error, error_against(&nominal, &corner));
            local.plane_error = greater(local.plane_error, error_against(&local, &corner));
        }
    if (nominal.plane_error <= TRUSTED_ERROR)
        return nominal;
    if (crs->ground != GROUND_MERCATOR)
        return nominal.plane_error < local.plane_error ? nominal : local;
    local.ground = GROUND_MERCATOR;
    local.skew = 0;
    local.plane_error = 0;
    local.y_radians = local.y_metres / (metres_a_radian(local.latitude).y * cos(local.latitude));
    return local;
}

Frame frame_over(const Crs *crs, Box extent)
{
    Frame frame = crs->ground == GROUND_LONLAT ? frame_nominal(crs, box_middle(extent))
                                               : projected_frame(crs, extent);

    /* Data that lie wholly past 180 degrees count from 0 to 360, and keep doing so. */
    frame.wraps = crs->turn > 0 && extent.left <= crs->turn / 2 && extent.right >= -crs->turn / 2;
    return frame;
}

void frame_require_measured(const Frame *frame, const char *name)
{
    if (frame->unmeasured)
        host_fail(FAULT_DATA,
                  "Check that the SRID is the data's own, and that ST_Transform can carry that "
                  "point to SRID 4326.",
                  "%s cannot be measured: (%.10g, %.10g) is not on the ground in SRID %d", name,
                  frame->middle.x, frame->middle.y, frame->srid);
}

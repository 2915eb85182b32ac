/*
 * Measures in a frame. projection.c makes frames.
 */
#include "core/geometry/frame.h"

#include "core/geometry/ellipsoid.h"

static double geodetic_latitude(const Frame *frame, double y)
{
    if (frame->ground == GROUND_LONLAT)
        return y * frame->y_radians;
    return atan(sinh(asinh(tan(frame->latitude)) + (y - frame->middle.y) * frame->y_radians));
}

static double y_at_latitude(const Frame *frame, double latitude)
{
    if (frame->ground == GROUND_LONLAT)
        return latitude / frame->y_radians;
    return frame->middle.y +
           (asinh(tan(latitude)) - asinh(tan(frame->latitude))) / frame->y_radians;
}

double frame_longitude(const Frame *frame, double x)
{
    return (x - frame->middle.x) * (2 * M_PI / frame->turn);
}

Frame frame_recentered(const Frame *frame, Point middle)
{
    Frame moved = *frame;

    moved.middle = middle;
    if (frame->ground != GROUND_PLANE)
    {
        Point metres = frame_scale_at(frame, middle.y);

        moved.latitude = geodetic_latitude(frame, middle.y);
        moved.x_metres = metres.x;
        moved.y_metres = metres.y;
    }
    return moved;
}

Point frame_unwrap(const Frame *frame, Point point)
{
    if (frame->turn > 0 && fabs(point.x - frame->middle.x) > frame->turn / 2)
        point.x -= frame->turn * round((point.x - frame->middle.x) / frame->turn);
    return point;
}

Point frame_wrap(const Frame *frame, Point point)
{
    if (frame->wraps && fabs(point.x) > frame->turn / 2)
        point.x = remainder(point.x, frame->turn);
    if (frame->ground == GROUND_LONLAT) /* the centre of a grid's last cell may be past a pole */
        point.y = clamped(point.y, -frame->turn / 4, frame->turn / 4);
    return point;
}

static Point plane_offset(const Frame *frame, Point from, Point to)
{
    double across = (to.x - from.x) * frame->x_metres;
    double up = (to.y - from.y) * frame->y_metres;

    if (frame->skew == 0)
        return (Point){across, up};
    return (Point){across * sqrt(1 - frame->skew * frame->skew), up + across * frame->skew};
}

Position frame_position(const Frame *frame, Point point)
{
    if (frame->ground == GROUND_PLANE)
    {
        Point metres = plane_offset(frame, frame->middle, point);

        return (Position){metres.x, metres.y, 0};
    }

    double longitude = frame_longitude(frame, point.x);
    double latitude = geodetic_latitude(frame, point.y);
    double out = cos(latitude);
    double up = (1 - ECCENTRICITY_SQUARED) * sin(latitude);
    double scale = frame->radius / sqrt(out * out + up * up);

    return (Position){scale * out * cos(longitude), scale * out * sin(longitude), scale * up};
}

double frame_arc(const Frame *frame, double chord)
{
    if (frame->ground == GROUND_PLANE)
        return chord;
    return 2 * frame->radius * asin(lesser(chord / (2 * frame->radius), 1));
}

static double euclidean_distance(const Frame *frame, Point from, Point to)
{
    if (frame->ground == GROUND_PLANE)
    {
        Point offset = plane_offset(frame, from, to);

        return sqrt(offset.x * offset.x + offset.y * offset.y);
    }

    Position a = frame_position(frame, from);
    Position b = frame_position(frame, to);

    return frame_arc(frame, sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) +
                                 (a.z - b.z) * (a.z - b.z)));
}

double frame_distance(const Frame *frame, Metric metric, Point from, Point to)
{
    if (metric == METRIC_EUCLIDEAN)
        return euclidean_distance(frame, from, to);

    double across = fabs(to.x - from.x) * frame->x_metres;
    double up = fabs(to.y - from.y) * frame->y_metres;

    return metric == METRIC_MANHATTAN ? across + up : greater(across, up);
}

Point frame_scale_at(const Frame *frame, double y)
{
    if (frame->ground == GROUND_PLANE)
        return (Point){frame->x_metres, frame->y_metres};

    double latitude = geodetic_latitude(frame, y);
    Point metres = metres_a_radian(latitude);
    double stretch = frame->ground == GROUND_MERCATOR ? greater(cos(latitude), 1e-9) : 1;

    return (Point){metres.x * 2 * M_PI / frame->turn, metres.y * frame->y_radians * stretch};
}

/* The area of a radian of longitude between two latitudes (Snyder 1987, equation 3-12). */
static double belt_area(double south, double north)
{
    double e2 = ECCENTRICITY_SQUARED;
    double low = sin(south);
    double high = sin(north);
    /* Arranged around this difference, so that a narrow belt loses no digits. */
    double rise = 2 * cos((north + south) / 2) * sin((north - south) / 2);
    double rational =
        rise * (1 + e2 * low * high) / ((1 - e2 * low * low) * (1 - e2 * high * high));
    double logarithmic = atanh(sqrt(e2) * rise / (1 - e2 * low * high)) / sqrt(e2);

    return EQUATOR_RADIUS * EQUATOR_RADIUS * (1 - e2) / 2 * (rational + logarithmic);
}

double frame_area(const Frame *frame, Box box)
{
    double width = box.right - box.left;

    if (frame->ground == GROUND_PLANE)
        return width * frame->x_metres * (box.top - box.bottom) * frame->y_metres *
               sqrt(1 - frame->skew * frame->skew);
    return width * 2 * M_PI / frame->turn *
           belt_area(clamped(geodetic_latitude(frame, box.bottom), -M_PI_2, M_PI_2),
                     clamped(geodetic_latitude(frame, box.top), -M_PI_2, M_PI_2));
}

Box frame_widen(const Frame *frame, Metric metric, Box box, double x_metres, double y_metres)
{
    Point scale = {frame->x_metres, frame->y_metres};
    bool round_the_pole = false;

    if (metric == METRIC_EUCLIDEAN)
    {
        Point top = frame_scale_at(frame, box.top);
        Point bottom = frame_scale_at(frame, box.bottom);
        double shear = sqrt(1 - frame->skew * frame->skew);

        scale = (Point){lesser(top.x, bottom.x) * shear, lesser(top.y, bottom.y) * shear};
    }

    Box wide = {box.left - x_metres / scale.x, box.bottom - y_metres / scale.y,
                box.right + x_metres / scale.x, box.top + y_metres / scale.y};

    if (frame->ground == GROUND_LONLAT)
    {
        double pole = frame->turn / 4;

        round_the_pole =
            x_metres > 0 && metric == METRIC_EUCLIDEAN && (wide.top > pole || wide.bottom < -pole);
        wide.top = lesser(wide.top, pole);
        wide.bottom = greater(wide.bottom, -pole);
    }
    if (round_the_pole || (frame->ground != GROUND_PLANE && wide.right - wide.left > frame->turn))
    {
        wide.left = box_middle(box).x - frame->turn / 2;
        wide.right = wide.left + frame->turn;
    }
    return wide;
}

Point frame_flatten(const Frame *frame, Point point)
{
    if (frame->ground == GROUND_PLANE)
        return plane_offset(frame, frame->middle, point);

    Position at = frame_position(frame, point);
    Position middle = frame_position(frame, frame->middle);
    double north = (at.z * middle.x - at.x * middle.z) / frame->radius;
    double out = (at.x * middle.x + at.z * middle.z) / frame->radius;
    double aside = sqrt(at.y * at.y + north * north);
    double distance = frame->radius * atan2(aside, out);

    if (aside == 0)
        return (Point){0, distance};
    return (Point){distance * at.y / aside, distance * north / aside};
}

Point frame_unflatten(const Frame *frame, Point metres)
{
    if (frame->ground == GROUND_PLANE)
    {
        double across = metres.x / sqrt(1 - frame->skew * frame->skew);

        return (Point){frame->middle.x + across / frame->x_metres,
                       frame->middle.y + (metres.y - across * frame->skew) / frame->y_metres};
    }

    double distance = hypot(metres.x, metres.y);

    if (distance == 0)
        return frame->middle;

    Position middle = frame_position(frame, frame->middle);
    double out = cos(distance / frame->radius);
    double aside = sin(distance / frame->radius) / distance;
    Position at = {middle.x * out - middle.z * aside * metres.y, frame->radius * aside * metres.x,
                   middle.z * out + middle.x * aside * metres.y};
    double latitude = atan2(at.z, (1 - ECCENTRICITY_SQUARED) * hypot(at.x, at.y));

    return (Point){frame->middle.x + atan2(at.y, at.x) * frame->turn / (2 * M_PI),
                   y_at_latitude(frame, latitude)};
}

static Point reflected(const Frame *frame, Point metres)
{
    switch (frame->mirror)
    {
    case MIRROR_X:
        return (Point){-metres.x, metres.y};
    case MIRROR_Y:
        return (Point){metres.x, -metres.y};
    case MIRROR_SWAP:
        return (Point){metres.y, metres.x};
    case MIRROR_SWAP_BACK:
        return (Point){-metres.y, -metres.x};
    default:
        return metres;
    }
}

Point frame_to_page(const Frame *frame, Point point)
{
    return reflected(frame, frame_flatten(frame, point));
}

Point frame_from_page(const Frame *frame, Point metres)
{
    return frame_unflatten(frame, reflected(frame, metres));
}

Point frame_travel(const Frame *frame, Point from, double bearing, double metres)
{
    Frame start = frame_recentered(frame, from);

    return frame_unflatten(&start, (Point){metres * sin(bearing), metres * cos(bearing)});
}

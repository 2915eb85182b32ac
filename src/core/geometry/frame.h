/*
 * The ground frame: what the user's coordinates are in metres near one series or one raster.
 * Every distance and area in the core comes from here.
 */
#ifndef GEOPROF_FRAME_H
#define GEOPROF_FRAME_H

#include <stdbool.h>

#include "core/geometry/point.h"

typedef enum
{
    METRIC_MANHATTAN,
    METRIC_EUCLIDEAN,
    METRIC_CHEBYSHEV
} Metric;

typedef enum
{
    GROUND_PLANE,
    GROUND_LONLAT,
    GROUND_MERCATOR
} Ground;

/* A coordinate system, as the host describes it. All zero but `unit` = 1 for SRID 0. */
typedef struct Crs
{
    int srid;
    Ground ground;
    double unit; /* metres in a coordinate unit; radians for longitude/latitude */
    double turn; /* the span of x that goes once round the earth, or 0 */
    /* Projected points to longitude/latitude in radians; false where it cannot. May be NULL. */
    bool (*unproject)(const struct Crs *crs, Point *points, int count);
} Crs;

/* For axes that show the ground as a mirror image: the reflection that leaves north nearest up. */
typedef enum
{
    MIRROR_NONE,
    MIRROR_X,
    MIRROR_Y,
    MIRROR_SWAP,
    MIRROR_SWAP_BACK /* (x, y) becomes (-y, -x) */
} Mirror;

typedef struct
{
    int srid;
    Ground ground; /* GROUND_PLANE also for a Mercator that is true enough */
    Point middle;
    double x_metres, y_metres; /* ground length of a coordinate unit at `middle` */
    double skew;               /* cosine of the ground angle between the axes */
    double turn;               /* as in Crs */
    bool wraps;                /* results past the antimeridian are brought back */
    double plane_error;        /* how far from true a distorted projection stays, at worst */
    bool unmeasured;           /* the lengths above are only the system's word for them */
    Mirror mirror;
    /* Over the earth only. */
    double latitude;  /* of `middle`, in radians */
    double y_radians; /* latitude (for Mercator, isometric latitude) in a unit of y */
    double radius;    /* of the sphere that matches the ellipsoid at `middle` */
} Frame;

/* A place in space whose straight-line distances order pairs as their ground distances do. */
typedef struct
{
    double x, y, z;
} Position;

Crs crs_plain(void);

/* The frame for things within `extent`. It may call the host, so not inside a task. */
Frame frame_over(const Crs *crs, Box extent);

/* Fails if frame_over could not measure the ground there. `name` is what lies in the frame. */
void frame_require_measured(const Frame *frame, const char *name);

/* The frame that takes a projection at its word. Never calls the host. */
Frame frame_nominal(const Crs *crs, Point middle);

/* The same ground, with `middle` as the centre that frame_flatten keeps true. */
Frame frame_recentered(const Frame *frame, Point middle);

/* Whether a point is finite and, in longitude/latitude, on the earth. */
bool crs_allows(const Crs *crs, Point point);

/* The copy of `point` within half a turn of the frame's middle. For places read from the user. */
Point frame_unwrap(const Frame *frame, Point point);

/* Undoes that, for points handed back to the user. */
Point frame_wrap(const Frame *frame, Point point);

double frame_distance(const Frame *frame, Metric metric, Point from, Point to);

/* Ground metres in a unit of x and of y at `y`. They are constant on a plane. */
Point frame_scale_at(const Frame *frame, double y);

/* Square metres in a box, on the ellipsoid where the frame is over the earth. */
double frame_area(const Frame *frame, Box box);

/* `box` with at least that many ground metres added on each side, as far as the earth goes. */
Box frame_widen(const Frame *frame, Metric metric, Box box, double x_metres, double y_metres);

/*
 * To and from a true plane in metres, x east and y north, with the frame's middle at (0, 0).
 * Over the earth it is the azimuthal equidistant projection.
 */
Point frame_flatten(const Frame *frame, Point point);
Point frame_unflatten(const Frame *frame, Point metres);

/* The same plane as a map must show it: never a mirror image, whatever the system's axes. */
Point frame_to_page(const Frame *frame, Point point);
Point frame_from_page(const Frame *frame, Point metres);

/* Where one arrives after `metres` on the ground, `bearing` radians clockwise from up. */
Point frame_travel(const Frame *frame, Point from, double bearing, double metres);

/* Over the earth: the longitude in radians, counted from the frame's middle. */
double frame_longitude(const Frame *frame, double x);

Position frame_position(const Frame *frame, Point point);

/* The ground distance between two Positions that are `chord` apart. */
double frame_arc(const Frame *frame, double chord);

#endif

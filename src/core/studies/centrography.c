#include "core/studies/centrography.h"

#include <string.h>

#include "core/geometry/diameter.h"
#include "core/geometry/median.h"
#include "core/geometry/moments.h"
#include "core/geometry/neighbours.h"
#include "core/geometry/region.h"

/* An outline keeps this share of its length as width, so that a line still gives a polygon. */
#define LEAST_WIDTH_SHARE 1e-6

/* And it is drawn no smaller than this share of its coordinates, which round. */
#define LEAST_COORDINATE_SHARE 1e-12

/* Axes that differ by less than this share point nowhere. */
#define ROUND_SHARE 1e-9

enum
{
    OUTLINE_SIDES = 180
};

/* A ring around a pole ends a turn from where it began, and closes by way of the pole. */
static size_t close_ring(Point *ring, const Frame *frame)
{
    Point end = ring[OUTLINE_SIDES];
    double pole = copysign(frame->turn / 4, frame->middle.y);

    if (frame->ground == GROUND_PLANE || fabs(end.x - ring[0].x) < frame->turn / 2)
    {
        ring[OUTLINE_SIDES] = ring[0];
        return OUTLINE_SIDES + 1;
    }
    if (frame->ground == GROUND_MERCATOR)
        return 0;
    ring[OUTLINE_SIDES + 1] = (Point){end.x, pole};
    ring[OUTLINE_SIDES + 2] = (Point){ring[0].x, pole};
    ring[OUTLINE_SIDES + 3] = ring[0];
    return OUTLINE_SIDES + 4;
}

/* An ellipse on the ground, with a vertex at each end of its axes. */
static Shape outline(const Frame *series_frame, Point center, Spread axes)
{
    Frame frame = frame_recentered(series_frame, frame_wrap(series_frame, center));
    Frame around = frame;
    Shape shape = {.srid = frame.srid};
    Point ring[OUTLINE_SIDES + 4];
    double least = LEAST_COORDINATE_SHARE * (fabs(center.x) * frame.x_metres +
                                             fabs(center.y) * frame.y_metres + frame.radius);
    double major = greater(axes.major, least);
    double minor = greater(axes.minor, greater(least, LEAST_WIDTH_SHARE * major));

    if (axes.major == 0 || (frame.ground != GROUND_PLANE && major > M_PI_2 * frame.radius))
        return shape;
    for (int i = 0; i <= OUTLINE_SIDES; i++)
    {
        double along = major * cos(2 * M_PI * i / OUTLINE_SIDES);
        double aside = minor * sin(2 * M_PI * i / OUTLINE_SIDES);

        ring[i] =
            frame_unflatten(&frame, (Point){along * sin(axes.azimuth) + aside * cos(axes.azimuth),
                                            along * cos(axes.azimuth) - aside * sin(axes.azimuth)});
        if (frame.ground != GROUND_PLANE)
            ring[i] = around.middle = frame_unwrap(&around, ring[i]);
    }

    size_t count = close_ring(ring, &frame);

    if (count > 0)
        memcpy(shape_add(&shape, PART_SHELL, count), ring, count * sizeof *ring);
    return shape;
}

/* Lefever (1926), scaled so that a round pattern's ellipse is its standard distance circle. */
static void add_ellipse(Centrography *result, const Events *events)
{
    Spread spread =
        events->site_count > 1 ? spread_around(events, result->mean_center) : (Spread){0, 0, 0};
    Spread axes = {M_SQRT2 * spread.major, M_SQRT2 * spread.minor, spread.azimuth};

    result->standard_distance = hypot(spread.major, spread.minor);
    result->ellipse = outline(&events->frame, result->mean_center, axes);
    result->semi_major = axes.major;
    result->semi_minor = axes.minor;
    result->azimuth =
        axes.minor < axes.major * (1 - ROUND_SHARE) ? axes.azimuth * 180 / M_PI : (double)NAN;
}

/* Canter and Larkin (1993). It is drawn a hair wide, so that it covers the two sites. */
static void add_circle(Centrography *result, const Events *events)
{
    Diameter pair = farthest_pair(events, result->mean_center);
    Frame start = frame_recentered(&events->frame, pair.from);
    Point across = frame_flatten(&start, pair.to);
    Point center = frame_unflatten(&start, (Point){across.x / 2, across.y / 2});
    Frame middle = frame_recentered(&events->frame, center);
    Point toward = frame_flatten(&middle, pair.to);
    double drawn = pair.metres / 2 * (1 + 1e-9);

    result->radius = pair.metres / 2;
    result->circle =
        outline(&events->frame, center, (Spread){drawn, drawn, atan2(toward.x, toward.y)});
}

/* Clark and Evans (1954), with the mean and variance of Donnelly (1978). */
static void add_clark_evans(Centrography *result, const Events *events, const Shape *area)
{
    Region region = region_of(area, &events->frame);
    double perimeter = shape_perimeter(area, &events->frame);
    double n = events->site_count;
    double spacing = sqrt(region.area) / sqrt(n);
    double expected = 0.5 * spacing + (0.0514 + 0.041 / sqrt(n)) * perimeter / n;
    double deviation = sqrt(spacing) * sqrt(0.0703 * spacing / n + 0.037 * perimeter / (n * n));
    double observed = events->site_count == events->count
                          ? result->mnnd
                          : mean_nearest_distance(events, METRIC_EUCLIDEAN, true);

    warn_of_sites_outside(events, area);
    result->nn_index = observed / expected;
    result->nn_z = (observed - expected) / deviation;
}

Centrography centrography_of(const Events *events, const Shape *area)
{
    Events exact = events_unmerged(events);
    Centrography result = {.mean_center = mean_center(&exact),
                           .median_center = center_of_minimum_distance(&exact, METRIC_MANHATTAN),
                           .cmd = center_of_minimum_distance(&exact, METRIC_EUCLIDEAN),
                           .mnnd = mean_nearest_distance(&exact, METRIC_EUCLIDEAN, false),
                           .nn_index = NAN,
                           .nn_z = NAN};

    add_ellipse(&result, &exact);
    add_circle(&result, &exact);
    if (area)
        add_clark_evans(&result, events, area);
    return result;
}

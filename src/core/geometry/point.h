/*
 * Points and boxes. Unless a function says otherwise they are in the user's own coordinates, with
 * longitudes unwrapped to run on past the antimeridian; only a Frame knows what they are in metres.
 */
#ifndef GEOPROF_POINT_H
#define GEOPROF_POINT_H

#include <math.h>
#include <stdbool.h>

typedef struct
{
    double x, y;
} Point;

typedef struct
{
    double left, bottom, right, top;
} Box;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamped(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

static inline double squared_gap(Point a, Point b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static inline bool same_point(Point a, Point b)
{
    return a.x == b.x && a.y == b.y;
}

static inline Box box_empty(void)
{
    return (Box){INFINITY, INFINITY, -INFINITY, -INFINITY};
}

static inline Box box_with(Box box, Point point)
{
    return (Box){lesser(box.left, point.x), lesser(box.bottom, point.y),
                 greater(box.right, point.x), greater(box.top, point.y)};
}

static inline Box box_at(Point point)
{
    return (Box){point.x, point.y, point.x, point.y};
}

static inline Point box_middle(Box box)
{
    return (Point){(box.left + box.right) / 2, (box.bottom + box.top) / 2};
}

#endif

#include "core/network/street_frame.h"

#define FRAME_TOLERANCE 2e-4
#define STEP_METRES 100.0

/* Farther off, the centre of the streets may be outside the projection's domain. */
#define MOST_METRES 1000e3

static double flat_distance(const Frame *frame, Point from, Point to)
{
    Point a = frame_flatten(frame, frame_unwrap(frame, from));
    Point b = frame_flatten(frame, frame_unwrap(frame, to));

    return hypot(a.x - b.x, a.y - b.y);
}

Frame street_frame(const Crs *crs, Point center, const Frame *series)
{
    static const Point steps[] = {{STEP_METRES, 0}, {0, STEP_METRES}, {STEP_METRES, STEP_METRES}};

    if (frame_distance(series, METRIC_EUCLIDEAN, series->middle, center) > MOST_METRES)
        return *series;

    Frame own = frame_over(crs, box_at(center));

    for (int i = 0; i < 3; i++)
    {
        Point to = frame_unflatten(series, steps[i]);
        double ratio = flat_distance(&own, series->middle, to) / hypot(steps[i].x, steps[i].y);

        if (!(fabs(ratio - 1) <= FRAME_TOLERANCE))
            return *series;
    }
    return own;
}

bool frames_equal(const Frame *a, const Frame *b)
{
    return a->srid == b->srid && a->ground == b->ground && a->middle.x == b->middle.x &&
           a->middle.y == b->middle.y && a->x_metres == b->x_metres && a->y_metres == b->y_metres &&
           a->skew == b->skew && a->turn == b->turn;
}

/*
 * Rotating calipers (Shamos 1978) around the convex hull (Andrew 1979) of the flattened sites.
 */
#include "core/geometry/diameter.h"

#include "core/host/host.h"
#include "core/host/sort.h"

/* Positive if the step from c to d heads left of the step from a to b. */
static double veer(Point a, Point b, Point c, Point d)
{
    return (b.x - a.x) * (d.y - c.y) - (b.y - a.y) * (d.x - c.x);
}

/* Indexes of the corners, anticlockwise, with the first repeated at the end. */
static size_t convex_hull(const Point *points, size_t count, size_t *hull)
{
    Keyed *order = NEW(Keyed, count);
    size_t size = 0;

    for (int by_x = 0; by_x < 2; by_x++)
    {
        for (size_t i = 0; i < count; i++)
        {
            size_t index = by_x ? order[i].index : i;

            order[i] = (Keyed){by_x ? points[index].x : points[index].y, index};
            host_tick_at(i);
        }
        sort_keyed(order, count);
    }
    /* Out along the lower chain and back along the upper. */
    for (size_t i = 0, fixed = 1; i < 2 * count - 1; i++)
    {
        size_t next = order[i < count ? i : 2 * count - 2 - i].index;

        fixed = i == count ? size : fixed;
        while (size > fixed && veer(points[hull[size - 2]], points[hull[size - 1]],
                                    points[hull[size - 1]], points[next]) <= 0)
            size--;
        hull[size++] = next;
        host_tick_at(i);
    }
    host_free(order);
    return size;
}

static void consider(Diameter *best, const Frame *frame, Point from, Point to)
{
    double metres = frame_distance(frame, METRIC_EUCLIDEAN, from, to);

    if (metres > best->metres)
        *best = (Diameter){from, to, metres};
}

Diameter farthest_pair(const Events *events, Point center)
{
    const Site *sites = events->sites;
    size_t count = (size_t)events->site_count;
    Frame frame = frame_recentered(&events->frame, center);
    Diameter best = {sites[0].at, sites[0].at, 0};
    Point *flat = NEW(Point, count);
    size_t *hull = NEW(size_t, 2 * count);

    for (size_t i = 0; i < count; i++)
    {
        flat[i] = frame_flatten(&frame, sites[i].at);
        host_tick_at(i);
    }

    size_t corners = convex_hull(flat, count, hull) - 1;

    for (size_t near = 0, far = 1; near < corners;)
    {
        const size_t *opposite = hull + far % corners;

        consider(&best, &frame, sites[hull[near]].at, sites[*opposite].at);
        if (far <= near || (far < near + corners && veer(flat[hull[near]], flat[hull[near + 1]],
                                                         flat[opposite[0]], flat[opposite[1]]) > 0))
            far++;
        else
            near++;
        host_tick_at(near + far);
    }
    /* Rounding can stall the calipers on a hull that is all but a line; this mends that. */
    for (size_t i = 0; i < 2 * corners; i++)
    {
        if (i == corners)
            best = (Diameter){best.to, best.from, best.metres};
        consider(&best, &frame, best.from, sites[hull[i % corners]].at);
        host_tick_at(i);
    }
    host_free(hull);
    host_free(flat);
    return best;
}

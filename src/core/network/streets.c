#include "core/network/streets.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"

static double checked_cost(double cost, const char *column)
{
    if (isnan(cost))
        host_fail(FAULT_DATA, "A closed direction has a negative cost, as in pgRouting.",
                  "%s is NaN in a row of streets", column);
    if (isfinite(cost) && cost > MAX_COORDINATE)
        host_fail(FAULT_RANGE, "A closed direction has a negative cost, as in pgRouting.",
                  "%s is over 1e100 in a row of streets", column);
    return cost < 0 ? (double)INFINITY : cost + 0.0;
}

static void add_line(Streets *streets, const Point *points, size_t count)
{
    Shape *lines = &streets->lines;

    if (lines->point_count + count > MAX_STREET_VERTICES)
        host_fail(FAULT_LIMIT, "Select only the streets around the events.",
                  "streets is past the limit of 20 million vertices");

    Point *kept = shape_add(lines, PART_LINE, count);
    size_t distinct = 0;

    for (size_t i = 0; i < count; i++)
    {
        /* Point by point, so that a vertex gets the same bits in every line. */
        Point point = frame_unwrap(&streets->frame, points[i]);

        if (distinct == 0 || !same_point(point, kept[distinct - 1]))
            kept[distinct++] = (Point){point.x + 0.0, point.y + 0.0};
        host_tick_at(i);
    }
    /* A line of no length can still link two numbered junctions. */
    if (distinct == 1 && !streets->numbered)
        distinct = 0;
    lines->point_count -= count - distinct;
    lines->parts[lines->part_count - 1].count = distinct;
    lines->part_count -= distinct == 0;
}

void streets_add(Streets *streets, const Shape *shape, Street street)
{
    street.first = streets->lines.point_count;
    if (streets->costed)
    {
        street.costs[0] = checked_cost(street.costs[0], "cost");
        street.costs[1] = checked_cost(street.costs[1], "reverse_cost");
        if (isinf(street.costs[0]) && isinf(street.costs[1]))
            return;
    }
    for (size_t i = 0; i < shape->part_count; i++)
    {
        const Part *part = &shape->parts[i];

        if (part->kind == PART_LINE)
            add_line(streets, shape->points + part->first, part->count);
        else if (part->kind != PART_POINT)
            host_fail(FAULT_DATA, "Select only lines, or use ST_Boundary to go round a square.",
                      "geom is a polygon in a row of streets");
        host_tick_at(i);
    }
    if (streets->lines.point_count == street.first)
        return;
    street.last = streets->lines.point_count - 1;
    GROW(streets->rows, streets->capacity, streets->count + 1);
    streets->rows[streets->count++] = street;
}

Point streets_center(const Streets *streets)
{
    size_t count = 2 * streets->count;
    double *xs = NEW(double, 2 * count);
    double *ys = xs + count;

    for (size_t i = 0; i < count; i++)
    {
        const Street *row = &streets->rows[i / 2];
        Point end = streets->lines.points[i % 2 ? row->last : row->first];

        xs[i] = end.x;
        ys[i] = end.y;
        host_tick_at(i);
    }

    Point center = {select_median(xs, count), select_median(ys, count)};

    host_free(xs);
    return center;
}

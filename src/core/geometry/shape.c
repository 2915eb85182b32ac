#include "core/geometry/shape.h"

#include "core/host/host.h"

Point *shape_add(Shape *shape, PartKind kind, size_t count)
{
    GROW(shape->parts, shape->part_capacity, shape->part_count + 1);
    GROW(shape->points, shape->point_capacity, shape->point_count + count);
    shape->parts[shape->part_count++] = (Part){kind, shape->point_count, count};
    shape->point_count += count;
    return shape->points + shape->point_count - count;
}

void shape_clear(Shape *shape)
{
    shape->point_count = 0;
    shape->part_count = 0;
}

Shape shape_of_box(int srid, Box box)
{
    Shape shape = {.srid = srid};
    Point *corners = shape_add(&shape, PART_SHELL, 5);

    corners[0] = corners[4] = (Point){box.left, box.bottom};
    corners[1] = (Point){box.left, box.top};
    corners[2] = (Point){box.right, box.top};
    corners[3] = (Point){box.right, box.bottom};
    return shape;
}

Box points_extent(const Point *points, size_t count)
{
    Box extent = box_empty();

    for (size_t i = 0; i < count; i++)
    {
        extent = box_with(extent, points[i]);
        host_tick_at(i);
    }
    return extent;
}

Box shape_extent(const Shape *shape)
{
    return points_extent(shape->points, shape->point_count);
}

double ring_area(const Point *points, size_t count)
{
    double twice = 0;

    for (size_t i = 2; i < count; i++)
        twice += (points[i - 1].x - points[0].x) * (points[i].y - points[0].y) -
                 (points[i].x - points[0].x) * (points[i - 1].y - points[0].y);
    return twice / 2;
}

/* The whole turn that makes an edge go the short way round. An edge of a full turn is meant. */
static double seam_jump(double from, double to, double turn)
{
    double length = fabs(to - from);

    return length > turn / 2 && length < turn ? copysign(turn, from - to) : 0;
}

/*
 * An edge from 179 to -179 degrees may span the world or cross the antimeridian. It is taken to
 * cross when that puts the part beside the frame.
 */
static void mend_seam(Point *points, size_t count, PartKind kind, const Frame *frame)
{
    Box extent = box_at(points[0]);
    double shift = 0;

    for (size_t i = 1; i < count; i++)
    {
        shift += seam_jump(points[i - 1].x, points[i].x, frame->turn);
        extent = box_with(extent, (Point){points[i].x + shift, points[i].y});
    }

    double away = fabs(frame_unwrap(frame, box_middle(extent)).x - frame->middle.x);

    if ((kind != PART_LINE && shift != 0) ||
        away > (extent.right - extent.left) / 2 + frame->turn / 72)
        return;
    for (size_t i = count - 1; i > 0; i--)
    {
        double jump = seam_jump(points[i - 1].x, points[i].x, frame->turn);

        points[i].x += shift;
        shift -= jump;
    }
}

void shape_unwrap(Shape *shape, const Frame *frame)
{
    Frame around = *frame;

    for (size_t index = 0; frame->turn > 0 && index < shape->part_count; index++)
    {
        const Part *part = &shape->parts[index];
        Point *points = shape->points + part->first;

        mend_seam(points, part->count, part->kind, frame);

        /* A hole goes where its shell went. */
        Point middle = box_middle(points_extent(points, part->count));
        Point moved = frame_unwrap(part->kind == PART_HOLE ? &around : frame, middle);
        double shift = frame->turn * round((moved.x - middle.x) / frame->turn);

        if (part->kind == PART_SHELL)
            around.middle = moved;
        for (size_t i = 0; shift != 0 && i < part->count; i++)
            points[i].x += shift;
        host_tick_at(index);
    }
}

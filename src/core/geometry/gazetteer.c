#include "core/geometry/gazetteer.h"

#include <string.h>

#include "core/geometry/grid.h"
#include "core/host/host.h"

/* The sine of the least angle at which one street counts as crossing another. */
#define LEAST_CROSSING 0.5

/* Works on the plane that is true at `point`, in metres from it. */
typedef struct
{
    Point point, scale;
    const char *name;
    double distance;
    Point nearest;   /* in the user's coordinates */
    Point direction; /* of the street there; of length 1 */
} NearestStreet;

void gazetteer_add(Gazetteer *gazetteer, const Shape *shape, const char *name)
{
    for (size_t i = 0; i < shape->part_count; i++)
    {
        const Part *part = &shape->parts[i];
        const Point *points = shape->points + part->first;
        size_t index = gazetteer->shape.part_count;

        host_copy(shape_add(&gazetteer->shape, part->kind, part->count), points,
                  part->count * sizeof(Point));
        GROW(gazetteer->features, gazetteer->capacity, index + 1);
        gazetteer->features[index] = (Feature){name, points_extent(points, part->count)};
        host_tick_at(i);
    }
}

Shape gazetteer_polygon(const Gazetteer *gazetteer, size_t shell)
{
    Shape polygon = gazetteer->shape;
    size_t end = shell + 1;

    while (end < polygon.part_count && polygon.parts[end].kind == PART_HOLE)
        end++;
    polygon.parts += shell;
    polygon.part_count = end - shell;
    return polygon;
}

static Point metres_from(const NearestStreet *search, Point point)
{
    return (Point){(point.x - search->point.x) * search->scale.x,
                   (point.y - search->point.y) * search->scale.y};
}

static bool may_be_nearer(const NearestStreet *search, Box box)
{
    Point gap = metres_from(search, (Point){clamped(search->point.x, box.left, box.right),
                                            clamped(search->point.y, box.bottom, box.top)});

    return gap.x * gap.x + gap.y * gap.y <= search->distance * search->distance * (1 + 1e-9);
}

static void try_segment(NearestStreet *search, const NearestStreet *crossed, const char *name,
                        Point from, Point to)
{
    Point start = metres_from(search, from);
    Point end = metres_from(search, to);
    double length = hypot(end.x - start.x, end.y - start.y);

    if (!(length > 0))
        return;

    Point along = {(end.x - start.x) / length, (end.y - start.y) / length};
    double share = clamped(-(start.x * along.x + start.y * along.y) / length, 0, 1);
    double distance =
        hypot(start.x + share * (end.x - start.x), start.y + share * (end.y - start.y));

    if (crossed &&
        fabs(along.x * crossed->direction.y - along.y * crossed->direction.x) < LEAST_CROSSING)
        return;
    /* Names settle a tie, so that the order of the streets does not. */
    if (distance < search->distance ||
        (distance == search->distance && search->name && strcmp(name, search->name) < 0))
        *search =
            (NearestStreet){search->point,
                            search->scale,
                            name,
                            distance,
                            {from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)},
                            along};
}

/* With `crossed`, only among the streets that cross it. */
static NearestStreet nearest_street(const Gazetteer *gazetteer, const Frame *frame, Point point,
                                    const NearestStreet *crossed)
{
    NearestStreet search = {
        .point = point, .scale = frame_scale_at(frame, point.y), .distance = INFINITY};

    for (size_t i = 0; i < gazetteer->shape.part_count; i++)
    {
        const Part *part = &gazetteer->shape.parts[i];
        const Feature *feature = &gazetteer->features[i];
        const Point *points = gazetteer->shape.points + part->first;

        host_tick_at(i);
        if (part->kind != PART_LINE || !feature->name || !may_be_nearer(&search, feature->extent) ||
            (crossed && strcmp(feature->name, crossed->name) == 0))
            continue;
        for (size_t end = 1; end < part->count; end++)
        {
            try_segment(&search, crossed, feature->name, points[end - 1], points[end]);
            host_tick_at(part->first + end);
        }
    }
    if (search.name)
        search.distance = frame_distance(frame, METRIC_EUCLIDEAN, point, search.nearest);
    return search;
}

static bool polygon_holds(const Shape *polygon, const Frame *frame, Point point, Box extent)
{
    double cell = 1e-6 * (extent.right - extent.left + extent.top - extent.bottom);
    Grid spot = {*frame, point.x - cell / 2, point.y + cell / 2, cell, cell, 1, 1};
    uint8_t *inside = grid_cover(&spot, polygon);
    bool holds = inside[0];

    host_free(inside);
    return holds;
}

static const char *district_at(const Gazetteer *gazetteer, const Frame *frame, Point point)
{
    const char *name = NULL;
    double least_area = INFINITY;

    for (size_t i = 0; i < gazetteer->shape.part_count; i++)
    {
        const Part *part = &gazetteer->shape.parts[i];
        Box box = gazetteer->features[i].extent;

        host_tick_at(i);
        if (part->kind != PART_SHELL || !gazetteer->features[i].name || point.x <= box.left ||
            point.x >= box.right || point.y <= box.bottom || point.y >= box.top)
            continue;

        Shape polygon = gazetteer_polygon(gazetteer, i);
        double area = fabs(ring_area(polygon.points + part->first, part->count));

        if (area < least_area && polygon_holds(&polygon, frame, point, box))
        {
            name = gazetteer->features[i].name;
            least_area = area;
        }
    }
    return name;
}

Whereabouts gazetteer_locate(const Gazetteer *gazetteer, const Frame *frame, Point point)
{
    NearestStreet street = nearest_street(gazetteer, frame, point, NULL);
    NearestStreet cross = street.name ? nearest_street(gazetteer, frame, point, &street) : street;

    return (Whereabouts){street.name, street.distance, cross.name, cross.distance,
                         district_at(gazetteer, frame, point)};
}

#include "core/pictures/basemap.h"

#include "core/host/sort.h"
#include "core/pictures/palette.h"

enum
{
    DENSE_BYTES = 60000
};

static bool is_boundary(const Part *part)
{
    return part->kind == PART_SHELL || part->kind == PART_HOLE;
}

/* Boundaries first, then lines, and of each the largest first. */
static Keyed *by_importance(const Gazetteer *gazetteer)
{
    const Shape *basemap = &gazetteer->shape;
    Keyed *order = NEW(Keyed, basemap->part_count);

    for (size_t i = 0; i < basemap->part_count; i++)
    {
        const Part *part = &basemap->parts[i];
        Box box = gazetteer->features[i].extent;
        double size = box.right - box.left + box.top - box.bottom;

        order[i] = (Keyed){is_boundary(part) ? -size - 1e-300 : 1 / (size + 1e-300), i};
        host_tick_at(i);
    }
    sort_keyed(order, basemap->part_count);
    return order;
}

static void add_part(Markup *svg, const View *view, const Shape *basemap, const Part *part,
                     size_t limit)
{
    const Point *points = basemap->points + part->first;

    if (part->kind != PART_POINT)
    {
        path_line(svg, view, points, part->count, limit);
        return;
    }

    Point pixel = view_point(view, *points);

    if (view_holds(view, pixel))
        markup_add(svg, "M%.0f %.0fm-6 0h12m-6-6v12", pixel.x * PATH_STEPS, pixel.y * PATH_STEPS);
}

/* Writes the parts from `*next` on, and with `boundaries` only those. Leaves the element open. */
static void add_parts(Markup *svg, const View *view, const Shape *basemap, const Keyed *order,
                      size_t *next, bool boundaries, size_t limit)
{
    markup_add(svg, "<path " PATH_TRANSFORM " fill='none' stroke='" COLOUR_STREET "' d='");
    for (; *next < basemap->part_count && svg->length < limit; ++*next)
    {
        const Part *part = &basemap->parts[order[*next].index];

        if (boundaries && !is_boundary(part))
            break;
        add_part(svg, view, basemap, part, limit);
        host_tick_at(*next);
    }
}

bool draw_basemap(Markup *svg, const View *view, const Gazetteer *gazetteer)
{
    const Shape *basemap = &gazetteer->shape;
    size_t start = svg->length;
    size_t limit = start + view->allowance / 3 * 2;
    size_t next = 0;

    if (basemap->part_count == 0)
        return false;

    Keyed *order = by_importance(gazetteer);

    /* Many lines are drawn finer, or they would grey out the colours. */
    add_parts(svg, view, basemap, order, &next, true, limit);
    markup_add(svg, "' class='boundaries' %s/>",
               svg->length - start > DENSE_BYTES / 4 ? "stroke-width='1.6'"
                                                     : "stroke-width='5' stroke-dasharray='24 12'");
    add_parts(svg, view, basemap, order, &next, false, limit);
    markup_add(svg, "' class='streets' stroke-opacity='.75' stroke-width='%g'/>",
               svg->length - start > DENSE_BYTES ? 1.6 : 3);
    host_free(order);
    return svg->length >= limit;
}

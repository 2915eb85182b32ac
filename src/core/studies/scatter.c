#include "core/studies/scatter.h"

#include "core/geometry/far_sites.h"
#include "core/host/host.h"

Scatter scatter_plan(const Events *events, const Shape *area)
{
    Scatter scatter = {.events = events};
    Box box = {0, events->usual_extent.bottom, 1, events->usual_extent.top};
    double height = box.top - box.bottom;
    double whole = frame_area(&events->frame, box);

    if (area)
        scatter.region = region_of(area, &events->frame);
    for (int belt = 1; belt <= SCATTER_BELTS; belt++)
    {
        double even = (double)belt / SCATTER_BELTS;

        box.top = box.bottom + height * even;
        scatter.below[belt] =
            whole > 0 && even < 1 ? frame_area(&events->frame, box) / whole : even;
    }
    return scatter;
}

/* The share of the box's height under which lies `share` of its ground. */
static double height_share(const Scatter *scatter, double share)
{
    const double *below = scatter->below;
    int belt = 0;

    for (int span = SCATTER_BELTS / 2; span > 0; span /= 2)
        belt += below[belt + span] < share ? span : 0;

    double ground = greater(below[belt + 1] - below[belt], 1e-300);

    return (belt + lesser((share - below[belt]) / ground, 1)) / SCATTER_BELTS;
}

static double share_of(double value, double low, double high)
{
    return high > low ? (value - low) / (high - low) : 0;
}

/*
 * Uniform points in an unknown rectangle, given their bounding box, are distributed exactly as any
 * uniform points stretched to that box. So the test is exact whatever the rectangle was.
 */
static void stretch(const Scatter *scatter, Event *items, int count, Box drawn)
{
    Box box = scatter->events->usual_extent;

    for (int i = 0; i < count; i++)
    {
        double across = share_of(items[i].at.x, drawn.left, drawn.right);
        double up = height_share(scatter, share_of(items[i].at.y, drawn.bottom, drawn.top));

        items[i].at = (Point){box.left + across * (box.right - box.left),
                              box.bottom + up * (box.top - box.bottom)};
        host_tick_at((size_t)i);
    }
}

static Point draw_place(const Scatter *scatter, Random *random)
{
    if (scatter->region.count > 0)
        return region_draw(&scatter->region, random);

    double x = random_uniform(random);

    return (Point){x, random_uniform(random)};
}

Events scatter_draw(const Scatter *scatter, Random *random)
{
    const Events *events = scatter->events;
    Event *items = NEW(Event, events->site_count);
    Box drawn = box_empty();

    for (int i = 0; i < events->site_count; i++)
    {
        items[i] = (Event){draw_place(scatter, random), events->sites[i].weight, i + 1, 0};
        drawn = site_is_usual(events, i) ? box_with(drawn, items[i].at) : drawn;
        host_tick_at((size_t)i);
    }
    if (scatter->region.count == 0)
        stretch(scatter, items, events->site_count, drawn);
    for (int i = 0; events->apart && i < events->site_count; i++)
        items[i].at = site_is_usual(events, i) ? items[i].at : events->sites[i].at;
    return events_in_frame(&events->frame, items, events->site_count);
}

void scatter_keep_apart(const Events *events, Events *scattered)
{
    for (int i = 0, j = 0; events->apart && i < events->site_count; i++)
    {
        Point at = events->sites[i].at;

        if (site_is_usual(events, i))
            continue;
        /* Both are sorted, and a site that is apart has not moved. */
        while (scattered->sites[j].at.x != at.x || scattered->sites[j].at.y != at.y)
            j++;
        set_site_apart(scattered, j, SITE_FAR);
    }
    events_settle_usual(scattered);
}

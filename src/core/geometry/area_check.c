#include "core/geometry/area_check.h"

#include "core/geometry/neighbours.h"
#include "core/geometry/region.h"
#include "core/host/host.h"

/* An offender may commute this far to a series, or as far as the series is wide. */
#define COMMUTE_METRES 20e3
#define UNKNOWN_UNIT_WIDTHS 20

#define DISTANCE_PRECISION 0.002

enum
{
    MOST_HALVINGS = 20
};

typedef struct
{
    const Frame *frame;
    NeighbourIndex *sites;
    double least;
} GapSearch;

/* No point of an edge is nearer to a site than its middle is, less half its length. */
static void search_edge(GapSearch *search, Point from, Point to, int halvings)
{
    Point middle = {(from.x + to.x) / 2, (from.y + to.y) / 2};
    double half = frame_distance(search->frame, METRIC_EUCLIDEAN, from, middle);
    Neighbour nearest = {0, INFINITY};

    neighbours_nearest(search->sites, middle, -1, 1, &nearest);
    search->least = lesser(search->least, nearest.distance);
    host_tick();
    if (halvings < MOST_HALVINGS &&
        nearest.distance - half < search->least * (1 - DISTANCE_PRECISION))
    {
        search_edge(search, from, middle, halvings + 1);
        search_edge(search, middle, to, halvings + 1);
    }
}

static double metres_to_edge(const Events *events, const Shape *area)
{
    GapSearch search = {&events->frame, neighbour_index_of_sites(events, METRIC_EUCLIDEAN),
                        INFINITY};

    for (size_t part = 0; part < area->part_count; part++)
    {
        const Point *ring = area->points + area->parts[part].first;

        for (size_t i = 1; i < area->parts[part].count; i++)
            search_edge(&search, ring[i - 1], ring[i], 0);
    }
    neighbour_index_free(search.sites);
    return search.least;
}

static double farthest_commute(const Events *events)
{
    Box box = events->usual_extent;
    double width = frame_distance(&events->frame, METRIC_EUCLIDEAN, (Point){box.left, box.bottom},
                                  (Point){box.right, box.top});

    if (events->frame.srid == 0 && width > 0)
        return clamped(COMMUTE_METRES, width, UNKNOWN_UNIT_WIDTHS * width);
    return greater(COMMUTE_METRES, width);
}

void require_area_near(const Events *events, const Shape *area, double reach)
{
    int first = 0;

    if (!area || count_sites_outside(events, area, &first) < events->site_count)
        return;

    double gap = metres_to_edge(events, area);

    if (gap > greater(farthest_commute(events), reach))
        host_fail(FAULT_ARGUMENT,
                  "Check that it is the right district, and that its x and y are not swapped. To "
                  "search so far off, give an area that also holds the events.",
                  "area is %s from the nearest event", length_name(&events->frame, gap).text);
    host_remark(REMARK_WARNING,
                "The best cells will probably lie along its edge. Check that it is the right area.",
                "area holds none of the events: the nearest is %s outside it",
                length_name(&events->frame, gap).text);
}

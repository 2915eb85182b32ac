#include "core/geometry/background.h"

#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/sort.h"

/* A site is at a place if it is this near, as when the two were written at different precisions. */
#define SAME_PLACE_METRES 1.0
#define SAME_PLACE_SPACINGS 0.02
#define MOST_SAME_PLACE_METRES 60.0

/* A few empty traps may well lie many times their own spread from the catches. */
#define FAR_SPREADS 1.5
#define FAR_SPREADS_OF_A_SMALL_SURVEY 20
#define FAR_METRES 10000.0

static bool is_at_place(const Events *events, const NeighbourIndex *index, Point at,
                        Neighbour *nearest)
{
    Neighbour found[2];
    int count = neighbours_nearest(index, at, -1, 2, found);
    double tolerance =
        count < 2 ? 0 : lesser(SAME_PLACE_SPACINGS * found[1].distance, MOST_SAME_PLACE_METRES);

    *nearest = found[0];
    return found[0].distance <= greater(tolerance, events->frame.srid ? SAME_PLACE_METRES : 0);
}

static double spread_of(const Events *events)
{
    double spread = 0;

    sites_median_center(&events->frame, events->sites, events->site_count, &spread);
    return spread;
}

/* `gap` is the median distance from a site to the nearest place. */
static void refuse_far_background(const Events *events, const Events *given, double gap)
{
    if (gap == 0)
        return;

    double spread = greater(spread_of(events), spread_of(given));
    double reach =
        spread > 0 ? lesser(FAR_SPREADS_OF_A_SMALL_SURVEY * spread, FAR_METRES) : FAR_METRES;

    if (gap > greater(reach, FAR_SPREADS * spread))
        host_fail(FAULT_DATA,
                  "The background is where the events could have been recorded. Check its region, "
                  "its SRID and the order of its axes.",
                  "background is far from the events: half of their sites are %.4g%s or more from "
                  "its nearest place",
                  events->frame.srid ? gap / 1000 : gap, events->frame.srid ? " km" : "");
}

Background background_pool(const Events *events, const Events *given)
{
    Background background = {NEW(Site, given->site_count + events->site_count), given->site_count,
                             NEW(int, events->site_count), 0};
    bool *taken = NEW_ZEROED(bool, given->site_count);
    double *gaps = NEW(double, events->site_count);

    for (int i = 0; i < given->site_count; i++)
    {
        background.places[i] = given->sites[i];
        background.places[i].at = frame_unwrap(&events->frame, given->sites[i].at);
        host_tick_at((size_t)i);
    }

    NeighbourIndex *index = neighbour_index(&events->frame, METRIC_EUCLIDEAN,
                                            &background.places->at, sizeof(Site), background.count);

    for (int i = 0; i < events->site_count; i++)
    {
        Neighbour nearest;

        if (is_at_place(events, index, events->sites[i].at, &nearest) && !taken[nearest.item])
        {
            taken[nearest.item] = true;
            background.place_of_site[i] = nearest.item;
        }
        else
        {
            background.place_of_site[i] = background.count;
            background.places[background.count++] = events->sites[i];
            background.joined++;
        }
        gaps[i] = nearest.distance;
        host_tick_at((size_t)i << 4);
    }
    refuse_far_background(events, given, select_median(gaps, (size_t)events->site_count));
    neighbour_index_free(index);
    host_free(gaps);
    host_free(taken);
    return background;
}

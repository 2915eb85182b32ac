#include "core/geometry/screening.h"

#include "core/geometry/far_sites.h"
#include "core/geometry/near_duplicates.h"
#include "core/geometry/strays.h"
#include "core/host/host.h"
#include "core/host/sort.h"

#define ORIGIN_METRES 1e3
#define ORIGIN_SPREADS 10
#define OPEN_SEA_METRES 200e3

/* The items under judgement. */
typedef struct
{
    const Crs *crs;
    const Event *items;
    size_t count;
    unsigned char *flaws;
} Screening;

static bool is_kept(const Screening *screening, size_t i)
{
    return screening->items[i].weight != 0 && screening->flaws[i] == FLAW_NONE;
}

/* Cuts the circle of longitudes at its widest gap, and keeps the median site where it was. */
static void unwrap_longitudes(Events *events, double turn)
{
    size_t count = (size_t)events->site_count;
    Keyed *order = NEW(Keyed, count);
    size_t first = 0;

    for (size_t i = 0; i < count; i++)
    {
        order[i] = (Keyed){remainder(events->sites[i].at.x, turn), i};
        host_tick_at(i);
    }
    sort_keyed(order, count);

    double widest = order[0].key + turn - order[count - 1].key;

    for (size_t i = 1; i < count; i++)
        if (order[i].key - order[i - 1].key > widest)
        {
            widest = order[i].key - order[i - 1].key;
            first = i;
        }

    Frame frame = events->frame;
    double kept_x = events->sites[order[(first + count / 2) % count].index].at.x;

    frame.middle.x = order[first].key + (turn - widest) / 2;
    frame.middle.x += turn * round((kept_x - frame.middle.x) / turn);
    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        events->items[i].at = frame_unwrap(&frame, events->items[i].at);
        host_tick_at(i);
    }
    host_free(order);
    host_free(events->sites);
    *events = events_in_frame(&frame, events->items, events->count);
}

/* The items with no flaw so far, in a frame that is only nominal. */
static Events gather(const Screening *screening)
{
    Event *copies = NEW(Event, screening->count);
    Frame frame = frame_nominal(screening->crs, (Point){0, 0});
    int count = 0;

    for (size_t i = 0; i < screening->count; i++)
    {
        if (is_kept(screening, i))
            copies[count++] = screening->items[i];
        host_tick_at(i);
    }

    Events events = events_in_frame(&frame, copies, count);

    if (frame.turn > 0 && events.extent.right - events.extent.left > frame.turn / 2)
        unwrap_longitudes(&events, frame.turn);
    return events;
}

/* A frame at the sites' median centre, which no few bad sites can move. */
static Frame robust_frame(const Crs *crs, const Events *events, double *spread)
{
    Point center = sites_median_center(&events->frame, events->sites, events->site_count, NULL);
    Frame frame = frame_over(crs, box_at(center));

    sites_median_center(&frame, events->sites, events->site_count, spread);
    return frame;
}

static bool sites_avoid_origin(const Events *events, const Frame *frame)
{
    for (int i = 0; i < events->site_count; i++)
    {
        if (frame_distance(frame, METRIC_EUCLIDEAN, events->sites[i].at, (Point){0, 0}) <=
            OPEN_SEA_METRES)
            return false;
        host_tick_at((size_t)i);
    }
    return true;
}

static bool origin_is_failed_geocode(const Crs *crs, const Events *others)
{
    Point origin = {0, 0};
    double spread = 0;

    if (others->count == 0)
        return true;

    Frame frame = robust_frame(crs, others, &spread);

    if (frame_distance(&frame, METRIC_EUCLIDEAN, frame.middle, origin) >
        greater(ORIGIN_METRES, ORIGIN_SPREADS * spread))
        return true;
    return crs->ground == GROUND_LONLAT && sites_avoid_origin(others, &frame);
}

static bool too_small_for_strays(const Crs *crs, Box extent)
{
    Frame frame = frame_nominal(crs, box_middle(extent));

    /* The margin is for projections that understate distances. */
    return frame_distance(&frame, METRIC_MANHATTAN, (Point){extent.left, extent.bottom},
                          (Point){extent.right, extent.top}) < STRAY_METRES / 2;
}

static void flag_strays(const Screening *screening, const Events *kept)
{
    const Event *event = kept->items;

    for (size_t i = 0; i < screening->count; i++)
    {
        host_tick_at(i);
        if (!is_kept(screening, i))
            continue;
        if (site_standing(kept, event->site) == SITE_STRAY)
            screening->flaws[i] = FLAW_STRAY;

        event++;
    }
}

/* Near-duplicates merge first, so that three copies of one mistake make no second focus. */
static void judge_sites(const Screening *screening, Events *kept)
{
    const Crs *crs = screening->crs;

    if (crs->srid == 0 || too_small_for_strays(crs, kept->extent))
    {
        kept->frame = frame_over(crs, kept->extent);
        merge_near_duplicates(kept);
    }
    else
    {
        double spread = 0;

        kept->frame = robust_frame(crs, kept, &spread);
        merge_near_duplicates(kept);
        if (kept->points)
            kept->frame = robust_frame(crs, kept, &spread);
        mark_strays(kept, spread);
        if (kept->stray)
            flag_strays(screening, kept);
        kept->frame = frame_over(crs, kept->usual_extent);
    }
    mark_far_sites(kept);
}

unsigned char *screen_events(const Crs *crs, const Event *items, int count, Events *kept)
{
    Screening screening = {crs, items, (size_t)count, NEW_ZEROED(unsigned char, count)};
    bool has_origin = false;

    for (size_t i = 0; i < screening.count; i++)
    {
        host_tick_at(i);
        if (items[i].weight == 0)
            continue;
        if (!crs_allows(crs, items[i].at))
            screening.flaws[i] = FLAW_BAD_COORDINATE;
        else if (crs->srid != 0 && items[i].at.x == 0 && items[i].at.y == 0)
        {
            screening.flaws[i] = FLAW_FAILED_GEOCODE;
            has_origin = true;
        }
    }
    *kept = gather(&screening);
    if (has_origin && !origin_is_failed_geocode(crs, kept))
    {
        for (size_t i = 0; i < screening.count; i++)
            if (screening.flaws[i] == FLAW_FAILED_GEOCODE)
                screening.flaws[i] = FLAW_NONE;
        host_free(kept->sites);
        host_free(kept->items);
        *kept = gather(&screening);
    }
    if (kept->count > 0)
        judge_sites(&screening, kept);
    return screening.flaws;
}

bool is_origin(const Frame *frame, Point point)
{
    return frame->srid != 0 && same_point(frame_wrap(frame, point), (Point){0, 0});
}

bool origin_is_far(const Events *events)
{
    return sites_avoid_origin(events, &events->frame);
}

/*
 * Distance alone finds the strays of a city, unless several of them lie together as a second focus.
 * It finds none in a range as wide as a continent. There a site is a stray if empty ground cuts it
 * off from the rest and a common slip explains it.
 */
#include "core/geometry/strays.h"

#include "core/geometry/far_sites.h"
#include "core/host/host.h"

#define STRAY_SPREADS 50
#define CUT_OFF_SPREADS 2

/* With its slip undone, a site this near the others' box belongs with them. */
#define NEAR_METRES 20e3

/* Farther off than this, a few sites together more likely share a mistake, such as their SRID. */
#define FOCUS_METRES 1000e3
#define LARGE_FOCUS_SHARE 0.25

/* Fewer sites show too little of their range for a slip to be judged. */
enum
{
    LEAST_RANGE_SITES = 5
};

/* How far outside `box`, in metres along the worse axis. */
static double metres_outside(const Frame *frame, Box box, Point at)
{
    at = frame_unwrap(frame, at);
    return greater(greater(box.left - at.x, at.x - box.right) * frame->x_metres,
                   greater(box.bottom - at.y, at.y - box.top) * frame->y_metres);
}

static Point as_written(const Frame *frame, Point at)
{
    return (Point){frame->ground == GROUND_LONLAT ? remainder(at.x, frame->turn) : at.x, at.y};
}

Slip find_slip(const Frame *frame, Box usual, double spread, Point at)
{
    Point written = as_written(frame, at);
    Point middle = box_middle(usual);
    double near = greater(NEAR_METRES, spread);
    const struct
    {
        Slip slip;
        bool possible;
        Point undone;
    } slips[] = {{SLIP_ZERO, written.x == 0, {middle.x, written.y}},
                 {SLIP_ZERO, written.y == 0, {written.x, middle.y}},
                 {SLIP_SWAPPED, true, {at.y, written.x}},
                 {SLIP_SIGN, true, {-written.x, written.y}},
                 {SLIP_SIGN, true, {written.x, -written.y}},
                 {SLIP_SIGN, true, {-written.x, -written.y}}};

    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++)
        if (slips[i].possible && metres_outside(frame, usual, slips[i].undone) <= near)
            return slips[i].slip;
    return SLIP_NONE;
}

bool place_has_slip(const Events *events, Point at)
{
    const Frame *frame = &events->frame;

    return frame->srid != 0 && metres_outside(frame, events->usual_extent, at) > STRAY_METRES &&
           find_slip(frame, events->usual_extent, STRAY_METRES / 2, at) != SLIP_NONE;
}

static bool same_box(Box a, Box b)
{
    return a.left == b.left && a.bottom == b.bottom && a.right == b.right && a.top == b.top;
}

static bool has_zero(const Frame *frame, Point at)
{
    return at.x == 0 || at.y == 0 || (frame->ground == GROUND_LONLAT && fabs(at.x) == frame->turn);
}

/* Where coordinates are rounded, a 0 is as likely as any other. */
static bool is_finely_written(Point at)
{
    return fabs(100 * at.x - rint(100 * at.x)) > 1e-4 && fabs(100 * at.y - rint(100 * at.y)) > 1e-4;
}

/* The sites that can be reached from the centre with no step over `gap`, but for those at a 0. */
typedef struct
{
    Box box;
    int count, finely_written;
} MainRange;

static MainRange main_range(const Events *events, double gap)
{
    const Frame *frame = &events->frame;
    MainRange range = {.box = box_at(frame->middle)};
    Box before = box_empty();

    for (int step = 0; step < STRAY_SPREADS / CUT_OFF_SPREADS && !same_box(range.box, before);
         step++)
    {
        before = range.box;
        range.count = range.finely_written = 0;
        for (int i = 0; i < events->site_count; i++)
        {
            Point at = frame_unwrap(frame, events->sites[i].at);

            host_tick_at((size_t)i);
            if (has_zero(frame, at) || metres_outside(frame, before, at) > gap)
                continue;
            range.box = box_with(range.box, at);
            range.count++;
            range.finely_written += is_finely_written(at);
        }
    }
    return range;
}

/* A focus may mirror the first by chance, as across Greenwich, so a slip only raises the bar. */
static bool is_focus(const Events *events, double distance, int company, Slip slip, double reach)
{
    bool large = company >= LARGE_FOCUS_SHARE * events->site_count;
    bool distant = distance > FOCUS_METRES;

    if (company < FOCUS_SITES || slip == SLIP_ZERO)
        return false;
    return slip == SLIP_NONE ? large || !distant : large && !(distant && distance > reach);
}

static double metres_out(const Events *events, int site)
{
    return frame_distance(&events->frame, METRIC_EUCLIDEAN, events->frame.middle,
                          events->sites[site].at);
}

void mark_strays(Events *events, double spread)
{
    const Frame *frame = &events->frame;
    double reach = greater(STRAY_METRES, STRAY_SPREADS * spread);
    double gap = greater(STRAY_METRES, CUT_OFF_SPREADS * spread);
    MainRange range = main_range(events, gap);
    double zero_gap = 2 * range.finely_written > range.count ? STRAY_METRES : gap;
    /* Distances over the earth are slow, and no site inside a small range can be remote. */
    bool small =
        2 * frame_distance(frame, METRIC_MANHATTAN, (Point){range.box.left, range.box.bottom},
                           (Point){range.box.right, range.box.top}) <
        reach;
    int *suspects = NEW(int, events->site_count);
    int count = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        Point at = events->sites[i].at;
        double outside = metres_outside(frame, range.box, at);
        bool slipped = outside > (has_zero(frame, at) ? zero_gap : gap) &&
                       range.count >= LEAST_RANGE_SITES &&
                       find_slip(frame, range.box, spread, at) != SLIP_NONE;

        if (slipped || ((outside > 0 || !small) && metres_out(events, i) > reach))
            suspects[count++] = i;
        host_tick_at((size_t)i);
    }

    int *company = count_company(events, suspects, count, frame->middle);

    for (int i = 0; i < count; i++)
    {
        Slip slip = find_slip(frame, range.box, spread, events->sites[suspects[i]].at);

        if (!is_focus(events, metres_out(events, suspects[i]), company[i], slip, reach))
            set_site_apart(events, suspects[i], SITE_STRAY);
        host_tick_at((size_t)i);
    }
    host_free(company);
    host_free(suspects);
    events_settle_usual(events);
}

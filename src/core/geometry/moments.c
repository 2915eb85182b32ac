#include "core/geometry/moments.h"

#include "core/host/host.h"

/* Over the earth, the step after one this short would be under a micrometre in a city. */
#define SETTLED_METRES 0.1

enum
{
    MAX_RECENTERINGS = 50
};

static double total_weight(const Events *events)
{
    double total = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        total += events->sites[i].weight;
        host_tick_at((size_t)i);
    }
    return total;
}

/* With no frame, the mean of the coordinates themselves. */
static Point mean_offset(const Events *events, Point origin, const Frame *frame)
{
    double total = total_weight(events);
    Point mean = {0, 0};

    for (int i = 0; i < events->site_count; i++)
    {
        const Site *site = &events->sites[i];
        Point offset = frame ? frame_flatten(frame, site->at)
                             : (Point){site->at.x - origin.x, site->at.y - origin.y};

        mean.x += site->weight / total * offset.x;
        mean.y += site->weight / total * offset.y;
        host_tick_at((size_t)i);
    }
    return mean;
}

/* Over the earth it is Karcher's (1977) mean: the centre moves until its offsets average 0. */
Point mean_center(const Events *events)
{
    Point origin = box_middle(events->extent);
    Point offset = mean_offset(events, origin, NULL);
    Point center = {origin.x + offset.x, origin.y + offset.y};

    if (events->frame.ground == GROUND_PLANE || events->site_count == 1)
        return center;
    for (int round = 0; round < MAX_RECENTERINGS; round++)
    {
        Frame frame = frame_recentered(&events->frame, center);

        offset = mean_offset(events, center, &frame);
        center = frame_unflatten(&frame, offset);
        if (hypot(offset.x, offset.y) < SETTLED_METRES)
            break;
    }
    return center;
}

/* The eigenvalues and the first eigenvector of the covariance matrix. */
Spread spread_around(const Events *events, Point center)
{
    Frame frame = frame_recentered(&events->frame, center);
    double total = total_weight(events);
    double xx = 0;
    double xy = 0;
    double yy = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        Point offset = frame_flatten(&frame, events->sites[i].at);
        double share = events->sites[i].weight / total;

        xx += share * offset.x * offset.x;
        xy += share * offset.x * offset.y;
        yy += share * offset.y * offset.y;
        host_tick_at((size_t)i);
    }

    double middle = (xx + yy) / 2;
    double half_gap = hypot((yy - xx) / 2, xy);

    return (Spread){sqrt(middle + half_gap), sqrt(greater(middle - half_gap, 0)),
                    fmod(atan2(2 * xy, yy - xx) / 2 + M_PI, M_PI)};
}

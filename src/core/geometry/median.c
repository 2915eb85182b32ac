#include "core/geometry/median.h"

#include "core/host/host.h"
#include "core/host/sort.h"

/* Sums of weights closer than this share are taken as tied. */
#define TIE 1e-12

enum
{
    MAX_STEPS = 200,
    MAX_RECENTERINGS = 30
};

/* The sites on a plane, with weights that add up to 1. */
typedef struct
{
    Point *at;
    double *weights;
    size_t count;
} MedianPoints;

/* The total distance at one place, and its derivatives. */
typedef struct
{
    Point at;
    double total;
    Point pull; /* minus the gradient, from the sites that are not at this place */
    double xx, xy, yy;
    double own_weight; /* of a site at this very place */
    size_t nearest;
} Reading;

/* The weighted median of x * along.x + y * along.y; the middle of a tied range. */
static double median_along(const MedianPoints *cloud, Point along)
{
    Keyed *order = NEW(Keyed, cloud->count);
    long double below = 0;
    size_t i = 0;

    for (i = 0; i < cloud->count; i++)
    {
        order[i] = (Keyed){cloud->at[i].x * along.x + cloud->at[i].y * along.y, i};
        host_tick_at(i);
    }
    sort_keyed(order, cloud->count);
    for (i = 0; i + 1 < cloud->count; i++)
    {
        below += cloud->weights[order[i].index];
        if (below >= 0.5 - TIE)
            break;
        host_tick_at(i);
    }

    bool tied = i + 1 < cloud->count && below <= 0.5 + TIE;
    double median = tied ? (order[i].key + order[i + 1].key) / 2 : order[i].key;

    host_free(order);
    return median;
}

static Reading read_at(const MedianPoints *cloud, Point at)
{
    Reading reading = {.at = at};
    double least = INFINITY;

    for (size_t i = 0; i < cloud->count; i++)
    {
        double dx = cloud->at[i].x - at.x;
        double dy = cloud->at[i].y - at.y;
        double distance = sqrt(dx * dx + dy * dy);

        host_tick_at(i);
        if (distance < least)
        {
            least = distance;
            reading.nearest = i;
        }
        if (distance == 0)
        {
            reading.own_weight += cloud->weights[i];
            continue;
        }

        double stiffness = cloud->weights[i] / distance;
        Point toward = {dx / distance, dy / distance};

        reading.total += cloud->weights[i] * distance;
        reading.pull.x += stiffness * dx;
        reading.pull.y += stiffness * dy;
        reading.xx += stiffness * toward.y * toward.y;
        reading.xy -= stiffness * toward.x * toward.y;
        reading.yy += stiffness * toward.x * toward.x;
    }
    return reading;
}

static Reading read_moved(const MedianPoints *cloud, const Reading *from, Point step, double share)
{
    return read_at(cloud, (Point){from->at.x + share * step.x, from->at.y + share * step.y});
}

/* Newton's step where it does better than Weiszfeld's, which always descends but can crawl. */
static Reading descend(const MedianPoints *cloud, const Reading *from)
{
    Point pull = from->pull;
    /* Vardi and Zhang (2000): a site under the iterate holds it back by its weight. */
    double free_share = 1 - from->own_weight / hypot(pull.x, pull.y);
    Reading best = read_moved(cloud, from, pull, free_share / (from->xx + from->yy));
    double determinant = from->xx * from->yy - from->xy * from->xy;
    Point newton = {(from->yy * pull.x - from->xy * pull.y) / determinant,
                    (from->xx * pull.y - from->xy * pull.x) / determinant};

    for (int halving = 0; halving < 30 && determinant > 0; halving += 3)
    {
        Reading tried = read_moved(cloud, from, newton, ldexp(free_share, -halving));

        if (tried.total <= best.total * (1 + 1e-15))
            return tried;
    }
    return best;
}

/* On a line the problem is one-dimensional, and may have a range of answers. */
static bool median_on_line(const MedianPoints *cloud, Point *median)
{
    Point start = cloud->at[0];
    Point along = {0, 0};
    double length = 0;

    for (size_t i = 1; i < cloud->count; i++)
    {
        Point offset = {cloud->at[i].x - start.x, cloud->at[i].y - start.y};
        double distance = sqrt(offset.x * offset.x + offset.y * offset.y);

        if (distance > length)
        {
            length = distance;
            along = (Point){offset.x / length, offset.y / length};
        }
        host_tick_at(i);
    }
    for (size_t i = 1; i < cloud->count; i++)
    {
        host_tick_at(i);
        if (fabs((cloud->at[i].x - start.x) * along.y - (cloud->at[i].y - start.y) * along.x) >
            1e-9 * length)
            return false;
    }

    double distance = median_along(cloud, along) - (start.x * along.x + start.y * along.y);

    *median = (Point){start.x + distance * along.x, start.y + distance * along.y};
    return true;
}

static Point geometric_median(const MedianPoints *cloud)
{
    Point median = {0, 0};

    if (median_on_line(cloud, &median))
        return median;

    Reading now = read_at(cloud, median);

    for (int step = 0; step < MAX_STEPS; step++)
    {
        /* Iterates only creep toward an answer that is a site, so try the nearest outright. */
        Reading site = read_at(cloud, cloud->at[now.nearest]);

        if (hypot(site.pull.x, site.pull.y) <= site.own_weight * (1 + TIE))
            return site.at;
        if (site.total < now.total)
            now = site;
        if (hypot(now.pull.x, now.pull.y) < 1e-14)
            break;

        Point before = now.at;

        now = descend(cloud, &now);
        if (hypot(now.at.x - before.x, now.at.y - before.y) <= 1e-12 * now.total)
            break;
    }
    return now.at;
}

/* Over the earth, flattening is true only from its own centre, so that moves to the answer. */
static Point euclidean_center(const Events *events, MedianPoints *cloud)
{
    Point center = sites_median_center(&events->frame, events->sites, events->site_count, NULL);

    for (int round = 0; round < MAX_RECENTERINGS; round++)
    {
        Frame frame = frame_recentered(&events->frame, center);

        for (size_t i = 0; i < cloud->count; i++)
        {
            cloud->at[i] = frame_flatten(&frame, events->sites[i].at);
            host_tick_at(i);
        }

        Point metres = geometric_median(cloud);
        Reading there = read_at(cloud, metres);
        Point nearest = cloud->at[there.nearest];
        bool on_site = hypot(nearest.x - metres.x, nearest.y - metres.y) <= 1e-12 * there.total;

        center = on_site ? events->sites[there.nearest].at : frame_unflatten(&frame, metres);
        if (frame.ground == GROUND_PLANE || hypot(metres.x, metres.y) < 1)
            break;
    }
    return center;
}

/* Chebyshev distance is Manhattan distance along the diagonals. */
static Point chebyshev_center(const Frame *frame, const MedianPoints *cloud)
{
    double rising = median_along(cloud, (Point){frame->x_metres, frame->y_metres});
    double falling = median_along(cloud, (Point){frame->x_metres, -frame->y_metres});

    return (Point){(rising + falling) / (2 * frame->x_metres),
                   (rising - falling) / (2 * frame->y_metres)};
}

Point center_of_minimum_distance(const Events *events, Metric metric)
{
    size_t count = (size_t)events->site_count;
    MedianPoints cloud = {NEW(Point, count), NEW(double, count), count};
    long double total = 0;
    Point center;

    for (size_t i = 0; i < count; i++)
    {
        total += events->sites[i].weight;
        host_tick_at(i);
    }
    for (size_t i = 0; i < count; i++)
    {
        cloud.at[i] = events->sites[i].at;
        cloud.weights[i] = events->sites[i].weight / (double)total;
        host_tick_at(i);
    }
    if (count == 1)
        center = cloud.at[0];
    else if (metric == METRIC_EUCLIDEAN)
        center = euclidean_center(events, &cloud);
    else if (metric == METRIC_CHEBYSHEV)
        center = chebyshev_center(&events->frame, &cloud);
    else
        center = (Point){median_along(&cloud, (Point){1, 0}), median_along(&cloud, (Point){0, 1})};
    host_free(cloud.weights);
    host_free(cloud.at);
    return center;
}

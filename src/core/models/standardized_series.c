#include "core/models/standardized_series.h"

#include "core/engine/point_sums.h"
#include "core/geometry/median.h"
#include "core/geometry/neighbours.h"
#include "core/host/host.h"
#include "core/host/limits.h"

/* In spreads. Three doors of one building should not make a spike of no width. */
#define LEAST_SPACING 1e-3

/* In spreads. It keeps every square finite, and no model tells farther places apart. */
#define FARTHEST_PLACE 1e30

/* In spreads: the width of the kernel that counts a site's neighbours. */
#define CROWDING_WIDTH 0.5

/*
 * A patch is this share of its distance from the middle across, or of half a spread if that is
 * more. Taking its sites together then takes about a thousandth off their variance.
 */
#define PATCH_SHARE 0.08

/* The usual spread moves a width by no more than e to this power, so that squares stay finite. */
#define MOST_LOG_PULL 30.0

enum
{
    MOST_LONE_SITES = 2000,
    PATCHES_A_ROW = 4096 /* more than a series can span */
};

/* Unlike a median it never collapses on a tight cluster; unlike a mean it resists one far site. */
static double spread_of(const Events *usual, const Frame *frame)
{
    double roots = 0;

    for (int i = 0; i < usual->site_count; i++)
    {
        roots += sqrt(frame_distance(frame, METRIC_EUCLIDEAN, frame->middle, usual->sites[i].at));
        host_tick_at((size_t)i);
    }
    return (roots / usual->site_count) * (roots / usual->site_count);
}

Point standardized_place(const StandardizedSeries *series, Point point)
{
    Point metres = frame_flatten(&series->frame, point);

    return (Point){clamped(metres.x / series->spread, -FARTHEST_PLACE, FARTHEST_PLACE),
                   clamped(metres.y / series->spread, -FARTHEST_PLACE, FARTHEST_PLACE)};
}

static void place_sites(const Events *events, StandardizedSeries *series)
{
    size_t count = (size_t)series->count;
    size_t k = count > 2 ? 2 : 1;
    double *nearest = nearest_distances(events, METRIC_EUCLIDEAN, (int)k);
    double total = 0;

    for (size_t i = 0; i < count; i++)
        total += events->sites[i].weight;
    for (size_t i = 0; i < count; i++)
    {
        double spacing = (nearest[i * k] + nearest[i * k + k - 1]) / 2 / series->spread;

        series->sites[i] =
            (StandardSite){.at = standardized_place(series, events->sites[i].at),
                           .log_share = log(greater(events->sites[i].weight / total, 1e-100)),
                           .log_spacing = log(lesser(LEAST_SPACING + spacing, FARTHEST_PLACE)),
                           .log_age = NAN,
                           .usual = site_is_usual(events, (int)i)};
        series->weighted |= events->sites[i].weight != events->sites[0].weight;
        host_tick_at(i);
    }
    host_free(nearest);
}

static double patch_line(double coordinate)
{
    return round(asinh(2 * coordinate) / PATCH_SHARE);
}

static void gather_patches(StandardizedSeries *series)
{
    size_t count = (size_t)series->count;
    Keyed *order = NEW(Keyed, count);

    for (size_t i = 0; i < count; i++)
    {
        Point at = series->sites[i].at;

        order[i] =
            (Keyed){count > MOST_LONE_SITES ? patch_line(at.y) * PATCHES_A_ROW + patch_line(at.x)
                                            : (double)i,
                    i};
        host_tick_at(i);
    }
    if (count > MOST_LONE_SITES)
        sort_keyed(order, count);
    series->patch_count = 0;
    for (size_t i = 0; i < count; i++)
    {
        StandardSite *site = &series->sites[order[i].index];
        double share = exp(site->log_share);

        if (i == 0 || order[i].key != order[i - 1].key)
            series->patches[series->patch_count++] = (FieldSource){site->at, 0};
        site->patch = series->patch_count - 1;

        FieldSource *patch = &series->patches[site->patch];

        patch->weight += share;
        patch->at.x += share / patch->weight * (site->at.x - patch->at.x);
        patch->at.y += share / patch->weight * (site->at.y - patch->at.y);
        host_tick_at(i);
    }
    host_free(order);
}

/* Unlike a spacing it has a ceiling, so two sites that nearly coincide are nothing special. */
static void measure_crowding(StandardizedSeries *series)
{
    int count = series->patch_count;
    FieldSource *counted = NEW(FieldSource, count);
    double *crowdings = NEW(double, count);

    for (int i = 0; i < count; i++)
        counted[i] = (FieldSource){series->patches[i].at, 0};
    for (int i = 0; i < series->count; i++)
    {
        counted[series->sites[i].patch].weight++;
        host_tick_at((size_t)i);
    }
    for (int first = 0; first < count; first += BLOCK_PLACES)
    {
        PlaceBlock block;

        for (block.count = 0; block.count < BLOCK_PLACES && first + block.count < count;
             block.count++)
        {
            block.x[block.count] = counted[first + block.count].at.x;
            block.y[block.count] = counted[first + block.count].at.y;
        }
        student_sums(counted, count, CROWDING_WIDTH, &block, crowdings + first);
        host_tick();
    }
    for (int i = 0; i < series->count; i++)
    {
        series->sites[i].log_crowding = log(crowdings[series->sites[i].patch]);
        host_tick_at((size_t)i);
    }
    host_free(crowdings);
    host_free(counted);
}

double event_moment(const Events *events, const Event *event)
{
    TimeWindow window = event_window(events, event);

    return (window.start + window_close(window)) / 2;
}

double *site_times(const Events *events, bool last)
{
    double *times = NEW(double, events->site_count);

    for (int i = 0; i < events->site_count; i++)
        times[i] = NAN;
    for (int i = 0; events->particulars && i < events->count; i++)
    {
        double *time = &times[events->items[i].site];

        *time = (last ? fmax : fmin)(*time, event_moment(events, &events->items[i]));
        host_tick_at((size_t)i);
    }
    return times;
}

Keyed *sites_by_time(const double *times, int count, size_t *dated)
{
    Keyed *order = NEW(Keyed, count);

    *dated = 0;
    for (size_t i = 0; i < (size_t)count; i++)
        if (!isnan(times[i]))
            order[(*dated)++] = (Keyed){times[i], i};
    sort_keyed(order, *dated);
    return order;
}

/* Ages count sites, not days, so one model suits a week of burglaries and a decade of murders. */
static void measure_ages(const Events *events, StandardizedSeries *series)
{
    double *times = site_times(events, true);
    size_t dated = 0;
    Keyed *order = sites_by_time(times, series->count, &dated);
    size_t later = 0;

    for (size_t i = dated; i-- > 0;)
    {
        if (i + 1 < dated && order[i].key < order[i + 1].key)
            later = dated - 1 - i;
        series->sites[order[i].index].log_age = log(1 + (double)later);
        host_tick_at(i);
    }
    series->dated = later > 0;
    host_free(order);
    host_free(times);
}

bool standardize_series(const Events *events, StandardizedSeries *series)
{
    Events usual = events_usual(events);

    if (usual.site_count < 2)
        return false;
    series->frame =
        frame_recentered(&events->frame, center_of_minimum_distance(&usual, METRIC_EUCLIDEAN));
    series->spread = spread_of(&usual, &series->frame);
    if (!(series->spread >= MIN_DISTANCE))
        return false;
    series->count = events->site_count;
    series->weighted = series->dated = false;
    series->sites = NEW(StandardSite, series->count);
    series->patches = NEW(FieldSource, series->count);
    place_sites(events, series);
    gather_patches(series);
    measure_crowding(series);
    if (events->particulars)
        measure_ages(events, series);
    return true;
}

StandardizedSeries standardize_one_site(const Frame *frame, double spread)
{
    StandardizedSeries series = {.frame = *frame,
                                 .spread = spread,
                                 .count = 1,
                                 .sites = NEW(StandardSite, 1),
                                 .patches = NEW(FieldSource, 1),
                                 .patch_count = 1};

    series.sites[0] = (StandardSite){.usual = true};
    series.patches[0] = (FieldSource){.weight = 1};
    return series;
}

void standardized_free(StandardizedSeries *series)
{
    host_free(series->sites);
    host_free(series->patches);
}

double log_length_unit(const StandardizedSeries *series, double pull, double usual_spread)
{
    return clamped(pull * log(usual_spread / series->spread), -MOST_LOG_PULL, MOST_LOG_PULL);
}

double *emphasized_shares(const StandardizedSeries *series, const Emphasis *emphasis)
{
    double *shares = NEW(double, series->count);
    double recencies = 0;
    double total = 0;
    int dated = 0;

    for (int i = 0; i < series->count; i++)
    {
        if (!isnan(series->sites[i].log_age))
        {
            recencies += shares[i] = exp(-emphasis->recency * series->sites[i].log_age);
            dated++;
        }
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < series->count; i++)
    {
        const StandardSite *site = &series->sites[i];

        shares[i] =
            (isnan(site->log_age) ? 1 : shares[i] * dated / recencies) *
            exp(emphasis->repeats * site->log_share + emphasis->crowding * site->log_crowding);
        total += shares[i];
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < series->count; i++)
        shares[i] /= total;
    return shares;
}

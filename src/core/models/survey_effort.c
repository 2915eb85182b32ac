#include "core/models/survey_effort.h"

#include "core/engine/vector.h"
#include "core/host/host.h"
#include "core/host/sort.h"

/* In units. No source or scatter reaches farther, and a bin's key then fits a double. */
#define HORIZON 32.0
#define FINEST_BIN 0x1p-20

/* In sigmas. The kernel is under 2e-8 from there on. */
#define KERNEL_REACH 6

enum
{
    EXACT_PLACES = 512,
    MAX_LEVELS = 28,
    STRIP_ROWS = 4, /* bins are sorted by strips of this many rows, then from left to right */
    WIDTH = 8       /* of the partial sums, which keeps their order the same on every processor */
};

typedef struct
{
    double side; /* of a bin; 0 if these are the places themselves, unsorted */
    int count;
    const double *keys;
    double *x, *y, *variance, *effort; /* each with WIDTH to spare */
} EffortLevel;

struct SurveyEffort
{
    int count;
    EffortLevel levels[MAX_LEVELS];
};

static double line_of(double coordinate, double side)
{
    return floor((clamped(coordinate, -HORIZON, HORIZON) + HORIZON) / side);
}

static double key_of(double strip, double column, double row_in_strip)
{
    return (strip * 0x1p27 + column) * STRIP_ROWS + row_in_strip;
}

/* Merges the bins that share a square of this side, in place. Returns their keys. */
static double *gather_bins(Component *bins, int *count, double side)
{
    double *keys = NEW(double, *count);
    Keyed *order = NEW(Keyed, *count);
    Component *given = NEW(Component, *count);
    int kept = 0;

    for (int i = 0; i < *count; i++)
    {
        double row = line_of(bins[i].mean.y, side);
        double strip = floor(row / STRIP_ROWS);

        order[i] = (Keyed){key_of(strip, line_of(bins[i].mean.x, side), row - strip * STRIP_ROWS),
                           (size_t)i};
        given[i] = bins[i];
        host_tick_at((size_t)i);
    }
    sort_keyed(order, (size_t)*count);
    for (int i = 0; i < *count; i++)
    {
        bool joins = kept > 0 && keys[kept - 1] == order[i].key;

        kept += !joins;
        keys[kept - 1] = order[i].key;
        bins[kept - 1] = joins ? components_merged(bins[kept - 1], given[order[i].index])
                               : given[order[i].index];
        host_tick_at((size_t)i);
    }
    host_free(given);
    host_free(order);
    *count = kept;
    return keys;
}

static EffortLevel level_of(const Component *bins, int count, double side, const double *keys)
{
    size_t length = (size_t)count + WIDTH;
    double *columns = NEW_ZEROED(double, 4 * length);
    EffortLevel level = {
        side, count, keys, columns, columns + length, columns + 2 * length, columns + 3 * length};

    for (int i = 0; i < count; i++)
    {
        level.x[i] = bins[i].mean.x;
        level.y[i] = bins[i].mean.y;
        level.variance[i] = bins[i].variance;
        level.effort[i] = bins[i].share;
        host_tick_at((size_t)i);
    }
    return level;
}

SurveyEffort *survey_effort(const Component *places, int count, double least_sigma,
                            double most_sigma)
{
    SurveyEffort *effort = NEW_ZEROED(SurveyEffort, 1);
    Component *bins = NEW(Component, count);
    int near = 0;

    for (int i = 0; i < count; i++)
    {
        if (greater(fabs(places[i].mean.x), fabs(places[i].mean.y)) < HORIZON)
            bins[near++] = places[i];
        host_tick_at((size_t)i);
    }
    if (near <= EXACT_PLACES)
        effort->levels[effort->count++] = level_of(bins, near, 0, NULL);
    else
        for (double side = greater(least_sigma / 2, FINEST_BIN);
             effort->count == 0 || (side <= most_sigma / 2 && effort->count < MAX_LEVELS);)
        {
            double *keys = gather_bins(bins, &near, side);

            effort->levels[effort->count++] = level_of(bins, near, side, keys);
            side *= 2;
        }
    host_free(bins);
    return effort;
}

static const EffortLevel *level_for(const SurveyEffort *effort, double sigma)
{
    int level = 0;

    while (level + 1 < effort->count && effort->levels[level + 1].side <= sigma / 2)
        level++;
    return &effort->levels[level];
}

/* The first bin from `first` on whose key is at least this. */
static int first_bin_from(const EffortLevel *level, int first, double key)
{
    for (int count = level->count - first; count > 0;)
    {
        int half = count / 2;
        bool beyond = level->keys[first + half] < key;

        first += beyond ? count - half : 0;
        count = half;
    }
    return first;
}

KERNEL void add_bins_kernel(const EffortLevel *level, int first, int end, Point source,
                            double variance, double *restrict sums)
{
    for (; first < end; first += WIDTH)
    {
        const double *x = level->x + first;
        const double *y = level->y + first;
        const double *spread = level->variance + first;
        const double *effort = level->effort + first;

#pragma GCC unroll 1
        for (int i = 0; i < WIDTH; i++)
        {
            double precision = 1 / (variance + spread[i]);
            double gap = squared_gap((Point){x[i], y[i]}, source);
            double seen = effort[i] * precision * vector_exp(-0.5 * precision * gap);

            sums[i] += first + i < end ? seen : 0;
        }
    }
}

VECTOR_FUNCTION(add_bins, add_bins_kernel,
                (const EffortLevel *level, int first, int end, Point source, double variance,
                 double *sums),
                (level, first, end, source, variance, sums))

double effort_near(const SurveyEffort *effort, Point source, double sigma)
{
    const EffortLevel *level = level_for(effort, sigma);
    double sums[WIDTH] = {0};
    double total = 0;

    if (level->side == 0)
        add_bins(level, 0, level->count, source, sigma * sigma, sums);
    else
    {
        double reach = KERNEL_REACH * sigma;
        double left = line_of(source.x - reach, level->side);
        double right = line_of(source.x + reach, level->side);
        int top = (int)line_of(source.y + reach, level->side) / STRIP_ROWS;
        int end = 0;

        for (int strip = (int)line_of(source.y - reach, level->side) / STRIP_ROWS; strip <= top;
             strip++)
        {
            int first = first_bin_from(level, end, key_of(strip, left, 0));

            end = first_bin_from(level, first, key_of(strip, right + 1, 0));
            add_bins(level, first, end, source, sigma * sigma, sums);
        }
    }
    for (int i = 0; i < WIDTH; i++)
        total += sums[i];
    return total * sigma * sigma;
}

Component *effort_bins(const SurveyEffort *effort, double sigma, int *count)
{
    const EffortLevel *level = level_for(effort, sigma);
    Component *bins = NEW(Component, level->count);

    for (int i = 0; i < level->count; i++)
    {
        bins[i] = (Component){{level->x[i], level->y[i]}, level->variance[i], level->effort[i]};
        host_tick_at((size_t)i);
    }
    *count = level->count;
    return bins;
}

/*
 * Finds where zones end. One pass puts the cells' weights in a histogram of scores; only the cells
 * of the bucket in which a level falls are then sorted.
 */
#include <float.h>

#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"
#include "core/readers/zones.h"

enum
{
    BUCKET_BITS = 11,
    BUCKETS = 1 << BUCKET_BITS,
    /* The buckets span at most 2^5 halvings of the best score; all below share the last. */
    MOST_SPAN_BITS = 52 + 5
};

/* Scores and square metres round, and a level that is met exactly must not take one cell more for
 * it. */
#define ROUNDING_SLACK 1e-12

typedef struct
{
    const Surface *surface;
    CellWeights weights;
    double factor; /* of the scores in a cell's amount; 0 if cells count by area alone */
    uint64_t top;
    int shift;
    double amounts[BUCKETS + 1]; /* best first; the extra one takes the cells with no data */
    double total;
} Histogram;

static void add_row(Histogram *histogram, int row, uint32_t *buckets)
{
    const Surface *surface = histogram->surface;
    Stretch stretch = run_stretch(surface, (Run){row, 0, surface->grid.columns});
    double weight = row_weight(&histogram->weights, row);
    double factor = histogram->factor;

    scan_buckets(stretch, histogram->top, histogram->shift, BUCKETS - 1, buckets);
    if (factor == 0)
        for (size_t i = 0; i < stretch.count; i++)
            histogram->amounts[buckets[i]] += weight;
    else
        for (size_t i = 0; i < stretch.count; i++)
            histogram->amounts[buckets[i]] +=
                surface_at(surface, stretch.first + i) * factor * weight;
}

static void fill_histogram(Histogram *histogram, Range range)
{
    const Grid *grid = &histogram->surface->grid;
    uint32_t *buckets = NEW(uint32_t, grid->columns);
    int span_bits = 64 - __builtin_clzll(ordered_bits(range.high) - ordered_bits(range.low));

    span_bits = span_bits < MOST_SPAN_BITS ? span_bits : MOST_SPAN_BITS;
    histogram->top = ordered_bits(range.high);
    histogram->shift = span_bits > BUCKET_BITS ? span_bits - BUCKET_BITS : 0;
    for (int row = 0; row < grid->rows; row++)
    {
        add_row(histogram, row, buckets);
        if (row % 16 == 0)
            host_tick();
    }
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        histogram->total += histogram->amounts[bucket];
    host_free(buckets);
}

/* The least score that is in this bucket or a better one. */
static double bucket_threshold(const Histogram *histogram, int bucket)
{
    uint64_t depth = ((uint64_t)(bucket + 1) << histogram->shift) - 1;

    if (bucket < 0)
        return INFINITY;
    if (bucket == BUCKETS - 1 || depth >= histogram->top - ordered_bits(-DBL_MAX))
        return -(double)INFINITY;

    double threshold = from_ordered_bits(histogram->top - depth);

    /* No score has the bits of -0, so the least one at or above them is 0. */
    return threshold + 0.0;
}

/* The share of the histogram's total that a level asks for. */
static double wanted_share(const Histogram *histogram, const Levels *levels, int index)
{
    double level = levels->values[index];

    if (levels->rule == RULE_SIZE)
        level /= histogram->total * histogram->weights.unit_area;
    return levels->rule == RULE_AREA ? level : level * (1 - ROUNDING_SLACK);
}

/*
 * Settles the levels from `next` on that fall in one bucket, and returns the first that does not.
 * `amount` is that of all better buckets.
 */
static int settle_bucket(const Histogram *histogram, int bucket, double amount,
                         const Levels *levels, int next, double *thresholds)
{
    Band band = {bucket_threshold(histogram, bucket), bucket_threshold(histogram, bucket - 1)};
    Runs runs = band_runs(histogram->surface, band);
    Keyed *cells = runs_sorted(histogram->surface, &runs);
    size_t count = runs_cells(&runs);
    double share = (amount + histogram->amounts[bucket]) / histogram->total;

    for (size_t taken = 0; next < levels->count && wanted_share(histogram, levels, next) <= share;
         next++)
    {
        for (; taken == 0 ||
               (taken < count && amount / histogram->total < wanted_share(histogram, levels, next));
             taken++)
        {
            double weight = row_weight(&histogram->weights, sorted_row(cells[taken]));

            amount +=
                histogram->factor == 0 ? weight : -cells[taken].key * histogram->factor * weight;
            host_tick_at(taken);
        }
        thresholds[next] = -cells[taken - 1].key;
    }
    host_free(cells);
    host_free(runs.items);
    return next;
}

static void share_thresholds(const Surface *surface, Range range, const Levels *levels,
                             double *thresholds)
{
    Histogram histogram = {.surface = surface,
                           .weights = cell_weights(&surface->grid),
                           .factor = levels->rule == RULE_MASS ? mass_factor(range.high) : 0};
    double amount = 0;
    int next = 0;

    fill_histogram(&histogram, range);
    for (int bucket = 0; bucket < BUCKETS && next < levels->count; bucket++)
    {
        double with_bucket = amount + histogram.amounts[bucket];

        if (histogram.amounts[bucket] > 0 && with_bucket >= wanted_share(&histogram, levels, next) *
                                                                histogram.total *
                                                                (1 - ROUNDING_SLACK))
            next = settle_bucket(&histogram, bucket, amount, levels, next, thresholds);
        amount = with_bucket;
    }
    host_free(histogram.weights.rows);
}

/* The least score for which the rule's own formula, rounding included, is above the level. */
static double minmax_threshold(Range range, double level)
{
    double scale = isfinite(range.high - range.low) ? 1 : 0.5;
    uint64_t below = ordered_bits(range.low);
    uint64_t above = ordered_bits(range.high);

    if (level >= 1)
        return INFINITY;
    while (above - below > 1)
    {
        uint64_t middle = below + (above - below) / 2;
        double rise = from_ordered_bits(middle) * scale - range.low * scale;

        if (rise / (range.high * scale - range.low * scale) > level)
            above = middle;
        else
            below = middle;
    }
    return from_ordered_bits(above);
}

bool zone_thresholds(const Surface *surface, const Levels *levels, double *thresholds)
{
    Range range = surface_range(surface);
    bool flat = range.low == range.high;

    if (range.low > range.high)
        return false;
    if (levels->rule == RULE_MASS && range.low < 0)
        host_fail(FAULT_DATA, "Use the area rule, or geoprof_rescale(surface, 'minmax') first.",
                  "the mass rule needs scores that are not negative, but surface has %g",
                  range.low);
    for (int i = 0; i < levels->count; i++)
        thresholds[i] = levels->rule == RULE_MINMAX && !flat
                            ? minmax_threshold(range, levels->values[i])
                            : range.low;
    if (levels->rule == RULE_MINMAX)
        return true;
    if (!flat)
        share_thresholds(surface, range, levels, thresholds);
    for (int i = 0; i < levels->count; i++)
    {
        if (levels->values[i] == 0)
            thresholds[i] = INFINITY;
        /* However little they add, the whole score takes every cell that has some. */
        if (levels->values[i] == 1 && levels->rule == RULE_MASS && !flat)
            thresholds[i] = DBL_TRUE_MIN;
    }
    return true;
}

double zone_threshold(const Surface *surface, Rule rule, double level)
{
    double threshold = INFINITY;

    zone_thresholds(surface, &(Levels){rule, 1, &level}, &threshold);
    return threshold;
}

#include "core/engine/cell_scans.h"

#include <float.h>

#include "core/engine/vector.h"
#include "core/host/sort.h"

enum
{
    SUM_LANES = 16
};

/* Runs `body` with `scores` pointing at the stretch, and `Score` naming its type. */
#define FOR_PIXEL_TYPE(stretch, body)                                                              \
    do                                                                                             \
    {                                                                                              \
        if ((stretch).surface->narrow)                                                             \
        {                                                                                          \
            typedef float Score;                                                                   \
            Score *restrict scores = (stretch).surface->narrow + (stretch).first;                  \
            body                                                                                   \
        }                                                                                          \
        else                                                                                       \
        {                                                                                          \
            typedef double Score;                                                                  \
            Score *restrict scores = (stretch).surface->wide + (stretch).first;                    \
            body                                                                                   \
        }                                                                                          \
    } while (0)

/* The least float that is not below `bound`: floats compare with it as they do with `bound`. */
static double float_bound(double bound)
{
    if (fabs(bound) > (double)FLT_MAX)
        return copysign(INFINITY, bound);

    float nearest = (float)bound;

    return (double)((double)nearest < bound ? nextafterf(nearest, INFINITY) : nearest);
}

static Range in_pixel_type(Stretch stretch, Range range)
{
    return stretch.surface->wide ? range : (Range){float_bound(range.low), float_bound(range.high)};
}

KERNEL void mark_kernel(Stretch stretch, Range range, uint8_t *restrict marks)
{
    FOR_PIXEL_TYPE(stretch, {
        for (size_t i = 0; i < stretch.count; i++)
            marks[i] = (scores[i] >= (Score)range.low) & (scores[i] < (Score)range.high);
    });
}

VECTOR_FUNCTION(mark, mark_kernel, (Stretch stretch, Range range, uint8_t *marks),
                (stretch, range, marks))

void scan_mark(Stretch stretch, Range range, uint8_t *marks)
{
    mark(stretch, in_pixel_type(stretch, range), marks);
}

KERNEL void count_kernel(Stretch stretch, Range range, size_t *total)
{
    uint32_t count = 0;

    FOR_PIXEL_TYPE(stretch, {
        for (size_t i = 0; i < stretch.count; i++)
            count += (uint32_t)((scores[i] >= (Score)range.low) & (scores[i] < (Score)range.high));
    });
    *total = count;
}

VECTOR_FUNCTION(count_marks, count_kernel, (Stretch stretch, Range range, size_t *total),
                (stretch, range, total))

size_t scan_count(Stretch stretch, Range range)
{
    size_t total = 0;

    count_marks(stretch, in_pixel_type(stretch, range), &total);
    return total;
}

KERNEL double or_zero(double score)
{
    return isnan(score) ? 0 : score;
}

KERNEL void sum_kernel(Stretch stretch, double factor, double *total)
{
    double lanes[SUM_LANES] = {0};
    double sum = 0;
    size_t done = 0;

    FOR_PIXEL_TYPE(stretch, {
        for (; done + SUM_LANES <= stretch.count; done += SUM_LANES)
            for (size_t lane = 0; lane < SUM_LANES; lane++)
                lanes[lane] += or_zero((double)scores[done + lane] * factor);
        for (; done < stretch.count; done++)
            sum += or_zero((double)scores[done] * factor);
    });
    for (int lane = 0; lane < SUM_LANES; lane++)
        sum += lanes[lane];
    *total = sum;
}

VECTOR_FUNCTION(add_up, sum_kernel, (Stretch stretch, double factor, double *total),
                (stretch, factor, total))

double scan_sum(Stretch stretch, double factor)
{
    double total = 0;

    add_up(stretch, factor, &total);
    return total;
}

KERNEL void bucket_kernel(Stretch stretch, uint64_t top, int shift, uint64_t last,
                          uint32_t *restrict buckets)
{
    FOR_PIXEL_TYPE(stretch, {
        for (size_t i = 0; i < stretch.count; i++)
        {
            double score = (double)scores[i];
            uint64_t bucket = (top - ordered_bits(score)) >> shift;

            bucket = bucket < last ? bucket : last;
            buckets[i] = (uint32_t)(isnan(score) ? last + 1 : bucket);
        }
    });
}

VECTOR_FUNCTION(find_buckets, bucket_kernel,
                (Stretch stretch, uint64_t top, int shift, uint64_t last, uint32_t *buckets),
                (stretch, top, shift, last, buckets))

void scan_buckets(Stretch stretch, uint64_t top, int shift, uint32_t last, uint32_t *buckets)
{
    find_buckets(stretch, top, shift, last, buckets);
}

KERNEL void load_kernel(Stretch stretch, const uint8_t *restrict pixels, double nodata,
                        bool *finite)
{
    uint32_t infinite = 0;

    FOR_PIXEL_TYPE(stretch, {
        for (size_t i = 0; i < stretch.count; i++)
        {
            Score score = 0;

            memcpy(&score, pixels + i * sizeof score, sizeof score);
            score = score == (Score)nodata ? (Score)NAN : score;
            infinite |= (uint32_t)((score == (Score)INFINITY) | (score == -(Score)INFINITY));
            scores[i] = score;
        }
    });
    *finite = !infinite;
}

VECTOR_FUNCTION(load, load_kernel,
                (Stretch stretch, const uint8_t *pixels, double nodata, bool *finite),
                (stretch, pixels, nodata, finite))

bool scan_load(Stretch stretch, const uint8_t *pixels, double nodata)
{
    bool finite = false;

    load(stretch, pixels, nodata, &finite);
    return finite;
}

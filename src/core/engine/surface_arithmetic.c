#include "core/engine/surface_arithmetic.h"

#include "core/engine/point_sums.h"
#include "core/engine/vector.h"
#include "core/host/host.h"

enum
{
    LANES = 64,
    PIECE = 1 << 16 /* cells between ticks */
};

typedef enum
{
    PASS_DIVIDE,
    PASS_EXPONENTIATE,
    PASS_MARK_GAPS
} Pass;

/* Each lane keeps its own extremes, which vectorises where one running extreme with NaNs cannot. */
#define WIDEN_RANGE(type, scores, count, range)                                                    \
    do                                                                                             \
    {                                                                                              \
        type low[LANES];                                                                           \
        type high[LANES];                                                                          \
        size_t done = 0;                                                                           \
                                                                                                   \
        for (int lane = 0; lane < LANES; lane++)                                                   \
        {                                                                                          \
            low[lane] = INFINITY;                                                                  \
            high[lane] = -INFINITY;                                                                \
        }                                                                                          \
        for (; done + LANES <= (count); done += LANES)                                             \
            for (size_t lane = 0; lane < LANES; lane++)                                            \
            {                                                                                      \
                type score = (scores)[done + lane];                                                \
                                                                                                   \
                low[lane] = score < low[lane] ? score : low[lane];                                 \
                high[lane] = score > high[lane] ? score : high[lane];                              \
            }                                                                                      \
        for (int lane = 0; lane < LANES; lane++)                                                   \
            *(range) = (Range){lesser((double)low[lane], (range)->low),                            \
                               greater((double)high[lane], (range)->high)};                        \
        for (; done < (count); done++)                                                             \
            *(range) = (Range){lesser((double)(scores)[done], (range)->low),                       \
                               greater((double)(scores)[done], (range)->high)};                    \
    } while (0)

KERNEL void range_kernel(const Surface *surface, size_t first, size_t count, Range *range)
{
    if (surface->narrow)
        WIDEN_RANGE(float, surface->narrow + first, count, range);
    else
        WIDEN_RANGE(double, surface->wide + first, count, range);
}

VECTOR_FUNCTION(widen_range, range_kernel,
                (const Surface *surface, size_t first, size_t count, Range *range),
                (surface, first, count, range))

static size_t piece_at(const Surface *surface, size_t first)
{
    size_t left = grid_cells(&surface->grid) - first;

    host_tick();
    return left < PIECE ? left : PIECE;
}

Range surface_range(const Surface *surface)
{
    Range range = {INFINITY, -INFINITY};

    for (size_t first = 0; first < grid_cells(&surface->grid); first += PIECE)
        widen_range(surface, first, piece_at(surface, first), &range);
    return range;
}

KERNEL void narrow_kernel(Pass pass, double value, float *scores, size_t count)
{
    if (pass == PASS_DIVIDE)
        for (size_t i = 0; i < count; i++)
            scores[i] = (float)((double)scores[i] * (1 / value));
    else
        for (size_t i = 0; i < count; i++)
            scores[i] = isnan(scores[i]) ? (float)value : scores[i];
}

KERNEL void pass_kernel(Pass pass, double value, Surface *surface, size_t first, size_t count)
{
    if (surface->narrow)
    {
        narrow_kernel(pass, value, surface->narrow + first, count);
        return;
    }

    double *scores = surface->wide + first;

    if (pass == PASS_DIVIDE)
        for (size_t i = 0; i < count; i++)
            scores[i] /= value;
    else if (pass == PASS_EXPONENTIATE)
        for (size_t i = 0; i < count; i++)
            scores[i] = isnan(scores[i]) ? scores[i] : vector_exp(scores[i] + value);
    else
        for (size_t i = 0; i < count; i++)
            scores[i] = isnan(scores[i]) ? value : scores[i];
}

VECTOR_FUNCTION(pass_piece, pass_kernel,
                (Pass pass, double value, Surface *surface, size_t first, size_t count),
                (pass, value, surface, first, count))

static void run_pass(Pass pass, double value, Surface *surface)
{
    for (size_t first = 0; first < grid_cells(&surface->grid); first += PIECE)
        pass_piece(pass, value, surface, first, piece_at(surface, first));
}

void surface_divide(Surface *surface, double divisor)
{
    run_pass(PASS_DIVIDE, divisor, surface);
}

void surface_exponentiate(Surface *surface, double offset)
{
    run_pass(PASS_EXPONENTIATE, offset, surface);
}

KERNEL void add_kernel(double *restrict sums, const double *restrict logs, double offset,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += vector_exp(logs[i] + offset);
}

VECTOR_FUNCTION(add_piece, add_kernel,
                (double *sums, const double *logs, double offset, size_t count),
                (sums, logs, offset, count))

void surface_add_exponential(Surface *surface, const Surface *logarithms, double offset)
{
    for (size_t first = 0; first < grid_cells(&surface->grid); first += PIECE)
        add_piece(surface->wide + first, logarithms->wide + first, offset,
                  piece_at(surface, first));
}

KERNEL void power_kernel(float *restrict sums, float *restrict values, float power, float octaves,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = quick_log2(values[i] > 1e-30F ? values[i] : 1e-30F, power) + octaves;
    for (size_t i = 0; i < count; i++)
        sums[i] += values[i] > -100 ? quick_exp2(values[i]) : 0;
}

VECTOR_FUNCTION(add_narrow_powers, power_kernel,
                (float *sums, float *values, float power, float octaves, size_t count),
                (sums, values, power, octaves, count))

void surface_add_power(Surface *surface, Surface *values, double power, double offset)
{
    for (size_t first = 0; first < grid_cells(&surface->grid); first += PIECE)
    {
        size_t count = piece_at(surface, first);

        if (surface->narrow)
        {
            add_narrow_powers(surface->narrow + first, values->narrow + first, (float)power,
                              (float)(offset * M_LOG2E), count);
            continue;
        }
        raise_values(values->wide + first, count, power, offset);
        for (size_t i = first; i < first + count; i++)
            surface->wide[i] += values->wide[i];
    }
}

void surface_mark_gaps(Surface *surface, double marker)
{
    if (!surface->complete)
        run_pass(PASS_MARK_GAPS, marker, surface);
}

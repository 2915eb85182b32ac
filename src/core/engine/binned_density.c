#include "core/engine/binned_density.h"

#include <stdlib.h>

#include "core/engine/vector.h"
#include "core/host/host.h"

#define MOST_STEPS 500.0
#define STEPS_A_SIGMA 1.5

/* Sharing a source among four nodes, and reading between four, each add 1/6 of a square step. */
#define BINNING_VARIANCE (1.0 / 3)

static double step_within_limit(Box box, double step)
{
    return greater(step, greater(box.right - box.left, box.top - box.bottom) / MOST_STEPS);
}

static Lattice with_margin(Box box, double step, int margin)
{
    Lattice lattice = {.corner = {box.left - margin * step, box.bottom - margin * step},
                       .step = step,
                       .columns = (int)((box.right - box.left) / step) + 2 + 2 * margin,
                       .rows = (int)((box.top - box.bottom) / step) + 2 + 2 * margin};

    lattice.values = NEW_ZEROED(float, lattice.columns *lattice.rows);
    return lattice;
}

Lattice lattice_over(Box box, double step)
{
    return with_margin(box, step_within_limit(box, step), 0);
}

static Point in_steps(const Lattice *lattice, Point place)
{
    return (Point){(place.x - lattice->corner.x) / lattice->step,
                   (place.y - lattice->corner.y) / lattice->step};
}

static void bin(Lattice *lattice, const FieldSource *sources, int count)
{
    for (int i = 0; i < count; i++)
    {
        Point at = in_steps(lattice, sources[i].at);
        int column = (int)at.x;
        int row = (int)at.y;
        float *low = lattice->values + (ptrdiff_t)row * lattice->columns + column;
        float *high = low + lattice->columns;
        double right = at.x - column;
        double upper = sources[i].weight * (at.y - row);
        double lower = sources[i].weight - upper;

        low[0] += (float)(lower * (1 - right));
        low[1] += (float)(lower * right);
        high[0] += (float)(upper * (1 - right));
        high[1] += (float)(upper * right);
        host_tick_at((size_t)i);
    }
}

/* The margins are empty and as wide as the kernel, so the whole lattice can be taken as one row. */
KERNEL void convolve_kernel(const float *restrict from, float *restrict to, ptrdiff_t count,
                            ptrdiff_t stride, const float *restrict taps)
{
    for (ptrdiff_t i = LATTICE_REACH * stride; i < count - LATTICE_REACH * stride; i++)
    {
        float sum = taps[0] * from[i];

#pragma GCC unroll 8
        for (int tap = 1; tap <= LATTICE_REACH; tap++)
            sum += taps[tap] * (from[i - tap * stride] + from[i + tap * stride]);
        to[i] = sum;
    }
}

VECTOR_FUNCTION(convolve, convolve_kernel,
                (const float *from, float *to, ptrdiff_t count, ptrdiff_t stride,
                 const float *taps),
                (from, to, count, stride, taps))

static void set_taps(Lattice *lattice, double sigma)
{
    double steps = sigma / lattice->step;
    double variance = greater(steps * steps - BINNING_VARIANCE, 0.5);
    double total = 0;

    for (int tap = -LATTICE_REACH; tap <= LATTICE_REACH; tap++)
        total += exp(-tap * tap / (2 * variance));
    for (int tap = 0; tap <= LATTICE_REACH; tap++)
        lattice->taps[tap] = (float)(exp(-tap * tap / (2 * variance)) / total / lattice->step);
}

Lattice lattice_density(const FieldSource *sources, int count, Box box, double sigma)
{
    Lattice lattice =
        with_margin(box, step_within_limit(box, sigma / STEPS_A_SIGMA), 2 * LATTICE_REACH + 1);
    ptrdiff_t nodes = (ptrdiff_t)lattice.columns * lattice.rows;
    float *across = NEW_ZEROED(float, nodes);

    set_taps(&lattice, sigma);
    bin(&lattice, sources, count);
    convolve(lattice.values, across, nodes, 1, lattice.taps);
    convolve(across, lattice.values, nodes, lattice.columns, lattice.taps);
    host_free(across);
    host_tick();
    return lattice;
}

static double tap_at(const Lattice *lattice, int nodes)
{
    return abs(nodes) <= LATTICE_REACH ? (double)lattice->taps[abs(nodes)] : 0;
}

static double part_along(const Lattice *lattice, double source, double place)
{
    if (!(fabs(place - source) < LATTICE_REACH + 2))
        return 0;

    int gap = (int)place - (int)source;
    double s = source - (int)source;
    double p = place - (int)place;

    return ((1 - s) * (1 - p) + s * p) * tap_at(lattice, gap) +
           (1 - s) * p * tap_at(lattice, gap + 1) + s * (1 - p) * tap_at(lattice, gap - 1);
}

double lattice_part_from(const Lattice *density, Point source, Point place)
{
    Point from = in_steps(density, source);
    Point to = in_steps(density, place);

    return part_along(density, from.x, to.x) * part_along(density, from.y, to.y);
}

void lattice_add(Lattice *sum, const Lattice *part, double factor)
{
    Point first = in_steps(sum, part->corner);
    Point last = in_steps(sum, lattice_node(part, part->columns - 1, part->rows - 1));
    int left = (int)clamped(first.x, 0, sum->columns);
    int right = (int)clamped(last.x + 1, 0, sum->columns);
    int top = (int)clamped(last.y + 1, 0, sum->rows);

    for (int row = (int)clamped(first.y, 0, sum->rows); row < top; row++)
        for (int column = left; column < right; column++)
            sum->values[row * sum->columns + column] +=
                (float)(factor * lattice_at(part, lattice_node(sum, column, row)));
    host_tick();
}

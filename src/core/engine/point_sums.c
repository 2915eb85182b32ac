#include "core/engine/point_sums.h"

#include "core/engine/vector.h"
#include "core/host/host.h"

KERNEL void student_kernel(const FieldSource *sources, int count, double width,
                           const PlaceBlock *restrict places, double *restrict sums)
{
    double narrowness = 1 / (width * width);

    for (int place = 0; place < places->count; place++)
        sums[place] = 0;
    for (int i = 0; i < count; i++)
    {
        FieldSource source = sources[i];

        for (int place = 0; place < places->count; place++)
        {
            double across = places->x[place] - source.at.x;
            double up = places->y[place] - source.at.y;
            double base = 1 + (across * across + up * up) * narrowness;

            sums[place] += source.weight / (base * base);
        }
        host_tick_at((size_t)i);
    }
}

VECTOR_FUNCTION(sum_students, student_kernel,
                (const FieldSource *sources, int count, double width, const PlaceBlock *places,
                 double *sums),
                (sources, count, width, places, sums))

void student_sums(const FieldSource *sources, int count, double width, const PlaceBlock *places,
                  double *sums)
{
    sum_students(sources, count, width, places, sums);
}

KERNEL void curve_kernel(const Curve *curve, FieldSource source, double width,
                         const PlaceBlock *restrict places, double *restrict sums)
{
    double narrowness = 1 / (width * width);
    double values[BLOCK_PLACES];

    for (int i = 0; i < places->count; i++)
        values[i] = squared_gap(source.at, (Point){places->x[i], places->y[i]}) * narrowness;
    curve_apply_squared(curve, false, 0, values, (size_t)places->count);
    for (int i = 0; i < places->count; i++)
        sums[i] += source.weight * values[i];
}

VECTOR_FUNCTION(add_curve, curve_kernel,
                (const Curve *curve, FieldSource source, double width, const PlaceBlock *places,
                 double *sums),
                (curve, source, width, places, sums))

void add_curve_at_places(const Curve *curve, FieldSource source, double width,
                         const PlaceBlock *places, double *sums)
{
    add_curve(curve, source, width, places, sums);
}

KERNEL void raise_kernel(double *values, size_t count, double power, double log_gain)
{
    for (size_t i = 0; i < count; i++)
        values[i] = lesser(log_gain + power * vector_log(greater(values[i], 1e-300), false), 700);
    for (size_t i = 0; i < count; i++)
        values[i] = vector_exp(values[i]);
}

VECTOR_FUNCTION(raise_all, raise_kernel,
                (double *values, size_t count, double power, double log_gain),
                (values, count, power, log_gain))

void raise_values(double *values, size_t count, double power, double log_gain)
{
    raise_all(values, count, power, log_gain);
}

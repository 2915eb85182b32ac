#include "core/models/kernel_density.h"

#include "core/host/host.h"

/* The usual spread moves a width by no more than e to this power, so that squares stay finite. */
#define MOST_LOG_PULL 30.0

enum
{
    BATCH = 128
};

Kernels kernels_of(const StandardizedSeries *series, const KernelModel *model, double usual_spread)
{
    double log_pull =
        clamped(model->pull * log(usual_spread / series->spread), -MOST_LOG_PULL, MOST_LOG_PULL);

    return (Kernels){.series = series,
                     .model = model,
                     .count = series->count + 1,
                     .curve = {.kind = CURVE_STUDENT,
                               .scale = 1,
                               .f = model->tails / 2 + 1,
                               .log_gain = log(model->tails / (2 * M_PI))},
                     .log_width = log(model->width) + (1 - model->locality) * log_pull,
                     .wide_width = model->wide_width * exp(log_pull)};
}

Kernel kernel_at(const Kernels *kernels, int index)
{
    const StandardizedSeries *series = kernels->series;
    const KernelModel *model = kernels->model;

    if (index == series->count)
        return (Kernel){{0, 0}, kernels->wide_width, model->wide_share};
    return (Kernel){series->places[index],
                    exp(kernels->log_width + model->locality * series->log_spacings[index]),
                    (1 - model->wide_share) * series->shares[index]};
}

double kernels_density(const Kernels *kernels, Point place)
{
    double values[BATCH];
    double heights[BATCH];
    double density = 0;

    for (int first = 0; first < kernels->count; first += BATCH)
    {
        int count = kernels->count - first < BATCH ? kernels->count - first : BATCH;

        for (int i = 0; i < count; i++)
        {
            Kernel kernel = kernel_at(kernels, first + i);
            double narrowness = 1 / (kernel.width * kernel.width);

            values[i] = squared_gap(kernel.at, place) * narrowness;
            heights[i] = kernel.mass * narrowness;
            host_tick_at((size_t)first + (size_t)i);
        }
        curve_apply_squared(&kernels->curve, false, 0, values, (size_t)count);
        for (int i = 0; i < count; i++)
            density += heights[i] * values[i];
    }
    return density;
}

double kernel_mass_beyond(Kernel kernel, double tails, double radius)
{
    double gap = greater(radius - sqrt(squared_gap(kernel.at, (Point){0, 0})), 0) / kernel.width;

    return kernel.mass * pow(1 + gap * gap, -tails / 2);
}

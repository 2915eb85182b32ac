#include "core/models/kernel_density.h"

#include "core/host/host.h"

enum
{
    BATCH = 128
};

static Point usual_mean(const StandardizedSeries *series, const double *shares)
{
    Point sum = {0, 0};
    double total = 0;

    for (int i = 0; i < series->count; i++)
    {
        const StandardSite *site = &series->sites[i];
        double share = site->usual ? shares[i] : 0;

        sum = (Point){sum.x + share * site->at.x, sum.y + share * site->at.y};
        total += share;
        host_tick_at((size_t)i);
    }
    return total > 0 ? (Point){sum.x / total, sum.y / total} : sum;
}

Kernels kernels_of(const StandardizedSeries *series, const KernelModel *model, double usual_spread)
{
    int sites = series->count;
    Kernels kernels = {.items = NEW(Kernel, sites + 1),
                       .count = sites + 1,
                       .tails = model->tails,
                       .curve = {.kind = CURVE_STUDENT,
                                 .scale = 1,
                                 .f = model->tails / 2 + 1,
                                 .log_gain = log(model->tails / (2 * M_PI))}};
    double *shares = emphasized_shares(series, &model->emphasis);
    double log_unit = log_length_unit(series, model->pull, usual_spread);
    double log_width = log(model->width) + (1 - model->locality) * log_unit;
    double near_share = (1 - model->wide_share) * sites / (sites + model->wide_sites);
    Point mean = usual_mean(series, shares);

    for (int i = 0; i < sites; i++)
    {
        const StandardSite *site = &series->sites[i];

        kernels.items[i] = (Kernel){site->at, exp(log_width + model->locality * site->log_spacing),
                                    near_share * shares[i]};
        host_tick_at((size_t)i);
    }
    kernels.items[sites] = (Kernel){{model->drift * mean.x, model->drift * mean.y},
                                    model->wide_width * exp(log_unit),
                                    greater(1 - near_share, 0)};
    host_free(shares);
    return kernels;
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
            Kernel kernel = kernels->items[first + i];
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

void kernels_densities(const Kernels *kernels, const PlaceBlock *places, double *densities)
{
    for (int place = 0; place < places->count; place++)
        densities[place] = 0;
    for (int i = 0; i < kernels->count; i++)
    {
        Kernel kernel = kernels->items[i];

        add_curve_at_places(&kernels->curve,
                            (FieldSource){kernel.at, kernel.mass / (kernel.width * kernel.width)},
                            kernel.width, places, densities);
        host_tick_at((size_t)i);
    }
}

double kernel_mass_beyond(Kernel kernel, double tails, double radius)
{
    double gap = greater(radius - sqrt(squared_gap(kernel.at, (Point){0, 0})), 0) / kernel.width;

    return kernel.mass * pow(1 + gap * gap, -tails / 2);
}

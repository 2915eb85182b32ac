#include "core/models/bayes.h"

#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"
#include "core/models/center_posterior.h"
#include "core/models/kernel_density.h"
#include "core/models/profile.h"

/* The default area leaves out no more of the probability than this. */
#define MASS_OFF_MAP 0.02

/* In cells. A narrower kernel would be hit or missed by the cells' centres, by luck. */
#define LEAST_WIDTH 0.75

/* A rung with less than this share of the kernels' mass is not worth a pass over the map. */
#define FAINT_RUNG 1e-4

typedef struct
{
    const Events *events;
    StandardizedSeries series;
    Kernels kernels;
    CenterModel center;
    Cloud cloud;
    Ladder *ladder;
} Density;

static double mass_beyond(const Density *density, double radius)
{
    const Ladder *ladder = density->ladder;
    double of_kernels = 0;
    double of_center = 0;

    for (int i = 0; i < density->kernels.count; i++)
    {
        of_kernels += kernel_mass_beyond(kernel_at(&density->kernels, i),
                                         density->kernels.model->tails, radius);
        host_tick_at((size_t)i);
    }
    /* From afar a rung is a Student kernel too, widened by the series' own spread. */
    for (int i = 0; i < ladder->count; i++)
    {
        const Rung *rung = &ladder->rungs[i];

        of_center += kernel_mass_beyond((Kernel){rung->mode, rung->curve.scale + 1, rung->mass},
                                        2 * rung->curve.f * ladder->worth - 2, radius);
    }
    return (1 - density->center.share) * of_kernels + density->center.share * of_center;
}

/* Metres from the centre, to within 2%. */
static double default_radius(const Density *density)
{
    double radius = 1;

    while (mass_beyond(density, radius) > MASS_OFF_MAP)
        radius *= 2;

    double step = radius / 2;

    for (int halving = 0; halving < 6; halving++)
    {
        step /= 2;
        if (mass_beyond(density, radius - step) <= MASS_OFF_MAP)
            radius -= step;
    }
    return radius * density->series.spread;
}

static void build_ladder(Density *density)
{
    if (density->center.share > 0)
        ladder_build(density->ladder, &density->cloud, &density->center, FINE_LATTICE);
}

static void fill_kernels(const Density *density, double least_width, Surface *surface)
{
    const Kernels *kernels = &density->kernels;
    Site *sources = NEW(Site, kernels->count);
    double *widths = NEW(double, kernels->count);
    Field field = {sources, kernels->count, kernels->curve, METRIC_EUCLIDEAN, false, widths};

    for (int i = 0; i < kernels->count; i++)
    {
        Kernel kernel = kernel_at(kernels, i);
        double width = greater(kernel.width, least_width);

        sources[i] = (Site){
            .at = i < density->series.count ? density->events->sites[i].at
                                            : density->series.frame.middle,
            .weight = greater((1 - density->center.share) * kernel.mass / (width * width), 1e-300)};
        widths[i] = width * density->series.spread;
        host_tick_at((size_t)i);
    }
    engine_fill(&field, surface);
    host_free(sources);
    host_free(widths);
}

static void add_center(const Density *density, Surface *surface)
{
    const StandardizedSeries *series = &density->series;
    const Cloud *cloud = &density->cloud;
    Site *sources = NEW(Site, cloud->count);
    Field field = {sources, cloud->count, .metric = METRIC_EUCLIDEAN, .logarithms = true};
    Surface logs = surface_new(&surface->grid, true);

    for (int i = 0; i < cloud->count; i++)
    {
        Lump lump = cloud->lumps[i];
        Point metres = {lump.at.x * series->spread, lump.at.y * series->spread};

        sources[i] = (Site){.at = frame_unflatten(&series->frame, metres),
                            .weight = density->ladder->worth * lump.share};
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < density->ladder->count; i++)
    {
        const Rung *rung = &density->ladder->rungs[i];

        if (rung->mass * density->center.share < FAINT_RUNG * (1 - density->center.share))
            continue;
        field.curve = rung->curve;
        field.curve.scale *= series->spread;
        engine_fill(&field, &logs);
        surface_add_exponential(surface, &logs, rung->log_gain + log(density->center.share));
    }
    surface_free(&logs);
    host_free(sources);
}

bool bayes_surface(const Events *events, const BayesModel *model, Question question,
                   const GridOptions *options, Surface *surface)
{
    CenterModel center = question == QUESTION_ANCHOR ? model->center : (CenterModel){0};
    const KernelModel *kernels = question == QUESTION_ANCHOR ? &model->anchor : &model->next_event;
    Density density = {.events = events, .center = center};
    const StandardizedSeries *series = &density.series;

    if (!standardize_series(events, &density.series))
        return false;
    density.kernels = kernels_of(series, kernels, model->usual_spread);
    if (center.share > 0)
        density.cloud = cloud_of(series);
    density.ladder = NEW(Ladder, 1);
    density.ladder->count = 0;
    build_ladder(&density);

    double radius = options->area ? 0 : default_radius(&density);
    Box area =
        frame_widen(&events->frame, METRIC_EUCLIDEAN, box_at(series->frame.middle), radius, radius);
    Map map = density_map(events, options, area);
    double least_width = lesser(LEAST_WIDTH * grid_cell_size(&map.grid) / series->spread, 1e60);
    double least_scale = least_width * sqrt(center_worth(&density.cloud, &center)) / 2;

    if (least_scale > center.least_scale)
    {
        density.center.least_scale = least_scale;
        build_ladder(&density);
    }
    *surface = surface_new(&map.grid, true);
    fill_kernels(&density, least_width, surface);
    if (center.share > 0)
    {
        add_center(&density, surface);
        host_free(density.cloud.lumps);
    }
    surface_keep(surface, map.inside);
    surface_finish(surface, &(Scaling){.tails_vanish = true, .wide = true});
    host_free(density.ladder);
    standardized_free(&density.series);
    return true;
}

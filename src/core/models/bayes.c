#include "core/models/bayes.h"

#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"
#include "core/models/center_posterior.h"
#include "core/models/kernel_density.h"
#include "core/models/map_planning.h"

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
    FieldSource *sources = NEW(FieldSource, kernels->count);
    double *widths = NEW(double, kernels->count);
    Field field = {sources, kernels->count, kernels->curve, METRIC_EUCLIDEAN, false, widths};

    for (int i = 0; i < kernels->count; i++)
    {
        Kernel kernel = kernel_at(kernels, i);
        double width = greater(kernel.width, least_width);

        sources[i] = (FieldSource){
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
    FieldSource *sources = NEW(FieldSource, cloud->count);
    Field field = {sources, cloud->count, .metric = METRIC_EUCLIDEAN, .logarithms = true};
    Surface logs = surface_new(&surface->grid, true);

    for (int i = 0; i < cloud->count; i++)
    {
        Lump lump = cloud->lumps[i];
        Point metres = {lump.at.x * series->spread, lump.at.y * series->spread};

        sources[i] = (FieldSource){.at = frame_unflatten(&series->frame, metres),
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

static bool fit_density(Fit *fit)
{
    const BayesModel *model = fit->model.settings;
    bool of_anchor = fit->model.kind->meaning == MEANING_ANCHOR_DENSITY;
    Density *density = fit->state = NEW(Density, 1);

    *density =
        (Density){.events = fit->events, .center = of_anchor ? model->center : (CenterModel){0}};
    if (!standardize_series(fit->events, &density->series))
        return false;
    density->kernels = kernels_of(&density->series, of_anchor ? &model->anchor : &model->next_event,
                                  model->usual_spread);
    if (density->center.share > 0)
        density->cloud = cloud_of(&density->series);
    density->ladder = NEW(Ladder, 1);
    density->ladder->count = 0;
    build_ladder(density);
    return true;
}

Box bayes_default_area(const Fit *fit)
{
    const Density *density = fit->state;
    double radius = default_radius(density);

    return frame_widen(&fit->events->frame, METRIC_EUCLIDEAN, box_at(density->series.frame.middle),
                       radius, radius);
}

static Map plan_density(Fit *fit, const GridOptions *options)
{
    return density_map(fit->events, options, options->area ? box_empty() : bayes_default_area(fit));
}

static Surface fill_density(const Fit *fit, const Map *map, Scale scale)
{
    Density density = *(const Density *)fit->state;
    double spread = density.series.spread;
    double least_width = lesser(LEAST_WIDTH * grid_cell_size(&map->grid) / spread, 1e60);
    double least_scale = least_width * sqrt(center_worth(&density.cloud, &density.center)) / 2;

    if (density.center.share > 0 && least_scale > density.center.least_scale)
    {
        density.center.least_scale = least_scale;
        density.ladder = NEW(Ladder, 1);
        build_ladder(&density);
    }

    Surface surface = surface_new(&map->grid, true);

    fill_kernels(&density, least_width, &surface);
    if (density.center.share > 0)
        add_center(&density, &surface);
    surface_keep(&surface, map->inside);
    surface_finish(&surface, &(Scaling){.scale = scale,
                                        .log_gain = -2 * log(spread),
                                        .tails_vanish = true,
                                        .wide = true});
    return surface;
}

static void score_density(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    const Density *density = fit->state;
    double share = density->center.share;

    for (size_t i = 0; i < count; i++)
    {
        Point place = standardized_place(&density->series, places[i]);

        log_scores[i] = log((1 - share) * kernels_density(&density->kernels, place) +
                            share * ladder_density(density->ladder, &density->cloud, place)) -
                        2 * log(density->series.spread);
        host_tick();
    }
}

static Description describe_density(const Fit *fit)
{
    const BayesModel *model = fit->model.settings;
    const char *what = fit->model.kind->meaning == MEANING_ANCHOR_DENSITY
                           ? "A Bayesian model of the anchor"
                           : "A forecast of the next event";

    return model->series > 0
               ? description_of("%s, calibrated on %d solved series.", what, model->series)
               : description_of("%s, with its default settings.", what);
}

Model bayes_model(const BayesModel *settings)
{
    static const ModelKind kind = {MEANING_ANCHOR_DENSITY, false,        fit_density,
                                   plan_density,           fill_density, score_density,
                                   describe_density};

    return (Model){&kind, settings};
}

Model forecast_model(const BayesModel *settings)
{
    static const ModelKind kind = {MEANING_NEXT_EVENT_DENSITY,
                                   false,
                                   fit_density,
                                   plan_density,
                                   fill_density,
                                   score_density,
                                   describe_density};

    return (Model){&kind, settings};
}

#include "core/models/bayes.h"

#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"
#include "core/models/center_posterior.h"
#include "core/models/cluster_density.h"
#include "core/models/kernel_density.h"
#include "core/models/map_planning.h"

/*
 * The default area leaves out no more of the probability than this. A zone's level is a share of
 * the map, so the area reaches farther where a calibration has made the levels exact.
 */
#define MASS_OFF_MAP 0.02
#define MASS_OFF_CALIBRATED_MAP 0.005

/* In cells. A narrower kernel would be hit or missed by the cells' centres, by luck. */
#define LEAST_WIDTH 0.75

/*
 * By default the usual kernel is at least this many cells wide, and fewer in a long series, where
 * one site's peak matters less.
 */
#define CELLS_A_WIDTH 2.5
#define LEAST_CELLS_A_WIDTH 1.5
#define SHORT_SERIES 25.0

/* A rung with less than this share of the kernels' mass is not worth a pass over the map. */
#define FAINT_RUNG 1e-4

/* A mixture of three parts. One whose share is 0 is left unset. */
typedef struct
{
    Events events; /* as this version of the model sees them */
    StandardizedSeries series;
    double kernel_share, cluster_share;
    Kernels kernels;
    ClusterDensity cluster;
    CenterModel center;
    Ladder *ladder;
} Density;

/* Sites apart are left off the map, with their probability. */
static double mass_beyond(const Density *density, double radius)
{
    const StandardizedSeries *series = &density->series;
    const Kernels *kernels = &density->kernels;
    const ClusterDensity *cluster = &density->cluster;
    double mass = density->kernel_share *
                  kernel_mass_beyond(kernels->items[series->count], kernels->tails, radius);

    for (int i = 0; i < series->count; i++)
    {
        host_tick_at((size_t)i);
        if (!series->sites[i].usual)
            continue;
        mass +=
            density->kernel_share * kernel_mass_beyond(kernels->items[i], kernels->tails, radius);
        /* The cluster part fades as its kernels do, raised to its power. */
        if (density->cluster_share > 0)
            mass += kernel_mass_beyond((Kernel){series->sites[i].at, cluster->width,
                                                density->cluster_share / series->count},
                                       4 * cluster->power - 2, radius);
    }
    /* From afar a rung is a Student kernel too, widened by the series' own spread. */
    for (int i = 0; density->ladder && i < density->ladder->count; i++)
    {
        const Rung *rung = &density->ladder->rungs[i];

        mass += density->center.share *
                kernel_mass_beyond((Kernel){rung->mode, rung->curve.scale + 1, rung->mass},
                                   2 * rung->curve.f * density->ladder->worth - 2, radius);
    }
    return mass;
}

/* Metres from the centre, to within 2%. */
static double default_radius(const Density *density, double mass_off_map)
{
    double radius = 1;

    while (mass_beyond(density, radius) > mass_off_map)
        radius *= 2;

    double step = radius / 2;

    for (int halving = 0; halving < 6; halving++)
    {
        step /= 2;
        if (mass_beyond(density, radius - step) <= mass_off_map)
            radius -= step;
    }
    return radius * density->series.spread;
}

static void build_ladder(Density *density)
{
    density->ladder = NEW(Ladder, 1);
    ladder_build(density->ladder, &density->series, &density->center);
}

static Point on_the_map(const StandardizedSeries *series, Point place)
{
    return frame_unflatten(&series->frame,
                           (Point){place.x * series->spread, place.y * series->spread});
}

/* A copy of sources on the series' plane, in the events' coordinates and with their weights scaled.
 */
static FieldSource *mapped_sources(const StandardizedSeries *series, const FieldSource *sources,
                                   double factor)
{
    FieldSource *mapped = NEW(FieldSource, series->patch_count);

    for (int i = 0; i < series->patch_count; i++)
    {
        mapped[i] = (FieldSource){on_the_map(series, sources[i].at),
                                  greater(factor * sources[i].weight, 1e-300)};
        host_tick_at((size_t)i);
    }
    return mapped;
}

static void fill_kernels(const Density *density, double least_width, Surface *surface)
{
    const StandardizedSeries *series = &density->series;
    const Kernels *kernels = &density->kernels;
    FieldSource *sources = NEW(FieldSource, kernels->count);
    double *widths = NEW(double, kernels->count);
    Field field = {sources, kernels->count, kernels->curve, METRIC_EUCLIDEAN, false, widths};

    for (int i = 0; i < kernels->count; i++)
    {
        Kernel kernel = kernels->items[i];
        double width = greater(kernel.width, least_width);

        sources[i] = (FieldSource){
            .at = on_the_map(series, kernel.at),
            .weight = greater(density->kernel_share * kernel.mass / (width * width), 1e-300)};
        widths[i] = width * series->spread;
        host_tick_at((size_t)i);
    }
    engine_fill(&field, surface);
    host_free(widths);
    host_free(sources);
}

static void add_cluster(const Density *density, double least_width, Surface *surface)
{
    const StandardizedSeries *series = &density->series;
    ClusterDensity cluster = cluster_widened(density->cluster, 2 * least_width);
    FieldSource *sources = mapped_sources(series, cluster.sources, 1);
    Field field = {sources,
                   cluster.count,
                   {.kind = CURVE_STUDENT, .scale = cluster.width * series->spread, .f = 2},
                   .metric = METRIC_EUCLIDEAN};
    Surface sums = surface_new(&surface->grid, surface->wide != NULL);

    engine_fill(&field, &sums);
    surface_add_power(surface, &sums, cluster.power,
                      cluster.log_gain + log(density->cluster_share));
    surface_free(&sums);
    host_free(sources);
}

static void add_center(Density density, double least_width, Surface *surface)
{
    const StandardizedSeries *series = &density.series;
    double least_scale = least_width * sqrt(density.ladder->worth) / 2;

    if (least_scale > density.center.least_scale)
    {
        density.center.least_scale = least_scale;
        build_ladder(&density);
    }

    FieldSource *sources = mapped_sources(series, series->patches, density.ladder->worth);
    Field field = {sources, series->patch_count, .metric = METRIC_EUCLIDEAN, .logarithms = true};
    Surface logs = surface_new(&surface->grid, true);

    for (int i = 0; i < density.ladder->count; i++)
    {
        const Rung *rung = &density.ladder->rungs[i];

        if (rung->mass * density.center.share < FAINT_RUNG * density.kernel_share)
            continue;
        field.curve = rung->curve;
        field.curve.scale *= series->spread;
        engine_fill(&field, &logs);
        surface_add_exponential(surface, &logs, rung->log_gain + log(density.center.share));
    }
    surface_free(&logs);
    host_free(sources);
}

/* Version 1 keeps near-duplicates apart, and takes far sites for usual ones. */
static Events events_for(const BayesModel *model, const Events *events)
{
    if (model->version > 1 || events->stray)
        return *events;

    Events view = events_unmerged(events);

    view.apart = NULL;
    view.particulars = NULL;
    view.usual_extent = view.extent;
    return view;
}

static void fit_one_site(const BayesModel *model, Density *density)
{
    Frame frame =
        frame_recentered(&density->events.frame, events_usual(&density->events).sites[0].at);

    density->series = standardize_one_site(&frame, model->usual_journey);
    density->kernels = kernels_of(&density->series, &model->one_site, model->usual_journey);
}

static bool fit_density(Fit *fit)
{
    const BayesModel *model = fit->model.settings;
    bool of_anchor = fit->model.kind->meaning == MEANING_ANCHOR_DENSITY;
    Density *density = fit->state = NEW(Density, 1);

    *density = (Density){.events = events_for(model, fit->events), .kernel_share = 1};
    if (!standardize_series(&density->events, &density->series))
    {
        if (!of_anchor || model->usual_journey == 0)
            return false;
        fit_one_site(model, density);
        return true;
    }
    density->kernels = kernels_of(&density->series, of_anchor ? &model->anchor : &model->next_event,
                                  model->usual_spread);
    if (!of_anchor)
        return true;
    density->center = model->center;
    density->cluster_share = model->cluster.share;
    density->kernel_share = 1 - model->center.share - model->cluster.share;
    if (density->cluster_share > 0)
        density->cluster = cluster_of(&density->series, &model->cluster, model->usual_spread);
    if (density->center.share > 0)
        build_ladder(density);
    return true;
}

Box bayes_default_area(const Fit *fit)
{
    const Density *density = fit->state;
    const BayesModel *model = fit->model.settings;
    bool exact = model->version > 1 && model->series > 0 &&
                 fit->model.kind->meaning == MEANING_ANCHOR_DENSITY;
    double radius = default_radius(density, exact ? MASS_OFF_CALIBRATED_MAP : MASS_OFF_MAP);

    return frame_widen(&fit->events->frame, METRIC_EUCLIDEAN, box_at(density->series.frame.middle),
                       radius, radius);
}

double bayes_default_cell(const Fit *fit)
{
    const Density *density = fit->state;
    const StandardizedSeries *series = &density->series;
    double log_widths = 0;
    int count = 0;

    for (int i = 0; i < series->count; i++)
    {
        log_widths += series->sites[i].usual ? log(density->kernels.items[i].width) : 0;
        count += series->sites[i].usual;
        host_tick_at((size_t)i);
    }

    /* Light tails make a kernel narrower than its width. */
    double width = exp(log_widths / count) * sqrt(2 / density->kernels.curve.f);
    double cell = width / clamped(CELLS_A_WIDTH * sqrt(SHORT_SERIES / count), LEAST_CELLS_A_WIDTH,
                                  CELLS_A_WIDTH);

    if (density->cluster_share > 0)
        cell = lesser(cell, cluster_peak_width(&density->cluster) / CELLS_A_WIDTH);
    return cell * series->spread;
}

static Map plan_density(Fit *fit, const GridOptions *options)
{
    const Density *density = fit->state;
    const BayesModel *model = fit->model.settings;
    Box area = options->area ? box_empty() : bayes_default_area(fit);

    return model->version == 1
               ? density_map(&density->events, options, area)
               : density_map_for_cell(&density->events, options, area, bayes_default_cell(fit));
}

static bool is_moderate(double width)
{
    return width > 1e-4 && width < 1e4;
}

/* Whether float32, which is twice as quick, holds the densities on any map near the series. */
static bool fits_float32(const Density *density, double least_width)
{
    const Kernels *kernels = &density->kernels;
    bool fits = !density->ladder && kernels->tails <= 4 && density->kernel_share > 1e-3 &&
                least_width < 1e4;

    for (int i = 0; i < kernels->count; i++)
        fits &= is_moderate(greater(kernels->items[i].width, least_width));
    /* A power multiplies the rounding errors. */
    return fits && (density->cluster_share == 0 ||
                    (is_moderate(density->cluster.width) && density->cluster.power < 30));
}

static Surface fill_density(const Fit *fit, const Map *map, Scale scale)
{
    const Density *density = fit->state;
    double spread = density->series.spread;
    double least_width = lesser(LEAST_WIDTH * grid_cell_size(&map->grid) / spread, 1e60);
    Surface surface = surface_new(&map->grid, !fits_float32(density, least_width));

    fill_kernels(density, least_width, &surface);
    if (density->cluster_share > 0)
        add_cluster(density, least_width, &surface);
    if (density->ladder)
        add_center(*density, least_width, &surface);
    surface_keep(&surface, map->inside);
    surface_finish(&surface,
                   &(Scaling){.scale = scale, .log_gain = -2 * log(spread), .tails_vanish = true});
    return surface;
}

static void score_block(const Density *density, const Point *places, int count, double *log_scores)
{
    const StandardizedSeries *series = &density->series;
    double log_area = 2 * log(series->spread);
    PlaceBlock block = {.count = count};
    double of_kernels[BLOCK_PLACES];
    double of_cluster[BLOCK_PLACES] = {0};

    for (int i = 0; i < count; i++)
    {
        Point place = standardized_place(series, places[i]);

        block.x[i] = place.x;
        block.y[i] = place.y;
    }
    kernels_densities(&density->kernels, &block, of_kernels);
    if (density->cluster_share > 0)
        cluster_densities(&density->cluster, &block, of_cluster);
    for (int i = 0; i < count; i++)
    {
        double sum = density->kernel_share * of_kernels[i] + density->cluster_share * of_cluster[i];

        if (density->ladder)
            sum += density->center.share *
                   ladder_density(density->ladder, series, (Point){block.x[i], block.y[i]});
        log_scores[i] = log(sum) - log_area;
    }
    host_tick();
}

static void score_density(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    for (size_t first = 0; first < count; first += BLOCK_PLACES)
        score_block(fit->state, places + first,
                    count - first < BLOCK_PLACES ? (int)(count - first) : BLOCK_PLACES,
                    log_scores + first);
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

#include "core/models/journey_model.h"

#include "core/engine/vector.h"
#include "core/host/parallel.h"
#include "core/models/bayes.h"
#include "core/models/map_planning.h"
#include "core/models/offender_types.h"
#include "core/models/origins.h"

/* With this many offenders, the journeys count half. */
#define SOME_OFFENDERS 30.0

/* A base that was calibrated on this many series needs no decay from the journeys. */
#define ENOUGH_SERIES 20.0

#define CELLS_A_JOURNEY 15 /* on the default map */

/* c: the base cannot overrule a journey of a usual length, however tight the series. */
#define LEAST_BASE 0.5

#define MASS_OFF_MAP 0.015
#define LEAST_DENSITY 1e-300

/* In cells. A narrower kernel would be hit or missed by the cells' centres, by luck. */
#define LEAST_SCALE 0.5

enum
{
    MOST_SITES = 64,
    ROWS_A_TASK = 16
};

typedef struct
{
    Model base;
    int solved_series;
    const Journeys *journeys;
} JourneySettings;

typedef struct
{
    double trust, decay_power, base_power; /* w, t and e */
    double log_gain; /* t + e need not be 1, so this keeps the unit that of a density */
} Blend;

typedef struct
{
    Fit base;
    bool has_base, has_journeys;
    int local_count;
    FieldSource sites[MOST_SITES]; /* their weights add up to 1 */
    int site_count;
    JourneyPlane plane;
    JourneyDecay decay;
    Blend blend;
    Origins origins;
} JourneyFit;

typedef struct
{
    const JourneyFit *fit;
    Surface *surface;
    Surface decay, own_decay;
} JourneyFill;

/* All the sites, or a sample that is even by weight. */
static void sample_sites(JourneyFit *state, const Events *events)
{
    double total = 0;
    double due = 0.5 / MOST_SITES;

    for (int i = 0; i < events->site_count; i++)
        total += events->sites[i].weight;
    for (int i = 0; i < events->site_count && state->site_count < MOST_SITES; i++)
    {
        double share = greater(events->sites[i].weight / total, 1e-100);

        if (events->site_count > MOST_SITES)
        {
            double picks = greater(ceil((share - due) * MOST_SITES), 0);

            due += picks / MOST_SITES - share;
            share = picks / MOST_SITES;
        }
        if (share > 0)
            state->sites[state->site_count++] = (FieldSource){events->sites[i].at, share};
        host_tick_at((size_t)i);
    }
}

static void fit_origins(JourneyFit *state, const LocalJourneys *local, const Events *events)
{
    FieldSource sites[MOST_SITES];

    sample_sites(state, events);
    for (int i = 0; i < state->site_count; i++)
        sites[i] = (FieldSource){journey_plane_place(&state->plane, state->sites[i].at),
                                 state->sites[i].weight};
    state->origins = origins_fit(local, &state->decay, sites, state->site_count);
}

static Blend blend_of(const JourneyFit *state, int solved_series)
{
    double odds = pow(state->decay.offenders / SOME_OFFENDERS, 3);
    Blend blend = {.trust = odds / (1 + odds), .decay_power = 1};

    if (state->has_base)
    {
        blend.decay_power = blend.trust * greater(1 - solved_series / ENOUGH_SERIES, 0);
        blend.base_power = 1 - blend.decay_power * (1 + 1.0 / state->site_count) / 2;
    }
    blend.log_gain = 2 * (blend.decay_power + blend.base_power - 1) * log(state->plane.unit);
    return blend;
}

static bool fit_journeys(Fit *fit)
{
    const JourneySettings *settings = fit->model.settings;
    JourneyFit *state = fit->state = NEW_ZEROED(JourneyFit, 1);
    LocalJourneys local;

    state->has_base = model_fit(settings->base, fit->events, &state->base);
    state->has_journeys = journeys_near(settings->journeys, fit->events, &local);
    if (state->has_journeys)
    {
        if (local.count == 0)
            host_remark(REMARK_NOTICE,
                        "If they should be near, check their SRID and the order of their axes.",
                        "none of the journeys is near the series, so only their lengths are used");
        state->local_count = local.count;
        state->plane = local.plane;
        state->decay = journey_decay_fit(&local);
        fit_origins(state, &local, fit->events);
        state->blend = blend_of(state, settings->solved_series);
    }
    local_journeys_free(&local);
    return state->has_base || state->has_journeys;
}

static Map plan_journeys(Fit *fit, const GridOptions *options)
{
    JourneyFit *state = fit->state;

    if (state->blend.decay_power < 0.5)
        return fit_plan_map(&state->base, options);

    double reach = journey_decay_reach(&state->decay, MASS_OFF_MAP) * state->plane.unit;

    return density_map_for_cell(fit->events, options,
                                events_area(fit->events, METRIC_EUCLIDEAN, reach),
                                state->plane.unit / CELLS_A_JOURNEY);
}

/* The common decay round the sites, or their `own`. No kernel is under `least` metres wide. */
static Field decay_field(const JourneyFit *state, bool own, double least)
{
    int count = state->site_count * DECAY_SCALES;
    FieldSource *sources = NEW(FieldSource, count);
    double *widths = NEW(double, count);

    for (int i = 0; i < count; i++)
    {
        int site = i / DECAY_SCALES;
        int scale = i % DECAY_SCALES;
        double share = (own ? state->origins.site_shares[site] : state->decay.shares)[scale];

        widths[i] = greater(decay_scale(scale) * state->plane.unit, least);
        sources[i] = (FieldSource){
            state->sites[site].at,
            greater(state->sites[site].weight * share / widths[i] / widths[i], LEAST_DENSITY)};
    }
    return (Field){sources, count, decay_kernel(), METRIC_EUCLIDEAN, false, widths};
}

static void field_free(Field *field)
{
    host_free((void *)field->sources);
    host_free((void *)field->widths);
}

/* Replaces the base's densities with the model's. All densities are in a square metre. */
KERNEL void blend_kernel(Blend blend, double *restrict scores, const double *restrict decay,
                         const double *restrict origins, size_t count)
{
    for (size_t i = 0; i < count; i++)
    {
        double base = scores[i] + LEAST_BASE * blend.decay_power * decay[i];

        scores[i] = vector_exp(
            blend.log_gain + blend.base_power * vector_log(base + LEAST_DENSITY, false) +
            (blend.decay_power - blend.trust) * vector_log(decay[i] + LEAST_DENSITY, false) +
            blend.trust * vector_log(origins[i] + LEAST_DENSITY, false));
    }
}

VECTOR_FUNCTION(blend_scores, blend_kernel,
                (Blend blend, double *scores, const double *decay, const double *origins,
                 size_t count),
                (blend, scores, decay, origins, count))

static double factor_at(const JourneyFit *state, Point place)
{
    return origins_factor(&state->origins, journey_plane_place(&state->plane, place));
}

static void fill_rows(void *context, int task)
{
    const JourneyFill *fill = context;
    const JourneyFit *state = fill->fit;
    const Grid *grid = &fill->surface->grid;

    for (int row = task * ROWS_A_TASK; row < grid->rows && row < (task + 1) * ROWS_A_TASK; row++)
    {
        size_t first = (size_t)row * (size_t)grid->columns;
        double *origins = fill->own_decay.wide + first;

        for (int column = 0; column < grid->columns; column++)
            origins[column] *= factor_at(state, grid_center(grid, column, row));
        blend_scores(state->blend, fill->surface->wide + first, fill->decay.wide + first, origins,
                     (size_t)grid->columns);
        host_tick();
    }
}

static Surface decay_surface(const JourneyFit *state, bool own, const Grid *grid)
{
    Field field = decay_field(state, own, LEAST_SCALE * grid_cell_size(grid));
    Surface surface = surface_new(grid, true);

    engine_fill(&field, &surface);
    field_free(&field);
    return surface;
}

static Surface fill_journeys(const Fit *fit, const Map *map, Scale scale)
{
    const JourneyFit *state = fit->state;
    const Grid *grid = &map->grid;

    if (!state->has_journeys)
        return fit_fill(&state->base, map, scale);

    Surface surface = state->has_base ? fit_fill(&state->base, &(Map){*grid, NULL}, SCALE_RAW)
                                      : surface_new(grid, true);
    JourneyFill fill = {state, &surface, decay_surface(state, false, grid),
                        decay_surface(state, true, grid)};

    surface_convert(&surface, true);
    if (!state->has_base)
        host_copy(surface.wide, fill.decay.wide, grid_cells(grid) * sizeof(double));
    parallel_for((grid->rows + ROWS_A_TASK - 1) / ROWS_A_TASK, 30.0 * (double)grid_cells(grid),
                 fill_rows, &fill);
    surface_free(&fill.decay);
    surface_free(&fill.own_decay);
    surface_keep(&surface, map->inside);
    surface_finish(&surface, &(Scaling){.scale = scale, .tails_vanish = true, .wide = true});
    return surface;
}

static double *decay_at_places(const Fit *fit, bool own, const Point *places, size_t count)
{
    Field field = decay_field(fit->state, own, 0);
    double *sums = NEW(double, count);

    engine_at_places(&field, &fit->events->frame, places, count, sums);
    field_free(&field);
    return sums;
}

static void score_journeys(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    const JourneyFit *state = fit->state;

    if (state->has_base)
        state->base.model.kind->score(&state->base, places, count, log_scores);
    if (!state->has_journeys)
        return;

    double *decay = decay_at_places(fit, false, places, count);
    double *origins = decay_at_places(fit, true, places, count);

    for (size_t i = 0; i < count; i++)
    {
        log_scores[i] = state->has_base ? exp(log_scores[i]) : 0;
        origins[i] *= factor_at(state, places[i]);
        host_tick_at(i);
    }
    blend_scores(state->blend, log_scores, decay, origins, count);
    for (size_t i = 0; i < count; i++)
        log_scores[i] = log(log_scores[i]);
    host_free(decay);
    host_free(origins);
}

static Description describe_journeys(const Fit *fit)
{
    const JourneyFit *state = fit->state;
    Description base = state->has_base ? state->base.model.kind->describe(&state->base)
                                       : description_of("A Bayesian model of the anchor.");

    if (!state->has_journeys)
        return base;
    if (state->local_count == 0)
        return description_of("%s No solved crime lies near the series, so only the lengths of "
                              "the journeys to them are used.",
                              base.text);
    return description_of("%s It uses %d journeys to solved crimes, of a median length of %.0f m: "
                          "where those offenders lived, smoothed over %.0f m, and where those who "
                          "offended near these sites came from.",
                          base.text, state->local_count, state->plane.unit,
                          state->origins.all.bandwidth * state->plane.unit);
}

static const ModelKind journey_kind = {.meaning = MEANING_ANCHOR_DENSITY,
                                       .fit = fit_journeys,
                                       .plan_map = plan_journeys,
                                       .fill = fill_journeys,
                                       .score = score_journeys,
                                       .describe = describe_journeys};

bool model_takes_journeys(Model model)
{
    return model.kind == bayes_model(NULL).kind || model_types(model);
}

Model journey_model(Model base, const Journeys *journeys)
{
    JourneySettings *settings = NEW(JourneySettings, 1);
    const OffenderTypes *types = model_types(base);

    *settings = (JourneySettings){
        base, types ? typed_series(types) : ((const BayesModel *)base.settings)->series, journeys};
    return (Model){&journey_kind, settings};
}

Model model_without_journeys(Model model)
{
    return model.kind == &journey_kind ? ((const JourneySettings *)model.settings)->base : model;
}

double journeys_cost(const Fit *fit, double cells, double a_kernel)
{
    const JourneySettings *settings = fit->model.settings;
    const JourneyFit *state = fit->state;

    if (fit->model.kind != &journey_kind || !state->has_journeys)
        return 0;
    return 5e6 + 300.0 * settings->journeys->count +
           cells * (80 + 2 * DECAY_SCALES * state->site_count * a_kernel);
}

double fit_log_home_density(const Fit *fit, Point place)
{
    const JourneyFit *state = fit->state;

    if (fit->model.kind != &journey_kind || state->local_count == 0)
        return 0;
    return state->blend.trust *
           log(homes_at(&state->origins.all, journey_plane_place(&state->plane, place)).homes);
}

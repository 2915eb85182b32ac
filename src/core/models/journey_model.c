#include "core/models/journey_model.h"

#include "core/engine/vector.h"
#include "core/host/parallel.h"
#include "core/models/bayes.h"
#include "core/models/map_planning.h"
#include "core/models/offender_types.h"
#include "core/models/origins.h"

/* The journeys' decay counts half at this many offenders, and nothing at this many solved series.
 */
#define ENOUGH_CASES 20.0

/* c: the base cannot overrule a journey of a usual length, however tight the series. */
#define LEAST_BASE 0.02

#define MASS_OFF_MAP 0.015
#define LEAST_DENSITY 1e-300

/* In cells. A narrower kernel would be hit or missed by the cells' centres, by luck. */
#define LEAST_SCALE 0.5

enum
{
    MOST_DECAY_SITES = 1000,
    MOST_NEIGHBOUR_SITES = 64,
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
    Fit base;
    bool has_base, has_journeys;
    int local_count;
    JourneyPlane plane;
    JourneyDecay decay;
    double decay_power, base_power; /* t and e */
    Origins origins;
} JourneyFit;

typedef struct
{
    const JourneyFit *fit;
    Surface *surface;
    const double *decay; /* NULL if it does not count */
} JourneyFill;

/* All the sites, or an even sample of `most`. Their weights add up to 1. */
static FieldSource *sample_sites(const Events *events, int most, int *count)
{
    FieldSource *sites = NEW(FieldSource, most);
    double total = 0;

    for (int i = 0; i < events->site_count; i++)
        total += events->sites[i].weight;
    *count = 0;

    double due = 0.5 / most;

    for (int i = 0; i < events->site_count && *count < most; i++)
    {
        double share = greater(events->sites[i].weight / total, 1e-100);

        if (events->site_count > most)
        {
            double picks = greater(ceil((share - due) * most), 0);

            due += picks / most - share;
            share = picks / most;
        }
        if (share > 0)
            sites[(*count)++] = (FieldSource){events->sites[i].at, share};
        host_tick_at((size_t)i);
    }
    return sites;
}

static void fit_origins(JourneyFit *state, const LocalJourneys *local, const Events *events)
{
    int count = 0;
    FieldSource *sites = sample_sites(events, MOST_NEIGHBOUR_SITES, &count);

    for (int i = 0; i < count; i++)
        sites[i].at = journey_plane_place(&state->plane, sites[i].at);
    state->origins = origins_fit(local, &state->decay, sites, count);
    host_free(sites);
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

        double trust = state->decay.offenders / (state->decay.offenders + ENOUGH_CASES);

        state->decay_power =
            state->has_base ? trust * greater(1 - settings->solved_series / ENOUGH_CASES, 0) : 1;
        state->base_power =
            state->has_base ? 1 - state->decay_power * (1 + 1.0 / fit->events->site_count) / 2 : 0;
    }
    local_journeys_free(&local);
    return state->has_base || state->has_journeys;
}

static Map plan_journeys(Fit *fit, const GridOptions *options)
{
    JourneyFit *state = fit->state;

    if (state->decay_power < 0.5)
        return fit_plan_map(&state->base, options);

    double reach = journey_decay_reach(&state->decay, MASS_OFF_MAP) * state->plane.unit;

    return density_map(fit->events, options, events_area(fit->events, METRIC_EUCLIDEAN, reach));
}

/* The decay's probability in a square metre. No kernel is narrower than `least` metres. */
static Field decay_field(const Fit *fit, double least)
{
    const JourneyFit *state = fit->state;
    int count = 0;
    FieldSource *sites = sample_sites(fit->events, MOST_DECAY_SITES, &count);
    FieldSource *sources = NEW(FieldSource, count * DECAY_SCALES);
    double *widths = NEW(double, count *DECAY_SCALES);

    for (int i = 0; i < count * DECAY_SCALES; i++)
    {
        FieldSource site = sites[i / DECAY_SCALES];
        double width = greater(decay_scale(i % DECAY_SCALES) * state->plane.unit, least);
        double mass = site.weight * state->decay.shares[i % DECAY_SCALES];

        sources[i] = (FieldSource){site.at, greater(mass / width / width, LEAST_DENSITY)};
        widths[i] = width;
    }
    host_free(sites);
    return (Field){sources, count * DECAY_SCALES, decay_kernel(), METRIC_EUCLIDEAN, false, widths};
}

static void field_free(Field *field)
{
    host_free((void *)field->sources);
    host_free((void *)field->widths);
}

/* The logarithm of all but the origins. */
KERNEL double log_blend(double base, double decay, double decay_power, double base_power)
{
    return decay_power * vector_log(decay + LEAST_DENSITY, false) +
           base_power * vector_log(base + LEAST_BASE * decay_power * decay + LEAST_DENSITY, false);
}

KERNEL void blend_kernel(double *restrict scores, const double *restrict decay, int count,
                         double decay_power, double base_power, double log_gain)
{
    for (int i = 0; i < count; i++)
        scores[i] = vector_exp(log_blend(scores[i], decay[i], decay_power, base_power) + log_gain);
}

VECTOR_FUNCTION(blend_row, blend_kernel,
                (double *scores, const double *decay, int count, double decay_power,
                 double base_power, double log_gain),
                (scores, decay, count, decay_power, base_power, log_gain))

/* The powers need not add up to 1, so this keeps the blend a density in any unit of length. */
static double log_gain_of(const JourneyFit *state)
{
    return 2 * (state->decay_power + state->base_power - 1) * log(state->plane.unit);
}

static void fill_rows(void *context, int task)
{
    const JourneyFill *fill = context;
    const JourneyFit *state = fill->fit;
    const Grid *grid = &fill->surface->grid;

    for (int row = task * ROWS_A_TASK; row < grid->rows && row < (task + 1) * ROWS_A_TASK; row++)
    {
        size_t first = (size_t)row * (size_t)grid->columns;
        double *scores = fill->surface->wide + first;

        if (fill->decay)
            blend_row(scores, fill->decay + first, grid->columns, state->decay_power,
                      state->base_power, log_gain_of(state));
        for (int column = 0; column < grid->columns; column++)
            scores[column] *=
                origins_factor(&state->origins,
                               journey_plane_place(&state->plane, grid_center(grid, column, row)));
        host_tick();
    }
}

static Surface fill_journeys(const Fit *fit, const Map *map, Scale scale)
{
    const JourneyFit *state = fit->state;

    if (!state->has_journeys)
        return fit_fill(&state->base, map, scale);

    size_t cells = grid_cells(&map->grid);
    Surface surface = state->has_base ? fit_fill(&state->base, &(Map){map->grid, NULL}, SCALE_RAW)
                                      : surface_new(&map->grid, true);
    Surface decay = {0};

    surface_convert(&surface, true);
    if (state->decay_power > 0)
    {
        Field field = decay_field(fit, LEAST_SCALE * grid_cell_size(&map->grid));

        decay = surface_new(&map->grid, true);
        engine_fill(&field, &decay);
        field_free(&field);
    }
    if (!state->has_base)
        host_copy(surface.wide, decay.wide, cells * sizeof(double));
    parallel_for((map->grid.rows + ROWS_A_TASK - 1) / ROWS_A_TASK, 30.0 * (double)cells, fill_rows,
                 &(JourneyFill){state, &surface, state->has_base ? decay.wide : NULL});
    if (decay.wide)
        surface_free(&decay);
    surface_keep(&surface, map->inside);
    surface_finish(&surface, &(Scaling){.scale = scale, .tails_vanish = true, .wide = true});
    return surface;
}

static void score_journeys(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    const JourneyFit *state = fit->state;

    if (state->has_base)
        state->base.model.kind->score(&state->base, places, count, log_scores);
    if (!state->has_journeys)
        return;

    Field field = state->decay_power > 0 ? decay_field(fit, 0) : (Field){0};

    for (size_t i = 0; i < count; i++)
    {
        if (field.count > 0)
            log_scores[i] =
                log_gain_of(state) + log_blend(state->has_base ? exp(log_scores[i]) : 0,
                                               engine_at(&field, &fit->events->frame, places[i]),
                                               state->decay_power, state->base_power);
        log_scores[i] +=
            log(origins_factor(&state->origins, journey_plane_place(&state->plane, places[i])));
        host_tick();
    }
    field_free(&field);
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
                          state->origins.bandwidth * state->plane.unit);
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

double fit_log_home_density(const Fit *fit, Point place)
{
    const JourneyFit *state = fit->state;

    if (fit->model.kind != &journey_kind || state->local_count == 0)
        return 0;
    return log(origins_home_density(&state->origins, journey_plane_place(&state->plane, place)));
}

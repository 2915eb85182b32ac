#include "core/models/profile.h"

#include "core/host/host.h"
#include "core/models/field_scores.h"

ProfileOptions profile_defaults(void)
{
    return (ProfileOptions){.b = NAN, .f = DEFAULT_EXPONENT, .g = DEFAULT_EXPONENT};
}

/* All of the plan but its map. False if b cannot be derived. */
static bool settle_curve(const Events *events, const ProfileOptions *options, ProfilePlan *plan)
{
    bool derived = !options->decay && isnan(options->b);

    if (derived)
        events_refuse_strays(events, true);

    Metric metric = options->decay && options->decay->straight_lines && !options->metric_asked
                        ? METRIC_EUCLIDEAN
                        : events_metric(events, options->metric, options->metric_asked, derived);
    double b = derived ? default_buffer(events, metric) : options->b;

    *plan = (ProfilePlan){.curve = options->decay ? *options->decay
                                                  : curve_rossmo(b, options->f, options->g),
                          .metric = metric,
                          .combine = options->combine,
                          .derived = derived};
    return options->decay || !isnan(b);
}

static Map decay_map(const Events *events, const ProfilePlan *plan, const GridOptions *options)
{
    const Curve *curve = &plan->curve;
    double reach = curve->kind == CURVE_TABLE       ? curve->distances[curve->knots - 1]
                   : curve->kind == CURVE_LOGNORMAL ? curve->peak * exp(curve->scale)
                                                    : curve->peak + curve->scale;
    double margin = curve->peak;

    if (!options->area)
        events_refuse_strays(events, false);
    if (events->frame.srid != 0 && reach < 1 && options->cell_size == 0 && options->cells == 0)
        host_fail(FAULT_ARGUMENT,
                  "Lengths are metres in any SRID. To fit a curve to longitudes and latitudes, "
                  "measure them as geography. If it is right, give a cell_size.",
                  "decay falls away within %.3g m, so its lengths look like degrees", reach);
    /* One site and a curve that peaks on it: only the curve's own reach can size the map. */
    if (margin == 0 && events->site_count == 1)
        margin = reach;
    return density_map(events, options,
                       options->area ? box_empty() : default_area(events, plan->metric, margin));
}

/* Raises a derived b that is too small for the cells. */
static void plan_map(const Events *events, const GridOptions *grid_options, ProfilePlan *plan)
{
    double b = plan->curve.peak;

    if (plan->curve.kind != CURVE_ROSSMO)
    {
        plan->map = decay_map(events, plan, grid_options);
        return;
    }
    plan->map = profile_map(events, plan->metric, grid_options, &b, plan->derived, 0);
    plan->curve = curve_rossmo(b, plan->curve.f, plan->curve.g);
}

bool profile_plan(const Events *events, const ProfileOptions *options,
                  const GridOptions *grid_options, ProfilePlan *plan)
{
    if (!settle_curve(events, options, plan))
        return false;
    plan_map(events, grid_options, plan);
    return true;
}

Field profile_field(const Events *events, const ProfilePlan *plan)
{
    Events exact = events_unmerged(events);
    FieldSource *sources = NEW(FieldSource, exact.site_count);

    for (int i = 0; i < exact.site_count; i++)
    {
        sources[i] = (FieldSource){exact.sites[i].at, exact.sites[i].weight};
        host_tick_at((size_t)i);
    }
    return (Field){sources, exact.site_count, plan->curve, .metric = plan->metric};
}

Surface profile_surface(const Events *events, const ProfilePlan *plan, Scale scale)
{
    Field field = profile_field(events, plan);
    Surface surface = field_surface(field, &plan->map, plan->combine, scale);

    host_free((void *)field.sources);
    return surface;
}

static bool fit_profile(Fit *fit)
{
    fit->state = NEW(ProfilePlan, 1);
    return settle_curve(fit->events, fit->model.settings, fit->state);
}

static Map plan_profile(Fit *fit, const GridOptions *options)
{
    ProfilePlan *plan = fit->state;

    plan_map(fit->events, options, plan);
    return plan->map;
}

static Surface fill_profile(const Fit *fit, const Map *map, Scale scale)
{
    ProfilePlan plan = *(const ProfilePlan *)fit->state;

    plan.map = *map;
    return profile_surface(fit->events, &plan, scale);
}

static void score_profile(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    const ProfilePlan *plan = fit->state;
    Field field = profile_field(fit->events, plan);

    field_log_scores(field, &fit->events->frame, plan->combine, places, count, log_scores);
    host_free((void *)field.sources);
}

static Description describe_profile(const Fit *fit)
{
    static const char *const metrics[] = {"Manhattan", "straight-line", "Chebyshev"};
    static const char *const combined[] = {"added", "multiplied", "averaged geometrically"};
    const ProfilePlan *plan = fit->state;

    if (plan->curve.kind != CURVE_ROSSMO)
        return description_of("A decay curve of %s distance, %s over the events.",
                              metrics[plan->metric], combined[plan->combine]);
    return description_of("Rossmo's formula with b = %.4g%s, f = %g and g = %g, in %s distance, %s "
                          "over the events.",
                          plan->curve.peak, fit->events->frame.srid ? " m" : "", plan->curve.f,
                          plan->curve.g, metrics[plan->metric], combined[plan->combine]);
}

static const ModelKind profile_kind = {.meaning = MEANING_PRIORITY,
                                       .holds_state = true,
                                       .fit = fit_profile,
                                       .plan_map = plan_profile,
                                       .fill = fill_profile,
                                       .score = score_profile,
                                       .describe = describe_profile};

Model profile_model(const ProfileOptions *options)
{
    return (Model){&profile_kind, options};
}

bool model_is_profile(Model model)
{
    return model.kind == &profile_kind;
}

double profile_reach(Model model)
{
    const ProfileOptions *options = model.settings;

    if (!model_is_profile(model))
        return 0;
    if (options->decay)
        return 2 * greater(options->decay->peak, options->decay->scale);
    return isnan(options->b) ? 0 : 2 * options->b;
}

ProfilePlan *fit_profile_plan(const Fit *fit)
{
    return fit->model.kind == &profile_kind ? fit->state : NULL;
}

bool fit_has_rossmo_curve(const Fit *fit)
{
    return fit_profile_plan(fit) && fit_profile_plan(fit)->curve.kind == CURVE_ROSSMO;
}

ProfilePlan *fit_rossmo_sum(const Fit *fit)
{
    ProfilePlan *plan = fit->state;

    return fit_has_rossmo_curve(fit) && plan->combine == COMBINE_SUM ? plan : NULL;
}

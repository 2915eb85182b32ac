#include "core/studies/refit.h"

#include "core/models/journey_model.h"
#include "core/models/offender_types.h"
#include "core/models/profile.h"
#include "core/studies/event_surfaces.h"

static const MixtureOptions *mixture_options(Model model)
{
    return model.kind == mixture_model(NULL).kind ? model.settings : NULL;
}

const Mixture *fitted_mixture(const Fit *fit)
{
    return mixture_options(fit->model) ? fit->state : NULL;
}

Model model_with_background(Model model, const Background *background)
{
    if (!mixture_options(model))
        return model;

    MixtureOptions *options = NEW(MixtureOptions, 1);

    *options = *mixture_options(model);
    options->background = background;
    return mixture_model(options);
}

const Background *model_background(Model model)
{
    return mixture_options(model) ? mixture_options(model)->background : NULL;
}

Model model_for_part(Model model, const Events *part)
{
    const Background *whole = model_background(model);

    if (!whole)
        return model;

    Background *pooled = NEW(Background, 1);

    /* Sites that joined the background go with their events. */
    *pooled = background_pool(part, &(Events){.frame = part->frame,
                                              .sites = whole->places,
                                              .site_count = whole->count - whole->joined});
    return model_with_background(model, pooled);
}

/* The engine interpolates less the more of the earth a grid spans. */
static double cost_of_a_term(const Grid *grid)
{
    double turn = grid->frame.ground == GROUND_PLANE ? (double)INFINITY : grid->frame.turn;

    return 0.1 + 15 * grid->columns * grid->cell_width / turn;
}

double profile_cost(const Events *events, Metric metric, const Grid *grid)
{
    double cells = (double)grid_cells(grid);
    double a_site = metric == METRIC_EUCLIDEAN ? cost_of_a_term(grid) * cells
                                               : 4.0 * (grid->columns + grid->rows);

    return 1.5 * cells + events->site_count * (a_site + 500);
}

static double cost_of_a_kernel(const Grid *grid)
{
    return 6 * cost_of_a_term(grid);
}

double bayes_cost(const Events *events, const Grid *grid)
{
    return 1.5e5 + (double)grid_cells(grid) * (3 + cost_of_a_kernel(grid) * events->site_count) +
           5e3 * events->site_count;
}

double refit_cost(const Fit *fit, const Grid *grid)
{
    const ProfilePlan *plan = fit_profile_plan(fit);
    double sites = fit->events->site_count;

    if (fit_rossmo_sum(fit))
        return profile_cost(fit->events, plan->metric, grid);
    if (plan)
        return 3 * profile_cost(fit->events, METRIC_EUCLIDEAN, grid);
    if (model_background(fit->model))
        return 3e7 + 8e5 * sites + 5e4 * model_background(fit->model)->count;
    if (fitted_mixture(fit))
        return (isnan(mixture_options(fit->model)->sigma) ? 1.05e6 : 5e5) * sites *
                   (1 + sites / 300) +
               100 * (double)grid_cells(grid);

    const OffenderTypes *types = model_types(model_without_journeys(fit->model));

    return (types ? types->count : 1) * bayes_cost(fit->events, grid) +
           journeys_cost(fit, (double)grid_cells(grid), cost_of_a_kernel(grid));
}

double jackknife_cost(const Fit *fit, const Grid *grid)
{
    double count = fit->events->count;

    return 4 * count * (double)grid_cells(grid) +
           (fit_rossmo_sum(fit) ? lesser(count, FEW_EVENTS) : count) * refit_cost(fit, grid);
}

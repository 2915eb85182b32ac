#include "core/studies/variants.h"

#include "core/host/parallel.h"
#include "core/models/bayes.h"
#include "core/models/mixture.h"
#include "core/models/profile.h"
#include "core/readers/places.h"
#include "core/studies/sensitivity.h"
#include "core/studies/refit.h"

typedef struct
{
    const VariantStudy *study;
    Variant *variant;
    bool made;
} VariantWork;

static bool is_same_model(Model one, Model other)
{
    return one.kind == other.kind && one.settings == other.settings;
}

int list_variants(const Fit *fit, Variant variants[MAX_VARIANTS])
{
    static const double scatter_factors[] = {0.7, 1.4};
    SensitivityOptions options = sensitivity_defaults();
    const Mixture *mixture = fitted_mixture(fit);
    int count = 0;

    if (fit->model.kind->meaning == MEANING_NEXT_EVENT_DENSITY)
    {
        if (!is_same_model(fit->model, forecast_model(&default_model)))
            variants[count++] = (Variant){.kind = VARIANT_FORECAST};
        return count;
    }
    for (int i = 0; fit_has_rossmo_curve(fit) && i < options.factor_count; i++)
        variants[count++] =
            (Variant){.kind = VARIANT_BUFFER,
                      .factor = options.factors[i],
                      .metres = options.factors[i] * fit_profile_plan(fit)->curve.peak};
    for (int i = 0; mixture && i < 2; i++)
        variants[count++] =
            (Variant){.kind = VARIANT_SCATTER,
                      .factor = scatter_factors[i],
                      .metres = scatter_factors[i] * mixture->sigma * mixture->unit};
    if (!fit_has_rossmo_curve(fit))
        variants[count++] = (Variant){.kind = VARIANT_ROSSMO};
    if (!is_same_model(fit->model, bayes_model(&default_model)))
        variants[count++] = (Variant){.kind = VARIANT_BAYES};
    return count;
}

double variant_cost(const VariantStudy *study, const Variant *variant)
{
    const Grid *grid = &study->map->grid;
    const Events *events = study->fit->events;

    /* A mixture is quicker once its sigma is given. */
    if (variant->kind == VARIANT_SCATTER)
        return 0.6 * refit_cost(study->fit, grid);
    return 10 * (double)grid_cells(grid) + (variant->factor > 0 ? refit_cost(study->fit, grid)
                                            : variant->kind == VARIANT_ROSSMO
                                                ? profile_cost(events, METRIC_MANHATTAN, grid)
                                                : bayes_cost(events, grid));
}

/* Its settings are in the task's own memory. */
static bool fit_variant(const Fit *usual, const Variant *variant, Fit *fit)
{
    if (variant->kind == VARIANT_BUFFER)
    {
        ProfilePlan *plan = NEW(ProfilePlan, 1);

        *plan = *fit_profile_plan(usual);
        plan->curve = curve_rossmo(variant->metres, plan->curve.f, plan->curve.g);
        *fit = *usual;
        fit->state = plan;
        return true;
    }
    if (variant->kind == VARIANT_SCATTER)
    {
        MixtureOptions *options = NEW(MixtureOptions, 1);

        *options = *(const MixtureOptions *)usual->model.settings;
        options->sigma = variant->metres;
        return model_fit(mixture_model(options), usual->events, fit);
    }
    if (variant->kind == VARIANT_ROSSMO)
    {
        ProfileOptions *options = NEW(ProfileOptions, 1);

        *options = profile_defaults();
        return model_fit(profile_model(options), usual->events, fit);
    }
    return model_fit(
        (variant->kind == VARIANT_BAYES ? bayes_model : forecast_model)(&default_model),
        usual->events, fit);
}

/* By the score at the place itself, as in the list of people. NaN off the surface. */
static double ground_to_reach(const Fit *fit, const Surface *surface, Point place)
{
    size_t cell = grid_cell_at(&surface->grid, place);
    double score = cell_score(surface, cell);
    double logs[2];

    if (!(score > 0))
        return NAN;
    fit_log_scores(fit, (Point[]){place, cell_center(&surface->grid, cell)}, 2, logs);

    double area = zone_measure(surface, band_from(score * exp(logs[0] - logs[1]))).area;

    return greater(area, grid_cell_area(&surface->grid, cell_row(&surface->grid, cell)));
}

static void measure(void *context, int task)
{
    VariantWork *work = context;
    const VariantStudy *study = work->study;
    Fit fit;

    (void)task;
    if (!fit_variant(study->fit, work->variant, &fit))
        return;

    Surface surface = fit_fill(&fit, study->map, SCALE_RELATIVE);

    work->variant->influence = baseline_compare(&study->baseline, &surface);
    work->variant->search_area =
        study->watched ? ground_to_reach(&fit, &surface, *study->watched) : (double)NAN;
    work->made = true;
}

bool measure_variant(const VariantStudy *study, Variant *variant)
{
    VariantWork work = {study, variant, false};
    Failure failure;

    return task_succeeds(measure, &work, &failure) && work.made;
}

#include "core/models/discriminant.h"

#include "core/geometry/point.h"
#include "core/host/host.h"
#include "core/host/sort.h"

/* Features are logarithms or ratios. One that never varies must not decide everything. */
#define LEAST_VARIANCE 0.0025

enum
{
    FOLDS = 10,
    SHRINKAGES = 5,
    POWERS = 8,
    NO_FOLD = -1
};

/* Ties go to the first, which is the most cautious. */
static const double shrinkages[SHRINKAGES] = {1, 0.3, 0.1, 0.03, 0.01};
static const double powers[POWERS] = {0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 1};

/* `covariance` holds sums of squares here. */
typedef struct
{
    NormalClass classes[MAX_CLASSES];
    double pooled[FEATURES][FEATURES];
} ClassMoments;

typedef struct
{
    double loss;
    int right, tried;
} Validation;

bool normal_class_prepare(NormalClass *normal)
{
    normal->log_height = 0;
    for (int i = 0; i < FEATURES; i++)
        for (int j = 0; j <= i; j++)
        {
            double rest = normal->covariance[i][j];

            for (int k = 0; k < j; k++)
                rest -= normal->root[i][k] * normal->root[j][k];
            if (i == j && !(rest > 1e-12))
                return false;
            normal->root[i][j] = i == j ? sqrt(rest) : rest / normal->root[j][j];
            normal->log_height -= i == j ? log(rest) / 2 : 0;
        }
    return true;
}

static double log_density(const NormalClass *normal, const double *features)
{
    double whitened[FEATURES];
    double square = 0;

    for (int i = 0; i < FEATURES; i++)
    {
        whitened[i] = features[i] - normal->mean[i];
        for (int k = 0; k < i; k++)
            whitened[i] -= normal->root[i][k] * whitened[k];
        whitened[i] /= normal->root[i][i];
        square += whitened[i] * whitened[i];
    }
    return normal->log_height - lesser(square, 1e300) / 2;
}

/* Relative to the greatest. */
static void log_densities(const Discriminant *discriminant, const double *features, double *logs)
{
    double kept[FEATURES];
    double most = -INFINITY;

    for (int i = 0; i < FEATURES; i++)
        kept[i] = clamped(features[i], discriminant->low[i], discriminant->high[i]);
    for (int k = 0; k < discriminant->count; k++)
    {
        const NormalClass *normal = &discriminant->classes[k];

        logs[k] = normal->cases > 0 ? log_density(normal, kept) : -1e300;
        most = greater(most, logs[k]);
    }
    for (int k = 0; k < discriminant->count; k++)
        logs[k] -= most;
}

/* n cases cannot show a mistake rarer than about 1 in n, so that much is left to the prior. */
static void posterior(const Discriminant *discriminant, const double *logs, double power,
                      double *probabilities)
{
    double total = 0;
    double cases = 0;

    for (int k = 0; k < discriminant->count; k++)
    {
        probabilities[k] = discriminant->classes[k].cases * exp(power * logs[k]);
        total += probabilities[k];
        cases += discriminant->classes[k].cases;
    }
    for (int k = 0; k < discriminant->count; k++)
        probabilities[k] =
            (cases * probabilities[k] / total + discriminant->classes[k].cases / cases) /
            (cases + 1);
}

void discriminant_probabilities(const Discriminant *discriminant, const double *features,
                                double *probabilities)
{
    double logs[MAX_CLASSES];

    log_densities(discriminant, features, logs);
    posterior(discriminant, logs, discriminant->power, probabilities);
}

/* Of the cases outside a fold, by Welford's updates. */
static void find_moments(const LabelledCase *cases, int count, int fold, ClassMoments *moments)
{
    int used = 0;

    memset(moments, 0, sizeof *moments);
    for (int c = 0; c < count; c++)
    {
        NormalClass *normal = &moments->classes[cases[c].label];
        double gaps[FEATURES];

        if (c % FOLDS == fold)
            continue;
        used++;
        normal->cases++;
        for (int i = 0; i < FEATURES; i++)
        {
            gaps[i] = cases[c].features[i] - normal->mean[i];
            normal->mean[i] += gaps[i] / normal->cases;
        }
        for (int i = 0; i < FEATURES; i++)
            for (int j = 0; j < FEATURES; j++)
                normal->covariance[i][j] += gaps[i] * gaps[j] * (1 - 1.0 / normal->cases);
        host_tick_at((size_t)c);
    }
    for (int k = 0; k < MAX_CLASSES && used > 0; k++)
        for (int i = 0; i < FEATURES; i++)
            for (int j = 0; j < FEATURES; j++)
                moments->pooled[i][j] += moments->classes[k].covariance[i][j] / used;
}

static void set_classes(Discriminant *discriminant, const ClassMoments *moments)
{
    double shrinkage = discriminant->shrinkage;

    for (int k = 0; k < discriminant->count; k++)
    {
        NormalClass *normal = &discriminant->classes[k];
        bool own = discriminant->quadratic && moments->classes[k].cases > 2;

        *normal = moments->classes[k];
        for (int i = 0; i < FEATURES; i++)
        {
            for (int j = 0; j < FEATURES; j++)
                normal->covariance[i][j] =
                    (1 - shrinkage) *
                    (own ? normal->covariance[i][j] / (normal->cases - 1) : moments->pooled[i][j]);
            normal->covariance[i][i] += shrinkage * greater(moments->pooled[i][i], LEAST_VARIANCE);
        }
        normal_class_prepare(normal);
    }
}

static void validate_case(const Discriminant *trained, const LabelledCase *held_out,
                          Validation *by_power)
{
    double logs[MAX_CLASSES];
    double probabilities[MAX_CLASSES] = {0};

    if (trained->classes[held_out->label].cases == 0)
        return;
    log_densities(trained, held_out->features, logs);
    for (int p = 0; p < POWERS; p++)
    {
        int best = 0;

        posterior(trained, logs, powers[p], probabilities);
        for (int k = 1; k < trained->count; k++)
            best = probabilities[k] > probabilities[best] ? k : best;
        by_power[p].loss -= log(probabilities[held_out->label]);
        by_power[p].right += best == held_out->label;
        by_power[p].tried++;
    }
    host_tick();
}

static void set_form(Discriminant *discriminant, int form)
{
    discriminant->quadratic = form >= SHRINKAGES;
    discriminant->shrinkage = shrinkages[form % SHRINKAGES];
}

static void choose_form(Discriminant *discriminant, const LabelledCase *cases, int count,
                        ClassMoments *moments)
{
    Validation results[2 * SHRINKAGES][POWERS] = {0};
    int totals[MAX_CLASSES] = {0};
    double least = INFINITY;

    for (int c = 0; c < count; c++)
        totals[cases[c].label]++;
    for (int fold = 0; fold < FOLDS; fold++)
    {
        find_moments(cases, count, fold, moments);
        for (int form = 0; form < 2 * SHRINKAGES; form++)
        {
            set_form(discriminant, form);
            set_classes(discriminant, moments);
            /* Otherwise a held-out case would make its own class rarer, and guessing look bad. */
            for (int k = 0; k < discriminant->count; k++)
                discriminant->classes[k].cases = moments->classes[k].cases > 0 ? totals[k] : 0;
            for (int c = fold; c < count; c += FOLDS)
                validate_case(discriminant, &cases[c], results[form]);
        }
    }
    for (int form = 0; form < 2 * SHRINKAGES; form++)
        for (int p = 0; p < POWERS; p++)
        {
            const Validation *result = &results[form][p];
            /* The best of many tries flatters itself, so confidence has to earn its place. */
            double loss = result->loss + 2 * powers[p];

            if (loss < least - 1e-9)
            {
                least = loss;
                set_form(discriminant, form);
                discriminant->power = powers[p];
                discriminant->accuracy = result->right / greater(result->tried, 1);
            }
        }
}

/* By class, and within one as if at random, so that every tenth case makes a stratified fold. */
static LabelledCase *in_fold_order(const LabelledCase *cases, int count)
{
    Keyed *order = NEW(Keyed, count);
    LabelledCase *sorted = NEW(LabelledCase, count);

    for (int c = 0; c < count; c++)
    {
        double mixed = 0;

        for (int i = 0; i < FEATURES; i++)
            mixed += cases[c].features[i] * sqrt(i + 2);
        order[c] = (Keyed){4 * cases[c].label + sin(10 * mixed), (size_t)c};
        host_tick_at((size_t)c);
    }
    sort_keyed(order, (size_t)count);
    for (int c = 0; c < count; c++)
        sorted[c] = cases[order[c].index];
    host_free(order);
    return sorted;
}

Discriminant discriminant_fit(const LabelledCase *cases, int count, int classes)
{
    Discriminant discriminant = {.count = classes, .classes = NEW(NormalClass, classes)};
    LabelledCase *sorted = in_fold_order(cases, count);
    ClassMoments *moments = NEW(ClassMoments, 1);

    for (int i = 0; i < FEATURES; i++)
    {
        discriminant.low[i] = discriminant.high[i] = count > 0 ? cases[0].features[i] : 0;
        for (int c = 1; c < count; c++)
        {
            discriminant.low[i] = lesser(discriminant.low[i], cases[c].features[i]);
            discriminant.high[i] = greater(discriminant.high[i], cases[c].features[i]);
        }
        host_tick();
    }
    choose_form(&discriminant, sorted, count, moments);
    find_moments(sorted, count, NO_FOLD, moments);
    set_classes(&discriminant, moments);
    host_free(moments);
    host_free(sorted);
    return discriminant;
}

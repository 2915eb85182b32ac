#include "core/models/calibration.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/host/limits.h"
#include "core/host/parallel.h"
#include "core/models/cluster_density.h"
#include "core/models/kernel_density.h"
#include "core/models/likelihood_ascent.h"

/* The prior's standard deviations: of a size's logarithm, a share's log odds, and a power. */
#define SIZE_DEVIATION 1.0
#define SHARE_DEVIATION 1.5
#define POWER_DEVIATION 0.7

/* The same for a forecast, whose trials overlap and so say less than their number suggests. */
#define FORECAST_POWER_DEVIATION 0.3

/* No search starts nearer than this share of a parameter's range to its end, where it would stick.
 */
#define RANGE_MARGIN 0.02

/* In prior deviations: the step over which a slope is measured. */
#define SLOPE_STEP 0.01

/* Per square spread. One wrongly geocoded anchor can cost no more than this allows. */
#define LEAST_DENSITY 1e-12

/* An agency's series have a usual size. The pull toward it starts here, once that size is known. */
#define USUAL_PULL 0.7
#define SERIES_TO_KNOW_SIZE 5.0

/* A prior's usual spread or journey counts as this many trials. */
#define PRIOR_TRIALS 2.0

enum
{
    MOST_TRIALS = 6000, /* more would only take longer */
    TRIALS_A_TASK = 16
};

/* One question's trials, and the parts of the model that answer it. */
typedef struct
{
    SolvedCases trials;
    BayesModel start;
    const ModelPart *kernels;
    bool has_cluster;
    double power_deviation;
} Lesson;

/* One pass over the trials: under a model, and then under one with each unknown nudged in turn. */
typedef struct
{
    const Lesson *lesson;
    BayesModel models[MOST_ASCENT_UNKNOWNS + 1];
    double *logs, *slopes;
} LessonPass;

static int unknown_count(const Lesson *lesson)
{
    return lesson->kernels->count + (lesson->has_cluster ? cluster_part.count : 0);
}

/* An unknown of 0 gives about `start`, and no unknown leaves the parameter's range. */
static double moved(const Lesson *lesson, const Parameter *parameter, double start, double unknown)
{
    bool size = parameter->low > 0;
    double low = size ? log(parameter->low) : parameter->low;
    double span = (size ? log(parameter->high) : parameter->high) - low;
    double place =
        clamped(((size ? log(start) : start) - low) / span, RANGE_MARGIN, 1 - RANGE_MARGIN);
    /* The logistic curve's slope is a quarter at its middle. */
    double deviation = size      ? 4 * SIZE_DEVIATION / span
                       : low < 0 ? 4 * lesson->power_deviation / span
                                 : SHARE_DEVIATION;
    double value = low + span / (1 + (1 / place - 1) * exp(-deviation * unknown));

    return clamped(size ? exp(value) : value, parameter->low, parameter->high);
}

/* The kernels' unknowns come first. `nudged` is one of them all, or -1. */
static BayesModel model_at(const Lesson *lesson, const double *unknowns, int nudged)
{
    BayesModel model = lesson->start;

    for (int i = 0; i < unknown_count(lesson); i++)
    {
        bool of_kernels = i < lesson->kernels->count;
        const ModelPart *part = of_kernels ? lesson->kernels : &cluster_part;
        int index = of_kernels ? i : i - lesson->kernels->count;
        double *value = parameter_in(&model, part, index);

        *value = moved(lesson, &part->parameters[index], *value,
                       unknowns[i] + (i == nudged ? SLOPE_STEP : 0));
    }
    return model;
}

static double kernels_at_answer(const Lesson *lesson, const BayesModel *model,
                                const SolvedCase *trial)
{
    Kernels kernels =
        kernels_of(&trial->series, kernel_part(model, lesson->kernels), model->usual_spread);
    double density = kernels_density(&kernels, trial->answer);

    host_free(kernels.items);
    return density;
}

static double cluster_at_answer(const BayesModel *model, const SolvedCase *trial)
{
    ClusterDensity cluster = cluster_of(&trial->series, &model->cluster, model->usual_spread);
    double density = 0;

    cluster_densities(&cluster, &(PlaceBlock){1, {trial->answer.x}, {trial->answer.y}}, &density);
    host_free(cluster.sources);
    return density;
}

static double log_mixed(const Lesson *lesson, const BayesModel *model, double of_kernels,
                        double of_cluster)
{
    double share = lesson->has_cluster ? model->cluster.share : 0;

    return log(LEAST_DENSITY + (1 - share) * of_kernels + share * of_cluster);
}

/* Most series have no times or no repeats, and most of the work is then saved. */
static bool can_matter(const StandardizedSeries *series, const Emphasis *one, const Emphasis *other)
{
    return (one->recency == other->recency || series->dated) &&
           (one->repeats == other->repeats || series->weighted);
}

static void measure_trial(const LessonPass *pass, size_t index)
{
    const Lesson *lesson = pass->lesson;
    const BayesModel *model = pass->models;
    const SolvedCase *trial = &lesson->trials.items[index];
    int unknowns = unknown_count(lesson);
    double of_kernels = kernels_at_answer(lesson, model, trial);
    double of_cluster = lesson->has_cluster ? cluster_at_answer(model, trial) : 0;

    pass->logs[index] = log_mixed(lesson, model, of_kernels, of_cluster);
    for (int i = 0; pass->slopes && i < unknowns; i++)
    {
        const BayesModel *nudged = &pass->models[i + 1];
        bool moves_kernels =
            i < lesson->kernels->count &&
            can_matter(&trial->series, &kernel_part(model, lesson->kernels)->emphasis,
                       &kernel_part(nudged, lesson->kernels)->emphasis);
        bool moves_cluster =
            i >= lesson->kernels->count && nudged->cluster.share == model->cluster.share &&
            can_matter(&trial->series, &model->cluster.emphasis, &nudged->cluster.emphasis);
        double changed = log_mixed(
            lesson, nudged, moves_kernels ? kernels_at_answer(lesson, nudged, trial) : of_kernels,
            moves_cluster ? cluster_at_answer(nudged, trial) : of_cluster);

        pass->slopes[index * (size_t)unknowns + (size_t)i] =
            (changed - pass->logs[index]) / SLOPE_STEP;
    }
    host_tick();
}

static void measure_some(void *context, int task)
{
    const LessonPass *pass = context;
    size_t first = (size_t)task * TRIALS_A_TASK;

    for (size_t i = first; i < pass->lesson->trials.count && i < first + TRIALS_A_TASK; i++)
        measure_trial(pass, i);
}

static void measure_lesson(const void *context, const double *unknowns, double *logs,
                           double *slopes)
{
    const Lesson *lesson = context;
    LessonPass pass = {.lesson = lesson};
    int trials = (int)lesson->trials.count;
    int models = slopes ? unknown_count(lesson) + 1 : 1;

    pass.logs = logs;
    pass.slopes = slopes;
    for (int i = 0; i < models; i++)
        pass.models[i] = model_at(lesson, unknowns, i - 1);
    parallel_for((trials + TRIALS_A_TASK - 1) / TRIALS_A_TASK,
                 (lesson->has_cluster ? 3000.0 : 400.0) * models * trials, measure_some, &pass);
}

static BayesModel learn(const Lesson *lesson)
{
    double unknowns[MOST_ASCENT_UNKNOWNS] = {0};
    double *weights = NEW(double, lesson->trials.count);

    for (size_t i = 0; i < lesson->trials.count; i++)
        weights[i] = lesson->trials.items[i].weight;
    likelihood_ascend(&(Likelihood){(int)lesson->trials.count, unknown_count(lesson), weights,
                                    lesson, measure_lesson},
                      unknowns);
    host_free(weights);
    return model_at(lesson, unknowns, -1);
}

/* The geometric mean of the trials' spreads or journeys and of a prior's, which may be 0 for none.
 */
static double usual_length(const SolvedCases *trials, double prior)
{
    double total = prior > 0 ? PRIOR_TRIALS : 0;
    double logs = prior > 0 ? total * log(prior) : 0;

    for (size_t i = 0; i < trials->count; i++)
    {
        const SolvedCase *trial = &trials->items[i];
        double length = trial->series.count > 0 ? trial->series.spread : trial->answer.x;

        if (length > 0)
        {
            logs += trial->weight * log(length);
            total += trial->weight;
        }
    }
    return total > 0 ? clamped(exp(logs / total), MIN_DISTANCE, MAX_COORDINATE) : 0;
}

static void learn_one_site(const Casebook *casebook, BayesModel *model)
{
    SolvedCases trials = cases_in_order(&casebook->journeys, MOST_TRIALS);

    model->usual_journey = usual_length(&trials, model->usual_journey);
    if (model->usual_journey > 0)
    {
        StandardizedSeries site = standardize_one_site(&(Frame){0}, model->usual_journey);

        for (size_t i = 0; i < trials.count; i++)
        {
            trials.items[i].series = site;
            trials.items[i].answer.x = lesser(trials.items[i].answer.x / site.spread, 1e30);
        }
        *model = learn(&(Lesson){trials, *model, &one_site_part, false, POWER_DEVIATION});
        standardized_free(&site);
    }
    host_free(trials.items);
}

static double starting_pull(const SolvedCases *trials)
{
    return USUAL_PULL * (double)trials->count / ((double)trials->count + SERIES_TO_KNOW_SIZE);
}

static void round_number(double *value)
{
    char digits[16];

    (void)snprintf(digits, sizeof digits, "%.3g", *value);
    *value = strtod(digits, NULL);
}

/* More digits would be noise. A back-test then tries the very model that a user would store. */
static BayesModel rounded(BayesModel model)
{
    const ModelPart *parts[] = {&cluster_part, &anchor_part, &one_site_part, &next_event_part};

    round_number(&model.usual_spread);
    round_number(&model.usual_journey);
    for (size_t part = 0; part < sizeof parts / sizeof(const ModelPart *); part++)
        for (int i = 0; i < parts[part]->count; i++)
            round_number(parameter_in(&model, parts[part], i));
    return model;
}

BayesModel calibrate(const Casebook *casebook, const BayesModel *prior)
{
    BayesModel model = prior ? *prior : default_model;
    SolvedCases anchors = cases_in_order(&casebook->anchors, MOST_TRIALS);
    SolvedCases next_events = cases_in_order(&casebook->next_events, MOST_TRIALS);
    const SolvedCases *sized = anchors.count > 0 ? &anchors : &next_events;

    model.series = casebook->series;
    if (sized->count > 0)
        model.usual_spread = usual_length(sized, prior ? prior->usual_spread : 0);
    if (anchors.count > 0)
    {
        if (!prior)
            model.anchor.pull = model.cluster.pull = starting_pull(sized);
        model = learn(&(Lesson){anchors, model, &anchor_part, true, POWER_DEVIATION});
    }
    if (next_events.count > 0)
    {
        if (!prior)
            model.next_event.pull = starting_pull(sized);
        model =
            learn(&(Lesson){next_events, model, &next_event_part, false, FORECAST_POWER_DEVIATION});
    }
    if (casebook->journeys.count > 0)
        learn_one_site(casebook, &model);
    host_free(next_events.items);
    host_free(anchors.items);
    return rounded(model);
}

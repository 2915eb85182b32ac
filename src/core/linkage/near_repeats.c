/*
 * Neighbours on the ground are closer in time than chance allows, to the extent that the pool holds
 * series. So each choice of two falloffs and a number of links gives a likelihood to the
 * neighbours' gaps in time, given their places. The best falloffs are taken, and the mean number
 * under them.
 */
#include "core/linkage/near_repeats.h"

#include "core/host/host.h"
#include "core/linkage/crowding.h"

enum
{
    SHAPES = 3, /* for each separation; the first is the default */
    COUNTS = 10,
    PAIRS_A_BAND = 2000
};

/* Its multiples fill the range from 0 to 1 most evenly. */
#define GOLDEN_SHARE 0.6180339887498949

#define MOST_LIKENESS 100.0 /* so that one odd pair does not decide a mean */

/* What a wider shape must gain in log-likelihood. */
#define WIDENING_COST 1.5

/* Scales are in the default's. */
static const Falloff wider_shapes[SEPARATIONS][SHAPES - 1] = {{{3, 3.5, 1e-7}, {10, 6, 1e-7}},
                                                              {{5, 2.2, 0.01}, {20, 4, 0.003}}};

static const double link_counts[COUNTS] = {0.3, 0.45, 0.65, 0.9, 1.2, 1.6, 2.1, 2.8, 3.7, 5};
static const double link_count_prior[COUNTS] = {1, 2, 3, 4, 5, 5, 4, 3, 2, 1};

typedef struct
{
    const Pool *pool;
    Falloff shapes[SEPARATIONS][SHAPES];
    CrowdingGauge gauges[SEPARATIONS][SHAPES];
    double by_chance[SHAPES];                       /* the mean falloff in time over all pairs */
    double log_likelihoods[SHAPES][SHAPES][COUNTS]; /* by shape in space, then in time */
} NearRepeatFit;

/* Adds the pairs that are from `first_lag` up to `end_lag` steps apart in the order of time. */
static void add_lags(NearRepeatFit *fit, const Keyed *order, int dated, int first_lag, int end_lag)
{
    double lags = end_lag - first_lag;
    double pairs = lags * (dated - (first_lag + end_lag - 1) / 2.0);
    int draws = (int)lesser(dated - first_lag, PAIRS_A_BAND);
    double weight = pairs / draws / (dated * (dated - 1.0) / 2);

    for (int i = 0; i < draws; i++)
    {
        int lag = first_lag + (int)(lags * fmod((i + 0.5) * GOLDEN_SHARE, 1));
        int one = (int)((i + 0.5) * (dated - lag) / draws);
        double days = incident_separation(fit->pool, APART_IN_TIME, (int)order[one].index,
                                          (int)order[one + lag].index);

        for (int shape = 0; shape < SHAPES; shape++)
            fit->by_chance[shape] += weight * gauge_at(&fit->gauges[APART_IN_TIME][shape], days);
    }
}

/*
 * An error of 1% here moves the number of links by far more, so random pairs will not do. Pairs
 * with a like number of incidents between them have like gaps, and each such band is sampled
 * evenly.
 */
static void measure_chance(NearRepeatFit *fit, const Keyed *order)
{
    int dated = fit->pool->count;

    while (dated > 0 && isinf(order[dated - 1].key))
        dated--;
    for (int shape = 0; shape < SHAPES; shape++)
        fit->by_chance[shape] = dated > 1 ? 0 : 1;
    for (int first_lag = 1, end_lag = 0; first_lag < dated; first_lag = end_lag)
    {
        end_lag = (int)lesser(first_lag + 1 + first_lag / 4.0, dated);
        add_lags(fit, order, dated, first_lag, end_lag);
        host_tick();
    }
}

/* One incident's few dozen pairs, whose product cannot overflow. */
static void observe_neighbours(NearRepeatFit *fit, int in_space, const IncidentPair *pairs,
                               int count)
{
    const Pool *pool = fit->pool;
    const CrowdingGauge *gauge = &fit->gauges[APART_IN_SPACE][in_space];
    double base = prior_odds(pool, 1) / exp(crowding_at(gauge, pool->ground.points[pairs->one]));
    double products[SHAPES][COUNTS];

    for (int i = 0; i < SHAPES * COUNTS; i++)
        products[i / COUNTS][i % COUNTS] = 1;
    for (const IncidentPair *pair = pairs; pair < pairs + count; pair++)
    {
        double days = incident_separation(pool, APART_IN_TIME, pair->one, pair->other);
        double odds = base * gauge_at(gauge, incident_separation(pool, APART_IN_SPACE, pair->one,
                                                                 pair->other));

        for (int shape = 0; shape < SHAPES && !isnan(days); shape++)
        {
            double likeness =
                lesser(gauge_at(&fit->gauges[APART_IN_TIME][shape], days) / fit->by_chance[shape],
                       MOST_LIKENESS);

            for (int i = 0; i < COUNTS; i++)
                products[shape][i] *=
                    (1 + odds * link_counts[i] * likeness) / (1 + odds * link_counts[i]);
        }
    }
    for (int i = 0; i < SHAPES * COUNTS; i++)
        fit->log_likelihoods[in_space][i / COUNTS][i % COUNTS] +=
            pairs->weight * log(products[i / COUNTS][i % COUNTS]);
}

static void take_best(const NearRepeatFit *fit, LinkModel *model)
{
    double best = -INFINITY;

    for (int choice = 0; choice < SHAPES * SHAPES; choice++)
    {
        int in_space = choice / SHAPES;
        int in_time = choice % SHAPES;
        const double *logs = fit->log_likelihoods[in_space][in_time];
        double score = -INFINITY;

        for (int i = 0; i < COUNTS; i++)
            score = greater(score, logs[i] + log(link_count_prior[i]) -
                                       WIDENING_COST * (in_space + in_time));
        if (score <= best)
            continue;
        best = score;
        model->falloffs[APART_IN_SPACE] = fit->shapes[APART_IN_SPACE][in_space];
        model->falloffs[APART_IN_TIME] = fit->shapes[APART_IN_TIME][in_time];
        model->links = grid_posterior_mean(logs, link_counts, link_count_prior, COUNTS);
    }
}

void learn_from_near_repeats(const Pool *pool, const Keyed *by_time, const IncidentPair *pairs,
                             int count, LinkModel *model)
{
    NearRepeatFit *fit = NEW_ZEROED(NearRepeatFit, 1);

    fit->pool = pool;
    for (Separation separation = 0; separation < SEPARATIONS; separation++)
        for (int shape = 0; shape < SHAPES; shape++)
        {
            Falloff *falloff = &fit->shapes[separation][shape];

            *falloff =
                shape > 0 ? wider_shapes[separation][shape - 1] : model->falloffs[separation];
            falloff->scale *= shape > 0 ? model->falloffs[separation].scale : 1;
            fit->gauges[separation][shape] = crowding_gauge(&pool->ground, separation, falloff);
        }
    measure_chance(fit, by_time);
    for (int first = 0, end = 0; first < count; first = end)
    {
        while (end < count && pairs[end].one == pairs[first].one)
            end++;
        for (int shape = 0; shape < SHAPES; shape++)
            observe_neighbours(fit, shape, pairs + first, end - first);
        host_tick();
    }
    take_best(fit, model);
    host_free(fit);
}

/*
 * Three steps, each with a prior at the default model, so that a few series move it little. The
 * falloffs are those under which a crime's partners best stand out from the pool around it. The
 * habits' consistency comes from the linked pairs. Last, a logistic regression of linked against
 * unlinked pairs gives each clue a slope, which discounts clues that repeat each other.
 */
#include "core/linkage/link_calibration.h"

#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/linkage/crowding.h"
#include "core/linkage/evidence.h"
#include "core/linkage/learning.h"
#include "core/models/simplex.h"

enum
{
    PARTNERS = 8, /* of a crime, at most, so that one long series does not decide all */
    SAMPLED_CRIMES = 5000,
    FALLOFF_CRIMES = 1000,
    UNLINKED_PAIRS = 60000,
    NEWTON_STEPS = 30,
    TERMS = CLUES + 1 /* the last is the offset */
};

/* How many unlinked pairs the regression sets against each linked one. */
#define UNLINKED_WEIGHT 30.0

/* The precision of the priors on the slopes, around 1, and on the offset, around 0. */
#define SLOPE_PRECISION 10.0
#define OFFSET_PRECISION 1.0

typedef struct
{
    Pool *pool;
    const int *series;
    IncidentPair *pairs; /* those with the same first incident stand together */
    int pair_count, crime_count;
} LinkedPairs;

typedef struct
{
    const LinkedPairs *linked;
    Separation separation;
    const KdTree *tree;
    Falloff prior;
} FalloffFit;

typedef struct
{
    float terms[TERMS];
    float weight;
    bool linked;
} RegressionRow;

static int series_of(const LinkedPairs *linked, int incident)
{
    return linked->series[linked->pool->incidents[incident].set];
}

/* The incidents in order of series, and in `starts` where each series begins among them. */
static int *incidents_by_series(const LinkedPairs *linked, int *starts)
{
    const Pool *pool = linked->pool;
    int *members = NEW(int, pool->count);

    for (int i = 0; i < pool->count; i++)
    {
        starts[series_of(linked, i)]++;
        host_tick_at((size_t)i);
    }
    for (int series = 0; series < pool->traits->set_count; series++)
        starts[series + 1] += starts[series];
    for (int i = 0; i < pool->count; i++)
    {
        members[--starts[series_of(linked, i)]] = i;
        host_tick_at((size_t)i);
    }
    return members;
}

/* The pairs of a series together weigh as much as a chain through it. */
static void add_partners(LinkedPairs *linked, int one, const int *members, int size)
{
    const Incident *incidents = linked->pool->incidents;
    Random random = random_stream(one, 0);
    int first = linked->pair_count;

    for (int i = 0; i < size && i <= PARTNERS; i++)
    {
        int other = members[size <= PARTNERS + 1 ? i : random_below(&random, size)];

        if (incidents[other].set != incidents[one].set)
            linked->pairs[linked->pair_count++] = (IncidentPair){one, other, 1, 0};
    }
    for (int i = first; i < linked->pair_count; i++)
        linked->pairs[i].weight = 1 / (1.0 + linked->pair_count - first);
    linked->crime_count += linked->pair_count > first;
}

static void sample_linked_pairs(LinkedPairs *linked, LinkModel *model)
{
    const Pool *pool = linked->pool;
    int *starts = NEW_ZEROED(int, pool->traits->set_count + 1);
    const int *members = incidents_by_series(linked, starts);
    int in_series = 0;
    double links = 0;

    for (int series = 0; series < pool->traits->set_count; series++)
    {
        int size = starts[series + 1] - starts[series];

        model->series += size > 1;
        in_series += size > 1 ? size : 0;
        links += size * lesser(size - 1, 4 * PARTNERS);
        host_tick_at((size_t)series);
    }
    model->crimes = pool->count;
    model->links = greater(links / pool->count, 1e-3);
    linked->pairs = NEW(IncidentPair, SAMPLED_CRIMES * (PARTNERS + 1));
    for (int i = 0, seen = 0; i < pool->count; i++)
    {
        const int *start = &starts[series_of(linked, i)];

        if (start[1] - start[0] > 1 && seen++ % (in_series / SAMPLED_CRIMES + 1) == 0)
            add_partners(linked, i, members + start[0], start[1] - start[0]);
        host_tick_at((size_t)i);
    }
}

/* The unknowns are standard normal under the prior. */
static Falloff falloff_for(const FalloffFit *fit, const double *unknowns)
{
    return (Falloff){
        clamped(fit->prior.scale * exp(1.5 * unknowns[0]), MIN_FALLOFF_SCALE, MAX_FALLOFF_SCALE),
        clamped(fit->prior.exponent * exp(0.4 * unknowns[1]), MIN_FALLOFF_EXPONENT,
                MAX_FALLOFF_EXPONENT),
        lesser(fit->prior.tail * exp(2 * unknowns[2]), 1)};
}

static double falloff_cost(const void *context, const double *unknowns)
{
    const FalloffFit *fit = context;
    const LinkedPairs *linked = fit->linked;
    Falloff falloff = falloff_for(fit, unknowns);
    CrowdingGauge gauge = crowding_gauge(fit->tree, fit->separation, &falloff);
    int stride = linked->crime_count / FALLOFF_CRIMES + 1;
    double cost =
        (unknowns[0] * unknowns[0] + unknowns[1] * unknowns[1] + unknowns[2] * unknowns[2]) / 2;
    double crowding = NAN;

    for (int i = 0, crime = 0; i < linked->pair_count; i++)
    {
        IncidentPair pair = linked->pairs[i];
        double apart = incident_separation(linked->pool, fit->separation, pair.one, pair.other);

        if (i > 0 && pair.one != linked->pairs[i - 1].one)
        {
            crime++;
            crowding = NAN;
        }
        if (crime % stride != 0 || isnan(apart))
            continue;
        if (isnan(crowding))
            crowding = crowding_at(&gauge, incident_point(linked->pool, fit->separation, pair.one));
        cost -= pair.weight * (log(falloff_at(&falloff, apart)) - crowding);
        host_tick();
    }
    return cost;
}

static void fit_falloffs(const LinkedPairs *linked, LinkModel *model)
{
    KdTree timeline = pool_timeline(linked->pool);

    for (Separation separation = 0; separation < SEPARATIONS; separation++)
    {
        FalloffFit fit = {linked, separation,
                          separation == APART_IN_SPACE ? &linked->pool->ground : &timeline,
                          model->falloffs[separation]};
        double unknowns[] = {0, 0, 0};

        simplex_minimize(falloff_cost, &fit, unknowns, 3, 0.1);
        model->falloffs[separation] = falloff_for(&fit, unknowns);
    }
    kd_free(&timeline);
}

static RegressionRow regression_row(const Pool *pool, const LinkModel *model, IncidentPair pair)
{
    host_tick();
    return (RegressionRow){
        {(float)separation_evidence(pool, model, APART_IN_SPACE, pair.one, pair.other),
         (float)separation_evidence(pool, model, APART_IN_TIME, pair.one, pair.other),
         (float)cycle_evidence(pool, model, pair.one, pair.other),
         (float)trait_evidence(pool, model, pair.one, pair.other), 1},
        (float)pair.weight,
        pair.chance > 0};
}

/* Solves in place by Gauss and Jordan. The matrix is positive definite, so needs no pivoting. */
static void solve(double system[TERMS][TERMS + 1])
{
    for (int pivot = 0; pivot < TERMS; pivot++)
        for (int row = 0; row < TERMS; row++)
        {
            double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];

            for (int column = 0; column <= TERMS; column++)
                system[row][column] -= factor * system[pivot][column];
        }
    for (int row = 0; row < TERMS; row++)
        system[row][TERMS] /= system[row][row];
}

/* One damped step of Newton's method. Returns its length. */
static double improve_regression(const RegressionRow *rows, int count, double *coefficients)
{
    double system[TERMS][TERMS + 1] = {{0}};
    double length = 0;

    for (int term = 0; term < TERMS; term++)
    {
        system[term][term] = term < CLUES ? SLOPE_PRECISION : OFFSET_PRECISION;
        system[term][TERMS] = system[term][term] * ((term < CLUES) - coefficients[term]);
    }
    for (const RegressionRow *row = rows; row < rows + count; row++)
    {
        double evidence = 0;

        for (int term = 0; term < TERMS; term++)
            evidence += coefficients[term] * (double)row->terms[term];

        double chance = 1 / (1 + UNLINKED_WEIGHT * exp(-evidence));

        for (int term = 0; term < TERMS; term++)
        {
            double weighted = (double)(row->weight * row->terms[term]);

            for (int other = 0; other < TERMS; other++)
                system[term][other] += weighted * chance * (1 - chance) * (double)row->terms[other];
            system[term][TERMS] += weighted * (row->linked - chance);
        }
        host_tick_at((size_t)(row - rows));
    }
    solve(system);
    for (int term = 0; term < TERMS; term++)
        length = greater(length, fabs(system[term][TERMS]));
    for (int term = 0; term < TERMS; term++)
        coefficients[term] += system[term][TERMS] / greater(2 * length, 1);
    return length;
}

static void fit_slopes(const LinkedPairs *linked, LinkModel *model)
{
    const Pool *pool = linked->pool;
    RegressionRow *rows = NEW(RegressionRow, linked->pair_count + UNLINKED_PAIRS);
    Random random = random_stream(0, 0);
    double coefficients[TERMS] = {1, 1, 1, 1, 0};
    double weight = (double)linked->crime_count / linked->pair_count / 2;
    int count = 0;
    bool traits_seen = false;

    for (; count < linked->pair_count; count++)
    {
        IncidentPair pair = linked->pairs[count];

        rows[count] = regression_row(pool, model, (IncidentPair){pair.one, pair.other, 1, weight});
        traits_seen |= rows[count].terms[CLUE_TRAITS] != 0;
    }
    for (int i = 0; i < UNLINKED_PAIRS && i < 10.0 * pool->count * pool->count; i++)
    {
        IncidentPair pair = {.one = random_below(&random, pool->count)};

        pair.other = random_below(&random, pool->count);
        if (series_of(linked, pair.one) != series_of(linked, pair.other))
            rows[count++] = regression_row(pool, model, pair);
    }
    for (int i = linked->pair_count; i < count; i++)
        rows[i].weight =
            (float)(UNLINKED_WEIGHT * weight * linked->pair_count / (count - linked->pair_count));
    for (int step = 0; step < NEWTON_STEPS && count > linked->pair_count; step++)
        if (improve_regression(rows, count, coefficients) < 1e-3)
            break;
    for (Clue clue = 0; clue < CLUES; clue++)
        if (clue != CLUE_TRAITS || traits_seen)
            model->slopes[clue] = clamped(coefficients[clue], 0, MAX_CLUE_SLOPE);
    model->offset = clamped(coefficients[CLUES], -MAX_LINK_OFFSET, MAX_LINK_OFFSET);
}

bool calibrate_links(Pool *pool, const int *series, LinkModel *model)
{
    LinkedPairs linked = {.pool = pool, .series = series};
    int habits = FIRST_KEY_HABIT + pool->traits->key_count;

    sample_linked_pairs(&linked, model);
    if (linked.pair_count == 0)
        return false;
    fit_falloffs(&linked, model);
    measure_crowding(pool, model);
    learn_consistency(pool, linked.pairs, linked.pair_count, MAX_CONSISTENCY, model);

    /* A habit that no linked pair shows adds nothing to the regression, and stays NaN. */
    double *learnt = model->consistency;

    model->consistency = NEW(double, habits);
    for (int habit = 0; habit < habits; habit++)
        model->consistency[habit] = isnan(learnt[habit]) ? 0 : learnt[habit];
    fit_slopes(&linked, model);
    model->consistency = learnt;
    return true;
}

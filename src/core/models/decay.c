#include "core/models/decay.h"

#include "core/geometry/point.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/decay_table.h"
#include "core/models/profile.h"
#include "core/models/simplex.h"

enum
{
    BATCH = 512
};

typedef struct
{
    const JourneyLengths *journeys;
    CurveKind kind;
    double unit; /* a distance near which the search starts */
} DecaySearch;

/* The integral of v^(power - 1) from 1 to 2. */
static double power_integral(double power)
{
    return power == 0 ? M_LN2 : expm1(power * M_LN2) / power;
}

/* The logarithm of the integral of r times the curve's shape. */
static double log_moment(const Curve *curve)
{
    double peak = curve->peak;
    double scale = curve->scale;
    double z = peak / scale;

    switch (curve->kind)
    {
    case CURVE_ROSSMO:
        return 2 * log(peak) + log(2 * power_integral(1 - curve->g) - power_integral(2 - curve->g) +
                                   1 / (curve->f - 2));
    case CURVE_LINEAR:
        return log(scale * scale / 6);
    case CURVE_NORMAL:
        return log(scale * (scale * exp(-z * z / 2) + peak * sqrt(M_PI_2) * erfc(-z * M_SQRT1_2)));
    case CURVE_LOGNORMAL:
        return 2 * log(peak) + 2 * scale * scale + log(scale * sqrt(2 * M_PI));
    case CURVE_TABLE:
        return log(table_moment(curve));
    default: /* the exponential, truncated or not */
        return log(peak * peak / 3 + scale * (peak + scale));
    }
}

/* Of the places where the journeys ended, up to a constant. */
static double mean_log_density(const JourneyLengths *journeys, Curve curve)
{
    double logs[BATCH];
    double total = 0;

    curve.log_gain = -log_moment(&curve);
    for (int first = 0; first < journeys->groups; first += BATCH)
    {
        int count = journeys->groups - first < BATCH ? journeys->groups - first : BATCH;

        host_copy(logs, journeys->distances + first, (size_t)count * sizeof *logs);
        curve_apply(&curve, true, logs, (size_t)count);
        for (int i = 0; i < count; i++)
            total += journeys->counts[first + i] * logs[i];
        host_tick();
    }
    return total / journeys->count;
}

static double length_of(double length)
{
    return clamped(length, MIN_DISTANCE, MAX_COORDINATE);
}

static int unknown_count(CurveKind kind)
{
    if (kind == CURVE_LINEAR || kind == CURVE_EXPONENTIAL)
        return 1;
    return kind == CURVE_ROSSMO ? 3 : 2;
}

/* Any real numbers make a curve that is allowed, and has a finite integral. */
static Curve curve_from(const DecaySearch *search, const double *unknowns)
{
    double length = search->unit * exp(unknowns[0]);
    Curve curve = {.kind = search->kind, .scale = length_of(length)};

    if (search->kind == CURVE_ROSSMO)
        return curve_rossmo(curve.scale, clamped(2 + exp(unknowns[1]), 2.000001, MAX_EXPONENT),
                            lesser(fabs(1 + unknowns[2]), MAX_EXPONENT));
    if (search->kind == CURVE_LINEAR)
        curve.scale = length_of(search->journeys->longest * (1 + 1e-12 + exp(unknowns[0] - 2)));
    if (search->kind == CURVE_NORMAL)
        curve.peak = clamped(search->unit * (1 + unknowns[1]), 0, MAX_COORDINATE);
    if (search->kind == CURVE_TRUNCATED_EXPONENTIAL)
        curve.peak = length_of(search->unit * exp(unknowns[1]));
    return curve;
}

static double misfit(const void *context, const double *unknowns)
{
    const DecaySearch *search = context;

    return -mean_log_density(search->journeys, curve_from(search, unknowns));
}

/* A kink at the peak can leave several maxima, so the search starts from several places. */
static Curve searched_curve(const JourneyLengths *journeys, CurveKind kind)
{
    static const double shares[] = {0.5, 0.1, 0.9, 1};
    Curve best = {0};
    double least = INFINITY;

    for (size_t start = 0; start < sizeof shares / sizeof *shares; start++)
    {
        DecaySearch search = {journeys, kind, lengths_quantile(journeys, shares[start])};
        double unknowns[MAX_UNKNOWNS] = {0};
        double cost = simplex_minimize(misfit, &search, unknowns, unknown_count(kind), 1e-11);

        if (start == 0 || cost < least)
        {
            least = cost;
            best = curve_from(&search, unknowns);
        }
    }
    return best;
}

/* The distances follow a gamma law of shape 2. */
static Curve exponential_curve(const JourneyLengths *journeys)
{
    double total = 0;

    for (int i = 0; i < journeys->groups; i++)
        total += journeys->counts[i] * journeys->distances[i];
    return (Curve){.kind = CURVE_EXPONENTIAL, .scale = length_of(total / journeys->count / 2)};
}

/* The logarithms of the distances are normal, about log(peak) + 2 shape^2. */
static Curve lognormal_curve(const JourneyLengths *journeys)
{
    double mean = lengths_log_moment(journeys, 0, 1);
    double shape = clamped(sqrt(lengths_log_moment(journeys, mean, 2)), LEAST_LOGNORMAL_SHAPE,
                           MOST_LOGNORMAL_SHAPE);

    return (Curve){
        .kind = CURVE_LOGNORMAL, .peak = length_of(exp(mean - 2 * shape * shape)), .scale = shape};
}

DecayFit decay_fit(const JourneyLengths *journeys, CurveKind kind)
{
    Curve curve = kind == CURVE_EXPONENTIAL ? exponential_curve(journeys)
                  : kind == CURVE_LOGNORMAL ? lognormal_curve(journeys)
                  : kind == CURVE_TABLE     ? table_fit(journeys)
                                            : searched_curve(journeys, kind);
    int unknowns = kind == CURVE_TABLE ? curve.knots - 2 : unknown_count(kind);
    double log_likelihood =
        journeys->count * (mean_log_density(journeys, curve) + lengths_log_moment(journeys, 0, 1));

    if (!isfinite(log_likelihood))
        host_fail(FAULT_RANGE, "Distances are in metres. Leave out the impossible ones.",
                  "the distances are too extreme for this kind of curve");
    return (DecayFit){curve, log_likelihood, 2 * unknowns - 2 * log_likelihood};
}

DecayFit decay_fit_best(const JourneyLengths *journeys)
{
    DecayFit best = decay_fit(journeys, CURVE_ROSSMO);

    for (CurveKind kind = CURVE_LINEAR; kind < CURVE_TABLE; kind++)
    {
        DecayFit fit = decay_fit(journeys, kind);

        if (fit.aic < best.aic)
            best = fit;
    }
    return best;
}

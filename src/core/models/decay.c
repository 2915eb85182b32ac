#include "core/models/decay.h"

#include "core/geometry/point.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"
#include "core/models/profile.h"
#include "core/models/simplex.h"

/* Grouping moves a log-likelihood by about the square of this for each distance. */
#define GROUP_WIDTH 1e-4

enum
{
    BATCH = 512,
    MOST_EVEN_SPANS = 30,
    MOST_FITTED_KNOTS = 64,
    TABLE_ROUNDS = 300
};

typedef struct
{
    const Journeys *journeys;
    CurveKind kind;
    double unit; /* a distance near which the search starts */
} Search;

Curve decay_table(const double *distances, double *values, int knots)
{
    const char *hint = "Give two or more rising distances, and a value for each.";
    int best = 0;

    if (knots < 2)
        host_fail(FAULT_ARGUMENT, hint, "a decay table needs at least two distances");
    for (int i = 1; i < knots; i++)
    {
        if (!(distances[i] - distances[i - 1] >= MIN_DISTANCE))
            host_fail(FAULT_ARGUMENT, hint, "distance %d of decay is not above the one before it",
                      i + 1);
        best = values[i] > values[best] ? i : best;
    }

    double most = values[best];

    if (most == 0)
        host_fail(FAULT_ARGUMENT, hint, "every value of decay is 0");
    for (int i = 0; i < knots; i++)
        values[i] /= most;
    return (Curve){.kind = CURVE_TABLE,
                   .peak = distances[best],
                   .log_gain = log(most),
                   .knots = knots,
                   .distances = distances,
                   .values = values};
}

static Journeys grouped(const Keyed *sorted, int count)
{
    Journeys journeys = {NEW(double, count), NEW(double, count), 0, count, sorted[count - 1].key};

    for (int next = 0; next < count; journeys.groups++)
    {
        int first = next;
        double total = 0;

        for (; next < count && sorted[next].key <= sorted[first].key * (1 + GROUP_WIDTH); next++)
        {
            total += sorted[next].key;
            host_tick_at((size_t)next);
        }
        journeys.counts[journeys.groups] = next - first;
        journeys.distances[journeys.groups] = total / (next - first);
    }
    return journeys;
}

bool journeys_prepare(const double *distances, int count, Journeys *journeys)
{
    Keyed *kept = NEW(Keyed, count);
    int used = 0;
    int zeros = 0;

    for (int i = 0; i < count; i++)
    {
        if (distances[i] < 0 || distances[i] > MAX_COORDINATE)
            host_fail(FAULT_DATA, "Distances are finite metres, and not negative.",
                      "element %d of distances is %g", i + 1, distances[i]);
        zeros += distances[i] < MIN_DISTANCE;
        if (distances[i] >= MIN_DISTANCE)
            kept[used++] = (Keyed){distances[i], 0};
        host_tick_at((size_t)i);
    }
    if (zeros > 0)
        host_remark(REMARK_NOTICE, "No curve gives an event at the anchor itself any chance.",
                    "skipped %d of the distances for being 0", zeros);
    sort_keyed(kept, (size_t)used);
    *journeys = used > 0 ? grouped(kept, used) : (Journeys){0};
    host_free(kept);
    return journeys->groups >= 2;
}

/* The integral of v^(power - 1) from 1 to 2. */
static double power_integral(double power)
{
    return power == 0 ? M_LN2 : expm1(power * M_LN2) / power;
}

/* The integrals of r times the falling and the rising half of a table's span. */
static Point span_moments(const double *ends)
{
    double length = ends[1] - ends[0];

    return (Point){length * (2 * ends[0] + ends[1]) / 6, length * (ends[0] + 2 * ends[1]) / 6};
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
    {
        double total = 0;

        for (int i = 0; i + 1 < curve->knots; i++)
        {
            Point moments = span_moments(curve->distances + i);

            total += moments.x * curve->values[i] + moments.y * curve->values[i + 1];
        }
        return log(total);
    }
    default: /* the exponential, truncated or not */
        return log(peak * peak / 3 + scale * (peak + scale));
    }
}

/* Of the places where the journeys ended, up to a constant. */
static double mean_log_density(const Journeys *journeys, Curve curve)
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

/* The mean of (log distance - around) ^ power. */
static double log_distance_moment(const Journeys *journeys, double around, int power)
{
    double total = 0;

    for (int i = 0; i < journeys->groups; i++)
    {
        double offset = log(journeys->distances[i]) - around;

        total += journeys->counts[i] * (power == 1 ? offset : offset * offset);
        host_tick_at((size_t)i);
    }
    return total / journeys->count;
}

static double quantile(const Journeys *journeys, double share)
{
    double left = share * journeys->count;
    int group = 0;

    while (group + 1 < journeys->groups && (left -= journeys->counts[group]) > 0)
        group++;
    return journeys->distances[group];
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
static Curve curve_from(const Search *search, const double *unknowns)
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
    const Search *search = context;

    return -mean_log_density(search->journeys, curve_from(search, unknowns));
}

/* A kink at the peak can leave several maxima, so the search starts from several places. */
static Curve searched_curve(const Journeys *journeys, CurveKind kind)
{
    static const double shares[] = {0.5, 0.1, 0.9, 1};
    Curve best = {0};
    double least = INFINITY;

    for (size_t start = 0; start < sizeof shares / sizeof *shares; start++)
    {
        Search search = {journeys, kind, quantile(journeys, shares[start])};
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
static Curve exponential_curve(const Journeys *journeys)
{
    double total = 0;

    for (int i = 0; i < journeys->groups; i++)
        total += journeys->counts[i] * journeys->distances[i];
    return (Curve){.kind = CURVE_EXPONENTIAL, .scale = length_of(total / journeys->count / 2)};
}

/* The logarithms of the distances are normal, about log(peak) + 2 shape^2. */
static Curve lognormal_curve(const Journeys *journeys)
{
    double mean = log_distance_moment(journeys, 0, 1);
    double shape = clamped(sqrt(log_distance_moment(journeys, mean, 2)), LEAST_LOGNORMAL_SHAPE,
                           MOST_LOGNORMAL_SHAPE);

    return (Curve){
        .kind = CURVE_LOGNORMAL, .peak = length_of(exp(mean - 2 * shape * shape)), .scale = shape};
}

/* A table is a mixture of triangles, one on each knot: this is a step of EM for their heights. */
static void improve_table(const Journeys *journeys, const double *at, double *values, int knots)
{
    double shares[MOST_FITTED_KNOTS] = {0};
    int span = 0;

    for (int i = 0; i < journeys->groups; i++)
    {
        double distance = journeys->distances[i];

        while (span + 2 < knots && distance > at[span + 1])
            span++;

        double rise = (distance - at[span]) / (at[span + 1] - at[span]);
        double upper = values[span + 1] * rise;
        double share = upper / (upper + values[span] * (1 - rise));

        shares[span] += journeys->counts[i] * (1 - share);
        shares[span + 1] += journeys->counts[i] * share;
        host_tick_at((size_t)i);
    }
    for (int knot = 0; knot + 1 < knots; knot++)
        values[knot] = shares[knot] /
                       (span_moments(at + knot).x + (knot > 0 ? span_moments(at + knot - 1).y : 0));
    host_tick();
}

/*
 * Knots stand at 0 and at even quantiles. The last span is halved again and again, since a tail is
 * far from straight. The last knot, of value 0, is beyond the longest journey.
 */
static Curve table_curve(const Journeys *journeys)
{
    int spans = (int)clamped(round(cbrt(journeys->count)), 2, MOST_EVEN_SPANS);
    int halvings = (int)greater(log2((double)journeys->count / spans / 5), 0);
    double *distances = NEW_ZEROED(double, MOST_FITTED_KNOTS);
    double *values = NEW_ZEROED(double, MOST_FITTED_KNOTS);
    int knots = 1;

    for (int span = 1; span <= spans + halvings; span++)
    {
        double share = (span < spans ? span : spans - exp2(spans - span - 1)) / spans;

        distances[knots] = span < spans + halvings ? quantile(journeys, share)
                                                   : length_of(1.25 * journeys->longest);
        if (distances[knots] - distances[knots - 1] >= MIN_DISTANCE)
            values[knots++ - 1] = 1;
    }
    for (int round = 0; round < TABLE_ROUNDS; round++)
        improve_table(journeys, distances, values, knots);
    return decay_table(distances, values, knots);
}

DecayFit decay_fit(const Journeys *journeys, CurveKind kind)
{
    Curve curve = kind == CURVE_EXPONENTIAL ? exponential_curve(journeys)
                  : kind == CURVE_LOGNORMAL ? lognormal_curve(journeys)
                  : kind == CURVE_TABLE     ? table_curve(journeys)
                                            : searched_curve(journeys, kind);
    int unknowns = kind == CURVE_TABLE ? curve.knots - 2 : unknown_count(kind);
    double log_likelihood =
        journeys->count * (mean_log_density(journeys, curve) + log_distance_moment(journeys, 0, 1));

    if (!isfinite(log_likelihood))
        host_fail(FAULT_RANGE, "Distances are in metres. Leave out the impossible ones.",
                  "the distances are too extreme for this kind of curve");
    return (DecayFit){curve, log_likelihood, 2 * unknowns - 2 * log_likelihood};
}

DecayFit decay_fit_best(const Journeys *journeys)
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

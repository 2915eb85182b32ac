#include "core/models/scaling.h"

#include "core/engine/faint_sums.h"
#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"

/* Natural logarithms of what each pixel type holds at full precision, either side of 1. */
#define NARROW_LOG_LIMIT 87.0
#define WIDE_LOG_LIMIT 707.0

/* Wide sums start high, so that the whole range of a double is left for them to fall. */
#define WIDE_LOG_START 600.0

/* Logarithms below this are squeezed into the room that is left above -WIDE_LOG_LIMIT. */
#define SQUEEZE_LOG (-670.0)

/* A narrow float would make ties of scores whose logarithms all lie this close together. */
#define NEARLY_FLAT 0.01

/* Narrow sums lose a weight, or a value of a table, that is a smaller share than this. */
#define LEAST_NARROW_SHARE 1e-12

/* Cells on a plateau must tie, and narrow sums would tell them apart by their rounding. */
static bool has_level_stretch(const Curve *curve)
{
    if (curve->kind != CURVE_TABLE)
        return curve->kind == CURVE_ROSSMO && (curve->f == 0 || curve->g == 0);
    for (int knot = 1; knot < curve->knots; knot++)
        if (curve->values[knot] == curve->values[knot - 1])
            return true;
    return curve->distances[0] > 0;
}

static bool has_faint_terms(const Field *field)
{
    const Curve *curve = &field->curve;
    bool faint = false;

    for (int i = 0; i < field->count; i++)
        faint |= field->sources[i].weight < LEAST_NARROW_SHARE;
    for (int knot = 0; curve->kind == CURVE_TABLE && knot < curve->knots; knot++)
        faint |= curve->values[knot] > 0 && curve->values[knot] < LEAST_NARROW_SHARE;
    return faint;
}

Scaling scale_field(Field *field, Combine combine, Scale scale, Range distances, bool wide)
{
    Curve *curve = &field->curve;
    Scaling scaling = {combine, scale, curve->log_gain, curve->kind != CURVE_ROSSMO, true, false};
    FieldSource *sources = NEW(FieldSource, field->count);
    double total = 0;

    for (int i = 0; i < field->count; i++)
    {
        total += field->sources[i].weight;
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < field->count; i++)
    {
        sources[i] = field->sources[i];
        if (combine != COMBINE_PRODUCT)
            sources[i].weight = greater(sources[i].weight / total, 1e-307);
        host_tick_at((size_t)i);
    }
    field->sources = sources;
    field->logarithms = combine != COMBINE_SUM;
    curve->log_gain = 0;
    if (combine == COMBINE_PRODUCT)
        scaling.log_gain *= total;
    if (combine != COMBINE_SUM)
        return scaling;

    double most = curve_log_most(curve, distances.low, distances.high);
    double least = curve_log_least(curve, distances.low, distances.high);

    scaling.wide = wide || has_level_stretch(curve) ||
                   (scaling.tails_vanish ? most - least < NEARLY_FLAT || has_faint_terms(field)
                                         : most - least > NARROW_LOG_LIMIT - 20);
    curve->log_gain = (scaling.wide ? WIDE_LOG_START : 0) - (isfinite(most) ? most : 0);
    scaling.log_gain += log(total) - curve->log_gain;
    return scaling;
}

bool has_faint_sums(const Field *field, const Scaling *scaling, const Surface *sums)
{
    if (field->logarithms || !scaling->tails_vanish)
        return false;

    Range range = surface_range(sums);
    double faint = scaling->wide ? FAINT_WIDE_SUM : FAINT_NARROW_SUM;

    /* The zeros of a curve that ends are true ones. */
    if (field->curve.kind == CURVE_LINEAR || field->curve.kind == CURVE_TABLE)
        return !scaling->wide && range.high < sqrt(faint);
    return range.low < faint;
}

static void require_holdable(Range logs, const Scaling *scaling)
{
    if (logs.high < WIDE_LOG_LIMIT && logs.low > -WIDE_LOG_LIMIT)
        return;
    host_fail(FAULT_RANGE,
              scaling->combine == COMBINE_PRODUCT
                  ? "Use combine => 'geometric_mean', which orders the cells as the product does."
              : scaling->scale == SCALE_RAW
                  ? "Use scale => 'relative', smaller exponents or a larger b."
                  : "Use smaller exponents, a larger b or a smaller area.",
              "some scores are too %s for a float8 to hold",
              logs.high < WIDE_LOG_LIMIT ? "small" : "large");
}

/* Keeps the order of all logarithms, and the values of those that a double can hold. */
static double squeezed(double log_score)
{
    if (!(log_score < SQUEEZE_LOG) || isinf(log_score))
        return log_score;

    double depth = log1p(SQUEEZE_LOG - log_score);

    return SQUEEZE_LOG - depth / (1 + depth / (WIDE_LOG_LIMIT + SQUEEZE_LOG));
}

/* The least of the sums above `zero`, which stands for a score of exactly 0. */
static double least_above(const Surface *surface, double zero)
{
    double least = INFINITY;

    for (size_t cell = 0; cell < grid_cells(&surface->grid); cell++)
    {
        double sum = surface_at(surface, cell);

        least = sum > zero && sum < least ? sum : least;
        host_tick_at(cell);
    }
    return least;
}

static void finish_squeezed(Surface *surface, bool logarithms, double shift)
{
    surface_convert(surface, true);
    for (size_t cell = 0; cell < grid_cells(&surface->grid); cell++)
    {
        double sum = surface->wide[cell];

        surface->wide[cell] = exp(squeezed((logarithms ? sum : log(sum)) + shift));
        host_tick_at(cell);
    }
}

void surface_finish(Surface *surface, const Scaling *scaling)
{
    bool logarithms = scaling->logarithms || scaling->combine != COMBINE_SUM;
    double zero = logarithms ? -(double)INFINITY : 0;
    Range sums = surface_range(surface);

    if (scaling->tails_vanish && !(sums.high > zero))
        host_fail(FAULT_DATA,
                  logarithms ? "Use combine => 'sum', or a decay that reaches farther."
                             : "Use a decay that reaches farther, or an area nearer the events.",
                  "every cell scores 0");
    if (scaling->tails_vanish && sums.low <= zero)
        sums.low = least_above(surface, zero);

    Range logs = logarithms ? sums : (Range){log(sums.low), log(sums.high)};
    double shift = scaling->scale == SCALE_RELATIVE ? -logs.high : scaling->log_gain;

    logs = (Range){logs.low + shift, logs.high + shift};
    require_holdable(
        scaling->tails_vanish ? (Range){logs.high - WIDE_LOG_LIMIT - SQUEEZE_LOG, logs.high} : logs,
        scaling);
    if (scaling->tails_vanish && logs.low < SQUEEZE_LOG)
    {
        finish_squeezed(surface, logarithms, shift);
        return;
    }

    bool wide =
        logs.high > NARROW_LOG_LIMIT || logs.low < -NARROW_LOG_LIMIT ||
        (scaling->tails_vanish && logs.low < logs.high && logs.high - logs.low < NEARLY_FLAT);

    if (wide)
        surface_convert(surface, true);
    if (logarithms)
        surface_exponentiate(surface, shift);
    else if (scaling->scale == SCALE_RELATIVE)
        surface_divide(surface, sums.high);
    else if (fabs(shift) < WIDE_LOG_LIMIT)
        surface_divide(surface, exp(-shift));
    else
        for (int half = 0; half < 2; half++)
            surface_divide(surface, exp(-shift / 2));
    surface_convert(surface, wide);
}

double score_finish(double sum, const Scaling *scaling)
{
    double log_score = (scaling->combine == COMBINE_SUM ? log(sum) : sum) + scaling->log_gain;

    require_holdable((Range){scaling->tails_vanish ? 0 : log_score, log_score}, scaling);
    return exp(scaling->tails_vanish ? squeezed(log_score) : log_score);
}

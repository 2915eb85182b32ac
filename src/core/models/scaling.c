#include "core/models/scaling.h"

#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"

/* Natural logarithms of what each pixel type holds at full precision, either side of 1. */
#define NARROW_LOG_LIMIT 87.0
#define WIDE_LOG_LIMIT 707.0

/* Wide sums start high, so that the whole range of a double is left for them to fall. */
#define WIDE_LOG_START 600.0

/* A tail that may vanish should still be told from 0 this far below the best score. */
#define TAIL_LOG_DEPTH 40.0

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

Scaling scale_field(Field *field, Combine combine, Scale scale, Range distances, bool wide)
{
    Curve *curve = &field->curve;
    Scaling scaling = {combine, scale, curve->log_gain, curve->kind != CURVE_ROSSMO, true};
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
                   (!scaling.tails_vanish && most - least > NARROW_LOG_LIMIT - 20);
    curve->log_gain = (scaling.wide ? WIDE_LOG_START : 0) - (isfinite(most) ? most : 0);
    scaling.log_gain += log(total) - curve->log_gain;
    return scaling;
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

void surface_finish(Surface *surface, const Scaling *scaling)
{
    bool logarithms = scaling->combine != COMBINE_SUM;
    Range sums = surface_range(surface);
    Range logs = logarithms ? sums : (Range){log(sums.low), log(sums.high)};

    if (scaling->tails_vanish && !(logs.high > -(double)INFINITY))
        host_fail(FAULT_DATA,
                  logarithms ? "Use combine => 'sum', or a decay that reaches farther."
                             : "Use a decay that reaches farther, or an area nearer the events.",
                  "every cell scores 0");

    double shift = scaling->scale == SCALE_RELATIVE ? -logs.high : scaling->log_gain;

    logs.high += shift;
    logs.low = scaling->tails_vanish ? logs.high - TAIL_LOG_DEPTH : logs.low + shift;
    require_holdable(logs, scaling);

    bool wide = logs.high > NARROW_LOG_LIMIT || logs.low < -NARROW_LOG_LIMIT;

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
    return exp(log_score);
}

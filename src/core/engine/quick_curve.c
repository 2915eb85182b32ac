#include "core/engine/quick_curve.h"

#include "core/host/host.h"

/* A power of distance is in reach until it has fallen by this many powers of two. */
#define QUICK_OCTAVES 14.0

/* The coefficients of the polynomial through (1 + x)^-power at Chebyshev nodes from 0 to `width`.
 */
static void fit_ring(double power, double width, float *terms)
{
    double nodes[RING_TERMS];
    double values[RING_TERMS];

    for (int i = 0; i < RING_TERMS; i++)
    {
        nodes[i] = width * (1 - cos(M_PI * (i + 0.5) / RING_TERMS)) / 2;
        values[i] = pow(1 + nodes[i], -power);
    }
    /* Newton's divided differences, which are then multiplied out. */
    for (int order = 1; order < RING_TERMS; order++)
        for (int i = RING_TERMS - 1; i >= order; i--)
            values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - order]);
    for (int node = RING_TERMS - 2; node >= 0; node--)
        for (int i = node; i < RING_TERMS - 1; i++)
            values[i] -= nodes[node] * values[i + 1];
    for (int i = 0; i < RING_TERMS; i++)
        terms[i] = (float)values[i];
}

static QuickCurve quick_power(double unit, double power, double outer, double inner)
{
    return (QuickCurve){.unit = greater(power, inner) <= MOST_STEEPNESS ? unit : 0,
                        .reach = {0, exp2(QUICK_OCTAVES / greater(power, 1))},
                        .outer = (float)-outer,
                        .inner = (float)-inner};
}

static QuickCurve quick_rossmo(const Curve *curve)
{
    QuickCurve quick = quick_power(curve->peak, curve->f, curve->f, curve->g);

    /* Half of this, times the roughness at the peak, is well under 1. */
    quick.ring = 1.8 / (greater(greater(curve->f, curve->g), 1) + 1.4);
    fit_ring(curve->f, quick.ring, quick.beyond);
    fit_ring(curve->g, quick.ring, quick.within);
    return quick;
}

/* At z deviations from its peak, a bell is z * (z + offset) steep. */
static QuickCurve quick_bell(const Curve *curve)
{
    bool normal = curve->kind == CURVE_NORMAL;
    double offset = (normal ? curve->peak : 1) / curve->scale;
    double z = (sqrt(offset * offset + 4 * MOST_STEEPNESS) - offset) / 2;

    if (!(offset < MOST_STEEPNESS / 2))
        return (QuickCurve){0};
    if (normal)
        return (QuickCurve){.unit = curve->scale,
                            .reach = {offset - z, offset + z},
                            .outer = (float)(-M_LOG2E / 2),
                            .peak = (float)offset};
    return (QuickCurve){.unit = curve->peak,
                        .reach = {greater(exp(-z / offset), 1e-9), exp(z / offset)},
                        .outer = (float)(-M_LN2 * offset * offset / 2)};
}

/* It is distance / scale steep. */
static QuickCurve quick_exponential(const Curve *curve)
{
    bool truncated = curve->kind == CURVE_TRUNCATED_EXPONENTIAL;
    double rate = truncated ? curve->peak / curve->scale : 1;

    if (rate > MOST_STEEPNESS / 2)
        return (QuickCurve){0};
    return (QuickCurve){.unit = truncated ? curve->peak : curve->scale,
                        .reach = {truncated ? 1e-9 : 0, 0.75 * MOST_STEEPNESS / rate},
                        .outer = (float)(-M_LOG2E * rate),
                        .peak = truncated};
}

static QuickCurve quick_table(const double *distances, const double *values, int knots)
{
    double end = distances[knots - 1];
    TableSpan *spans = NEW(TableSpan, knots + 1);
    int count = 0;

    if (distances[0] > 0)
        spans[count++] = (TableSpan){0, values[0], values[0], 0, 0};
    for (int knot = 0; knot + 1 < knots; knot++)
    {
        double start = distances[knot] / end;
        double slope =
            (values[knot + 1] - values[knot]) / (distances[knot + 1] - distances[knot]) * end;

        spans[count++] = (TableSpan){start, values[knot], values[knot] - slope * start, slope, 0};
    }
    spans[count] = (TableSpan){1, values[knots - 1], 0, 0, 0};
    for (int span = 1; span < count; span++)
        spans[span].bends = spans[span - 1].bends + fabs(spans[span].slope - spans[span - 1].slope);
    return (QuickCurve){.unit = end, .spans = spans, .span_count = count};
}

static QuickCurve quick_kind(const Curve *curve)
{
    switch (curve->kind)
    {
    case CURVE_ROSSMO:
        return quick_rossmo(curve);
    case CURVE_STUDENT:
        return quick_power(curve->scale, 2 * curve->f, curve->f, 0);
    case CURVE_NORMAL:
    case CURVE_LOGNORMAL:
        return quick_bell(curve);
    case CURVE_LINEAR:
        return quick_table((const double[]){0, curve->scale}, (const double[]){1, 0}, 2);
    case CURVE_TABLE:
        return quick_table(curve->distances, curve->values, curve->knots);
    default:
        return quick_exponential(curve);
    }
}

QuickCurve quick_curve(const Curve *curve, double cell_size)
{
    QuickCurve quick = quick_kind(curve);

    if (!(fabs(curve->log_gain) < 10 && quick.unit < MOST_QUICK_UNITS * cell_size))
        quick.unit = 0;
    quick.kind = curve->kind;
    quick.per_unit = quick.unit > 0 ? 1 / quick.unit : 0;
    quick.gain = exp(curve->log_gain);
    return quick;
}

#include "core/engine/curve.h"

#include "core/engine/vector.h"

enum
{
    PIECE = 256,
    FEW_KNOTS = 24
};

Curve curve_rossmo(double b, double f, double g)
{
    return (Curve){.kind = CURVE_ROSSMO, .peak = b, .f = f, .g = g, .log_gain = -f * log(b)};
}

double curve_end(const Curve *curve)
{
    if (curve->kind == CURVE_TABLE)
        return curve->distances[curve->knots - 1];
    return curve->kind == CURVE_LINEAR ? curve->scale : (double)INFINITY;
}

/* The stretch of a table from one knot to the next. Each end's value is over its length. */
typedef struct
{
    double start, end, start_slope, end_slope;
} TableSegment;

KERNEL TableSegment segment_after(const Curve *curve, int knot)
{
    const double *at = curve->distances + knot;

    if (knot == curve->knots - 1)
        return (TableSegment){at[0], at[0], 0, 0};

    double length = greater(at[1] - at[0], 1e-300);

    return (TableSegment){at[0], at[1], curve->values[knot] / length,
                          curve->values[knot + 1] / length};
}

KERNEL double segment_at(TableSegment segment, double distance)
{
    return segment.start_slope * (segment.end - distance) +
           segment.end_slope * (distance - segment.start);
}

static double table_at(const Curve *curve, double distance)
{
    int knot = curve_knot_before(curve, distance);

    if (distance <= curve->distances[knot])
        return curve->values[knot];
    return segment_at(segment_after(curve, knot), distance);
}

KERNEL double log_or_nothing(double x, bool fine)
{
    return x > 1e-307 ? vector_log(x, fine) : -(double)INFINITY;
}

/* A table's values are already looked up. */
KERNEL double straight_shape(CurveKind kind, Curve curve, double distance)
{
    return kind == CURVE_TABLE ? distance : (curve.scale - distance) * (1 / curve.scale);
}

/* `curve` is a copy, so that the compiler knows it for constant through a loop. */
KERNEL double log_shape(CurveKind kind, Curve curve, double distance, bool fine)
{
    double ratio = distance * (1 / curve.peak);
    double z = (distance - curve.peak) * (1 / curve.scale);

    switch (kind)
    {
    case CURVE_ROSSMO:
        return (ratio > 1 ? -curve.f : -curve.g) * vector_log(greater(ratio, 2 - ratio), fine);
    case CURVE_LINEAR:
    case CURVE_TABLE:
        return log_or_nothing(straight_shape(kind, curve, distance), fine);
    case CURVE_EXPONENTIAL:
        return -z;
    case CURVE_NORMAL:
        return -z * z / 2;
    case CURVE_LOGNORMAL:
        z = log_or_nothing(ratio, true) * (1 / curve.scale);
        return -z * z / 2;
    case CURVE_TRUNCATED_EXPONENTIAL:
        return z >= 0 ? -z : log_or_nothing(ratio, fine);
    case CURVE_STUDENT:
        return -curve.f * vector_log(lesser(1 + z * z, 1e308), fine);
    }
    return 0;
}

/* In a loop of its own: two short chains of steps overlap better than one long one. */
KERNEL void exponentiate(double log_gain, double *logs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        logs[i] = vector_exp(log_gain + logs[i]);
}

KERNEL void apply_kind(CurveKind kind, Curve curve, bool logarithms, double *values, size_t count)
{
    if (logarithms)
        for (size_t i = 0; i < count; i++)
            values[i] = curve.log_gain + log_shape(kind, curve, values[i], true);
    else if ((kind == CURVE_LINEAR || kind == CURVE_TABLE) && fabs(curve.log_gain) < 700)
    {
        double gain = vector_exp(curve.log_gain);

        for (size_t i = 0; i < count; i++)
            values[i] = gain * greater(straight_shape(kind, curve, values[i]), 0);
    }
    else
    {
        for (size_t i = 0; i < count; i++)
            values[i] = log_shape(kind, curve, values[i], false);
        exponentiate(curve.log_gain, values, count);
    }
}

/* Nearby distances span few knots, and a vector pass for each of those beats a search for each. */
KERNEL void look_up_piece(const Curve *curve, double *restrict values, size_t count)
{
    double distances[PIECE];
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;

    for (size_t i = 0; i < count; i++)
    {
        distances[i] = values[i];
        least = bits_of(values[i]) < least ? bits_of(values[i]) : least;
        most = bits_of(values[i]) > most ? bits_of(values[i]) : most;
    }

    int first = curve_knot_before(curve, from_bits(least));
    int last = curve_knot_before(curve, from_bits(most));

    if (last - first > FEW_KNOTS)
    {
        for (size_t i = 0; i < count; i++)
            values[i] = table_at(curve, distances[i]);
        return;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = curve->values[first];
    for (int knot = first; knot <= last; knot++)
    {
        TableSegment segment = segment_after(curve, knot);

        for (size_t i = 0; i < count; i++)
            values[i] =
                distances[i] > segment.start ? segment_at(segment, distances[i]) : values[i];
    }
}

KERNEL void apply_table(const Curve *curve, bool logarithms, double *values, size_t count)
{
    for (size_t done = 0; done < count; done += PIECE)
        look_up_piece(curve, values + done, count - done < PIECE ? count - done : PIECE);
    apply_kind(CURVE_TABLE, *curve, logarithms, values, count);
}

/* Naming each kind as a constant gives it a loop of its own, with no branch inside. */
KERNEL void apply_kernel(const Curve *curve, bool logarithms, double *values, size_t count)
{
    if (curve->kind == CURVE_ROSSMO)
        apply_kind(CURVE_ROSSMO, *curve, logarithms, values, count);
    else if (curve->kind == CURVE_LINEAR)
        apply_kind(CURVE_LINEAR, *curve, logarithms, values, count);
    else if (curve->kind == CURVE_EXPONENTIAL)
        apply_kind(CURVE_EXPONENTIAL, *curve, logarithms, values, count);
    else if (curve->kind == CURVE_NORMAL)
        apply_kind(CURVE_NORMAL, *curve, logarithms, values, count);
    else if (curve->kind == CURVE_LOGNORMAL)
        apply_kind(CURVE_LOGNORMAL, *curve, logarithms, values, count);
    else if (curve->kind == CURVE_TRUNCATED_EXPONENTIAL)
        apply_kind(CURVE_TRUNCATED_EXPONENTIAL, *curve, logarithms, values, count);
    else if (curve->kind == CURVE_STUDENT)
        apply_kind(CURVE_STUDENT, *curve, logarithms, values, count);
    else
        apply_table(curve, logarithms, values, count);
}

VECTOR_FUNCTION(apply, apply_kernel,
                (const Curve *curve, bool logarithms, double *values, size_t count),
                (curve, logarithms, values, count))

void curve_apply(const Curve *curve, bool logarithms, double *distances, size_t count)
{
    apply(curve, logarithms, distances, count);
}

KERNEL void squared_kernel(const Curve *curve, bool logarithms, double near, double *squares,
                           size_t count)
{
    /* Two curves are plain powers of the squared distance, which saves its root. */
    bool student = curve->kind == CURVE_STUDENT;

    if (is_plain_student(curve) && !logarithms && fabs(curve->log_gain) < 700)
    {
        double factor = 1 / (curve->scale * curve->scale);
        double gain = vector_exp(curve->log_gain);

        for (size_t i = 0; i < count; i++)
        {
            double root = 1 / (1 + squares[i] * factor);

            squares[i] = gain * root * root;
        }
        return;
    }
    if (!logarithms && (student || (curve->kind == CURVE_ROSSMO && near > curve->peak)))
    {
        double length = student ? curve->scale : curve->peak;
        double factor = 1 / (length * length);
        double offset = student ? 1 : 0;
        double power = student ? -curve->f : -curve->f / 2;

        for (size_t i = 0; i < count; i++)
            squares[i] = power * vector_log(offset + squares[i] * factor, false);
        exponentiate(curve->log_gain, squares, count);
        return;
    }
    if (student)
    {
        Curve own = *curve;
        double factor = 1 / (own.scale * own.scale);

        for (size_t i = 0; i < count; i++)
            squares[i] =
                own.log_gain - own.f * vector_log(lesser(1 + squares[i] * factor, 1e308), true);
        return;
    }
    for (size_t i = 0; i < count; i++)
        squares[i] = sqrt(squares[i]);
    apply(curve, logarithms, squares, count);
}

VECTOR_FUNCTION(apply_squared, squared_kernel,
                (const Curve *curve, bool logarithms, double near, double *squares, size_t count),
                (curve, logarithms, near, squares, count))

void curve_apply_squared(const Curve *curve, bool logarithms, double near, double *squares,
                         size_t count)
{
    apply_squared(curve, logarithms, near, squares, count);
}

double curve_log_at(const Curve *curve, double distance)
{
    if (curve->kind == CURVE_TABLE)
        distance = table_at(curve, distance);
    return curve->log_gain + log_shape(curve->kind, *curve, distance, true);
}

/* Only a table can turn anywhere but at its peak. `sign` is 1 for the most and -1 for the least. */
static double log_extreme(const Curve *curve, double near, double far, double sign)
{
    double extreme = greater(sign * curve_log_at(curve, near), sign * curve_log_at(curve, far));

    if (curve->kind != CURVE_TABLE)
        return sign > 0 && near < curve->peak && curve->peak < far ? curve->log_gain
                                                                   : sign * extreme;

    double turning = -INFINITY;

    for (int knot = curve_knot_before(curve, near);
         knot < curve->knots && curve->distances[knot] < far; knot++)
        if (curve->distances[knot] > near)
            turning = greater(turning, sign * curve->values[knot]);
    if (isfinite(turning))
        extreme = greater(extreme, sign * (curve->log_gain + log(sign * turning)));
    return sign * extreme;
}

double curve_log_least(const Curve *curve, double near, double far)
{
    return log_extreme(curve, near, far, -1);
}

double curve_log_most(const Curve *curve, double near, double far)
{
    return log_extreme(curve, near, far, 1);
}

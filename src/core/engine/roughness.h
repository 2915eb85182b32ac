/*
 * Private to the engine: where a curve can be interpolated.
 *
 * Eight Chebyshev nodes across a length of 2h miss a function by about 2e-7 h^8 times its eighth
 * derivative. A curve's roughness between two distances estimates the eighth root of that
 * derivative over the value, for the curve spun round its source. So interpolation is good to about
 * a millionth wherever h times the roughness is under 1. It is INFINITY across a kink.
 */
#ifndef GEOPROF_ROUGHNESS_H
#define GEOPROF_ROUGHNESS_H

#include "core/engine/curve.h"
#include "core/engine/vector.h"

/* Where a curve depends on distance at all, it is a cone at its source: this much rough a metre. */
#define CONE 2.6

/* Less for the distance itself, whose powers are rougher. */
#define STRAIGHT_CONE 1.7

/* Of a straight stretch, which is `least` at its lower end. */
KERNEL double straight_roughness(bool logarithms, double near, double slope, double least)
{
    double steepness = slope / greater(least, 0);

    if (logarithms)
        return CONE / near + CONE * steepness;
    /* Only the distance bends, but its error is a larger share of a value that is nearly 0. */
    return STRAIGHT_CONE / near + steepness / 8;
}

KERNEL double table_roughness(const Curve *curve, bool logarithms, double near, double far)
{
    int knot = curve_knot_before(curve, near);
    const double *at = curve->distances + knot;
    const double *values = curve->values + knot;

    if (far <= at[0])
        return values[0] > 0 ? STRAIGHT_CONE / near : (double)INFINITY;
    if (near < at[0] || knot == curve->knots - 1)
        return INFINITY;

    double slope = fabs(values[1] - values[0]) / (at[1] - at[0]);
    double least =
        lesser(values[0], values[1]) + slope * (values[0] < values[1] ? near - at[0] : at[1] - far);

    /* Infinite if the next knot is in reach. A branch here would guess badly. */
    return straight_roughness(logarithms, near, slope, least) / ((far < at[1]) & (least > 0));
}

KERNEL double rossmo_roughness(Curve curve, bool logarithms, double near, double far)
{
    double power = near > curve.peak ? curve.f : curve.g;
    /* A logarithm only grows with the power, where a value also steepens. */
    double steepness = logarithms ? CONE + power / 20 : greater(CONE, power + 1.4);
    double outside = steepness / near;
    double per_mirror = 1 / (2 * curve.peak - far);
    /* Deep inside the ring the cone is nearly flat. */
    double cone = lesser(CONE, 1 + 1.5 * curve.g * far * per_mirror);
    double inside = greater(cone / near, steepness * per_mirror);

    return near > curve.peak ? outside : far < curve.peak ? inside : (double)INFINITY;
}

/* Of exp(-z^2 / 2), up to z. */
KERNEL double bell_roughness(double z)
{
    return greater(z, 2.1);
}

/* For any kind but a table. `curve` is a copy, so that it is known for constant through a loop. */
KERNEL double formula_roughness(CurveKind kind, Curve curve, bool logarithms, double near,
                                double far)
{
    double rate = 1 / curve.scale;
    double peak = curve.peak;

    switch (kind)
    {
    case CURVE_ROSSMO:
        return rossmo_roughness(curve, logarithms, near, far);
    case CURVE_LINEAR:
        return straight_roughness(logarithms, near, 1, curve.scale - far);
    case CURVE_EXPONENTIAL:
        return STRAIGHT_CONE / near + rate;
    case CURVE_NORMAL:
        return (peak > 0 ? STRAIGHT_CONE / near : 0) +
               bell_roughness(greater(far - peak, peak - near) * rate) * rate;
    case CURVE_LOGNORMAL:
        return (STRAIGHT_CONE +
                bell_roughness(vector_log(greater(far / peak, peak / near), false) * rate) * rate) /
               near;
    case CURVE_TRUNCATED_EXPONENTIAL:
        return STRAIGHT_CONE / near + (near >= peak ? rate : far > peak ? (double)INFINITY : 0);
    default:
        return (logarithms ? CONE + curve.f / 10 : greater(2 * curve.f, 1.2) + 2) /
               sqrt(near * near + curve.scale * curve.scale);
    }
}

KERNEL void formula_roughnesses(CurveKind kind, Curve curve, bool logarithms, const double *near,
                                const double *far, int count, double *restrict roughnesses)
{
    for (int i = 0; i < count; i++)
        roughnesses[i] = formula_roughness(kind, curve, logarithms, near[i], far[i]);
}

/* Naming each kind as a constant gives it a loop of its own, with no branch inside. */
KERNEL void curve_roughnesses(const Curve *curve, bool logarithms, const double *near,
                              const double *far, int count, double *restrict results)
{
    if (curve->kind == CURVE_ROSSMO)
        formula_roughnesses(CURVE_ROSSMO, *curve, logarithms, near, far, count, results);
    else if (curve->kind == CURVE_LINEAR)
        formula_roughnesses(CURVE_LINEAR, *curve, logarithms, near, far, count, results);
    else if (curve->kind == CURVE_EXPONENTIAL)
        formula_roughnesses(CURVE_EXPONENTIAL, *curve, logarithms, near, far, count, results);
    else if (curve->kind == CURVE_NORMAL)
        formula_roughnesses(CURVE_NORMAL, *curve, logarithms, near, far, count, results);
    else if (curve->kind == CURVE_LOGNORMAL)
        formula_roughnesses(CURVE_LOGNORMAL, *curve, logarithms, near, far, count, results);
    else if (curve->kind == CURVE_TRUNCATED_EXPONENTIAL)
        formula_roughnesses(CURVE_TRUNCATED_EXPONENTIAL, *curve, logarithms, near, far, count,
                            results);
    else if (curve->kind == CURVE_STUDENT)
        formula_roughnesses(CURVE_STUDENT, *curve, logarithms, near, far, count, results);
    else
        for (int i = 0; i < count; i++)
            results[i] = table_roughness(curve, logarithms, near[i], far[i]);
}

#endif

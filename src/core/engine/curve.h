/*
 * Curves of distance. Each has a shape whose peak is 1, times exp(log_gain): keeping the gain apart
 * lets a caller move a steep curve into the range of a float.
 */
#ifndef GEOPROF_CURVE_H
#define GEOPROF_CURVE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum
{
    CURVE_ROSSMO,                /* (d / peak)^-f beyond the peak, (2 - d / peak)^-g within */
    CURVE_LINEAR,                /* 1 - d / scale, and 0 beyond */
    CURVE_EXPONENTIAL,           /* exp(-d / scale) */
    CURVE_NORMAL,                /* exp(-((d - peak) / scale)^2 / 2) */
    CURVE_LOGNORMAL,             /* exp(-(ln(d / peak) / scale)^2 / 2) */
    CURVE_TRUNCATED_EXPONENTIAL, /* d / peak up to the peak, then exp(-(d - peak) / scale) */
    CURVE_TABLE,  /* straight between knots; level before the first, 0 after the last */
    CURVE_STUDENT /* (1 + (d / scale)^2)^-f */
} CurveKind;

typedef struct
{
    CurveKind kind;
    double peak; /* the distance at which the curve is highest; Rossmo's b */
    double scale;
    double f, g;
    double log_gain;
    bool straight_lines; /* it was fitted to such distances, so they are its default metric */
    int knots;
    const double *distances; /* strictly rising */
    const double *values;    /* not negative, the largest being 1 */
} Curve;

/* The Bayes model's usual kernel, which takes one division and no logarithm. */
static inline bool is_plain_student(const Curve *curve)
{
    return curve->kind == CURVE_STUDENT && curve->f == 2;
}

/* Rossmo (2000), Geographic Profiling. */
Curve curve_rossmo(double b, double f, double g);

/* The logarithm of the curve at one distance, to 1e-12. -INFINITY where the curve is 0. */
double curve_log_at(const Curve *curve, double distance);

/* The least and the greatest logarithm of the curve between two distances. */
double curve_log_least(const Curve *curve, double near, double far);
double curve_log_most(const Curve *curve, double near, double far);

/* The distance beyond which the curve is 0, or INFINITY. */
double curve_end(const Curve *curve);

/* A table's last knot at or before `distance`, or the first. */
static inline int curve_knot_before(const Curve *curve, double distance)
{
    int knot = 0;

    for (int span = curve->knots; span > 1; span -= span / 2)
        knot += curve->distances[knot + span / 2] <= distance ? span / 2 : 0;
    return knot;
}

/*
 * Replaces distances with the curve's values or their logarithms, in vector code. Infinite
 * distances are not allowed. Values under 1e-307 become 0.
 */
void curve_apply(const Curve *curve, bool logarithms, double *distances, size_t count);

/* The same for squared distances, none of which is under `near` squared. */
void curve_apply_squared(const Curve *curve, bool logarithms, double near, double *squares,
                         size_t count);

#endif

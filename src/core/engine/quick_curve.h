/*
 * Private to the tiles: curves in single precision, which is several times as fast.
 *
 * A float holds a distance to 1e-7 of itself, and a curve magnifies that by its steepness: the
 * share by which it changes, over the share by which the distance does. So a term is worked out
 * here only where the steepness is at most MOST_STEEPNESS, or where the term is a small share of
 * the sum.
 */
#ifndef GEOPROF_QUICK_CURVE_H
#define GEOPROF_QUICK_CURVE_H

#include "core/engine/tiling.h"
#include "core/engine/vector.h"

#define MOST_STEEPNESS 20.0

/* Squares of distances up to this many units fit a float with room to spare. */
#define MOST_QUICK_UNITS 1e9

/* Terms are raised to 2^QUICK_LEAST_LOG2, which a sum of QUICK_LEAST_SUM or more does not feel. */
#define QUICK_LEAST_LOG2 (-70.0F)
#define QUICK_LEAST_SUM 1e-13

enum
{
    RING_TERMS = 8,
    MOST_QUICK_KNOTS = 32 /* within one source's reach of a tile */
};

/* From a knot to the next, a table is level + slope * distance. */
typedef struct
{
    double start, value, level, slope;
    double bends; /* the changes of slope up to here, without their signs */
} TableSpan;

/* Lengths are in units of `unit`. All zero if single precision never serves. */
typedef struct
{
    CurveKind kind;
    double unit, per_unit;
    double gain;
    Range reach;        /* where the curve is neither steep nor faint */
    float outer, inner; /* factors of log2 of the shape, beyond and within the peak */
    float peak;
    /* Rossmo's curve within `ring` of its peak, as polynomials in the distance from the peak. */
    double ring;
    float beyond[RING_TERMS], within[RING_TERMS];
    /* A table, or a linear curve, from distance 0. The last entry only marks its end, at 1. */
    TableSpan *spans;
    int span_count;
} QuickCurve;

/* One source at one tile. */
typedef struct
{
    Range reach;
    float gain;
    bool in_reach; /* within the curve's own */
    /* Only for a table. */
    bool has_cliff; /* the curve drops to 0 from a height within the reach */
    int first_span, last_span;
    double steepness;
} QuickTerm;

/* The caller frees `spans`. */
QuickCurve quick_curve(const Curve *curve, double cell_size);

/*
 * Finds the spans that a term reaches, and its steepness beside values of at least `spare`. Returns
 * the table's least value there, or 0 if the spans are too many to look at.
 */
KERNEL double survey_table(const QuickCurve *curve, double spare, QuickTerm *term)
{
    const TableSpan *spans = curve->spans;
    double far = lesser(term->reach.high, 1);
    int first = 0;
    int last = 0;

    for (int count = curve->span_count; count > 1; count -= count / 2)
    {
        first += spans[first + count / 2].start <= term->reach.low ? count / 2 : 0;
        last += spans[last + count / 2].start < far ? count / 2 : 0;
    }
    term->first_span = first;
    term->last_span = last;
    term->has_cliff = term->reach.high > 1 - 1e-6 && spans[curve->span_count].value > 0;
    term->steepness = INFINITY;
    if (last - first > MOST_QUICK_KNOTS || last < first)
        return 0;

    /* A value is the last span's line plus the bends on the way in, and errs with all of them. */
    double slopes = fabs(spans[last].slope) + spans[last].bends;
    double outer = spans[last].level + spans[last].slope * far;
    double least = outer;

    term->steepness = 0;
    for (int span = last; span >= first; span--)
    {
        double near = greater(spans[span].start, term->reach.low);
        double inner = spans[span].level + spans[span].slope * near;

        term->steepness = greater(term->steepness, (slopes - spans[span].bends) * far /
                                                       greater(lesser(inner, outer), spare));
        least = lesser(least, inner);
        outer = inner;
        far = near;
    }
    return least;
}

/*
 * Whether single precision serves a source at a tile. `even_part` is the tile's least sum over the
 * count of its sources, and `log_share` is of the most that the term can be, over that.
 */
KERNEL bool quick_term(const QuickCurve *curve, Range reach, double weight, double log_share,
                       double even_part, QuickTerm *term)
{
    term->reach = (Range){reach.low * curve->per_unit, reach.high * curve->per_unit};
    term->gain = (float)(weight * curve->gain);
    term->has_cliff = false;
    if (curve->unit == 0 || term->reach.high > MOST_QUICK_UNITS)
        return false;
    if (curve->spans)
    {
        survey_table(curve, even_part / (weight * curve->gain), term);
        return term->steepness < MOST_STEEPNESS;
    }
    term->in_reach = term->reach.low >= curve->reach.low && term->reach.high < curve->reach.high;
    return term->in_reach || (log_share < -2 && even_part > QUICK_LEAST_SUM * weight * curve->gain);
}

/* Whether a float cannot tell on which side of a cliff some place is. */
KERNEL bool quick_on_edge(const QuickTerm *term, int count, const float *squares)
{
    int close = 0;

    for (int i = 0; term->has_cliff && i < count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.*): quick_squares has set them all */
        close |= fabsf(squares[i] - 1) < 2e-6F;
    return close;
}

/* The change of slope at the start of a span: 0 up to the term's first span. */
KERNEL float bend_at(const QuickCurve *curve, const QuickTerm *term, int span, float *start)
{
    const TableSpan *spans = curve->spans;

    *start = span <= term->first_span ? 0 : (float)spans[span].start;
    return span <= term->first_span
               ? 0
               : term->gain * (float)(spans[span].slope - spans[span - 1].slope);
}

KERNEL float positive_part(float x)
{
    return x > 0 ? x : 0;
}

/* A line and a bend at each knot. Two bends cost no time beside the square root. */
KERNEL void add_table(const QuickCurve *curve, const QuickTerm *term, int count,
                      float *restrict values, float *restrict sums)
{
    float level = term->gain * (float)curve->spans[term->last_span].level;
    float slope = term->gain * (float)curve->spans[term->last_span].slope;

    for (int span = term->last_span; span == term->last_span || span > term->first_span; span -= 2)
    {
        float starts[2];
        float bends[2] = {bend_at(curve, term, span, &starts[0]),
                          bend_at(curve, term, span - 1, &starts[1])};
        bool first = span == term->last_span;

        for (int i = 0; i < count; i++)
        {
            float distance = first ? values[i] = sqrtf(values[i]) : values[i];
            float value = (first ? level + slope * distance : 0) +
                          bends[0] * positive_part(starts[0] - distance) +
                          bends[1] * positive_part(starts[1] - distance);

            sums[i] += distance < 1 ? value : 0;
        }
    }
}

KERNEL float ring_series(const float *terms, float x)
{
    float sum = terms[RING_TERMS - 1];

#pragma GCC unroll 8
    for (int power = RING_TERMS - 2; power >= 0; power--)
        sum = sum * x + terms[power];
    return sum;
}

KERNEL void add_ring(const QuickCurve *curve, const QuickTerm *term, int count,
                     float *restrict values, float *restrict sums)
{
    const float *terms = term->reach.high < 1 ? curve->within : curve->beyond;
    float gain = term->gain;

    for (int i = 0; i < count; i++)
        values[i] = sqrtf(values[i]) - 1;
    if (curve->outer == curve->inner || term->reach.high < 1 || term->reach.low > 1)
        for (int i = 0; i < count; i++)
            sums[i] += gain * ring_series(terms, fabsf(values[i]));
    else
        for (int i = 0; i < count; i++)
            sums[i] += gain * (values[i] > 0 ? ring_series(curve->beyond, values[i])
                                             : ring_series(curve->within, -values[i]));
}

KERNEL void take_roots(int count, float *values)
{
    for (int i = 0; i < count; i++)
        values[i] = sqrtf(values[i]);
}

/* From squared distances, none of which is under `near`, to log2 of the shape. */
KERNEL void quick_logs(const QuickCurve *curve, double near, int count, float *restrict values)
{
    float outer = curve->outer;
    float inner = curve->inner;
    float peak = curve->peak;

    if (curve->kind == CURVE_STUDENT)
        for (int i = 0; i < count; i++)
            values[i] = quick_log2(1 + values[i], outer);
    else if (curve->kind == CURVE_ROSSMO && near > 1)
        for (int i = 0; i < count; i++)
            values[i] = quick_log2(values[i], outer / 2);
    else if (curve->kind == CURVE_ROSSMO)
    {
        take_roots(count, values);
        for (int i = 0; i < count; i++)
            values[i] = quick_log2(values[i] > 1 ? values[i] : 2 - values[i],
                                   values[i] > 1 ? outer : inner);
    }
    else if (curve->kind == CURVE_LOGNORMAL)
        for (int i = 0; i < count; i++)
        {
            float octaves = quick_log2(values[i] + 1e-37F, 0.5F);

            values[i] = outer * octaves * octaves;
        }
    else if (curve->kind == CURVE_NORMAL)
        for (int i = 0; i < count; i++)
        {
            float z = sqrtf(values[i]) - peak;

            values[i] = outer * z * z;
        }
    else if (near >= (double)peak)
        for (int i = 0; i < count; i++)
            values[i] = outer * (sqrtf(values[i]) - peak);
    else /* the rising part of a truncated exponential */
    {
        take_roots(count, values);
        for (int i = 0; i < count; i++)
            values[i] = values[i] > 1 ? outer * (values[i] - 1) : quick_log2(values[i] + 1e-37F, 1);
    }
}

/* Adds the terms at `places` places. `values` are their squared distances, and are overwritten. */
KERNEL void quick_add(const QuickCurve *curve, const QuickTerm *terms, int count, int places,
                      float (*values)[LEAF_CELLS * LEAF_CELLS], double *restrict sums)
{
    _Alignas(64) float total[LEAF_CELLS * LEAF_CELLS];
    uint32_t in_logs = 0;

    if (count == 0)
        return;
    for (int place = 0; place < places; place++)
        total[place] = 0;
    for (int i = 0; i < count; i++)
        if (curve->spans)
            add_table(curve, &terms[i], places, values[i], total);
        else if (terms[i].reach.low > 1 - curve->ring && terms[i].reach.high < 1 + curve->ring)
            add_ring(curve, &terms[i], places, values[i], total);
        else
        {
            quick_logs(curve, terms[i].reach.low, places, values[i]);
            in_logs |= 1U << i;
        }
    for (; in_logs != 0; in_logs &= in_logs - 1)
    {
        int i = __builtin_ctz(in_logs);
        const float *logs = values[i];
        float gain = terms[i].gain;

        if (terms[i].in_reach)
            for (int place = 0; place < places; place++)
                total[place] += gain * quick_exp2(logs[place]);
        else
            for (int place = 0; place < places; place++)
                total[place] +=
                    gain *
                    quick_exp2(logs[place] > QUICK_LEAST_LOG2 ? logs[place] : QUICK_LEAST_LOG2);
    }
    for (int place = 0; place < places; place++)
        sums[place] += (double)total[place];
}

#endif

#include "core/models/decay_table.h"

#include "core/geometry/point.h"
#include "core/host/host.h"
#include "core/host/limits.h"

enum
{
    MOST_EVEN_SPANS = 30,
    MOST_FITTED_KNOTS = 64,
    TABLE_ROUNDS = 300
};

Curve table_curve(const double *distances, double *values, int knots)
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

/* The integrals of r times the falling and the rising half of a table's span. */
static Point span_moments(const double *ends)
{
    double length = ends[1] - ends[0];

    return (Point){length * (2 * ends[0] + ends[1]) / 6, length * (ends[0] + 2 * ends[1]) / 6};
}

double table_moment(const Curve *table)
{
    double total = 0;

    for (int i = 0; i + 1 < table->knots; i++)
    {
        Point moments = span_moments(table->distances + i);

        total += moments.x * table->values[i] + moments.y * table->values[i + 1];
    }
    return total;
}

/* A table is a mixture of triangles, one on each knot: this is a step of EM for their heights. */
static void improve_table(const JourneyLengths *journeys, const double *at, double *values,
                          int knots)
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
Curve table_fit(const JourneyLengths *journeys)
{
    int spans = (int)clamped(round(cbrt(journeys->count)), 2, MOST_EVEN_SPANS);
    int halvings = (int)greater(log2((double)journeys->count / spans / 5), 0);
    double *distances = NEW_ZEROED(double, MOST_FITTED_KNOTS);
    double *values = NEW_ZEROED(double, MOST_FITTED_KNOTS);
    int knots = 1;

    for (int span = 1; span <= spans + halvings; span++)
    {
        double share = (span < spans ? span : spans - exp2(spans - span - 1)) / spans;

        distances[knots] = span < spans + halvings
                               ? lengths_quantile(journeys, share)
                               : lesser(1.25 * journeys->longest, MAX_COORDINATE);
        if (distances[knots] - distances[knots - 1] >= MIN_DISTANCE)
            values[knots++ - 1] = 1;
    }
    for (int round = 0; round < TABLE_ROUNDS; round++)
        improve_table(journeys, distances, values, knots);
    return table_curve(distances, values, knots);
}

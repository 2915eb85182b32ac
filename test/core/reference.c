#include "reference.h"

/* Far tails of a decay curve may round to 0. */
#define LOG_TAIL (-36.0)

/* Where a curve crosses 0, the rounding of a coordinate is a large share of what is left. */
#define LOG_CROSSING (-12.0)

static double table_value(const Curve *curve, double d)
{
    if (d <= curve->distances[0])
        return curve->values[0];
    for (int i = 1; i < curve->knots; i++)
        if (d <= curve->distances[i])
            return curve->values[i] + (curve->values[i - 1] - curve->values[i]) *
                                          (curve->distances[i] - d) /
                                          (curve->distances[i] - curve->distances[i - 1]);
    return 0;
}

static double log_curve(const Curve *curve, double d)
{
    double b = curve->peak;
    double scale = curve->scale;

    switch (curve->kind)
    {
    case CURVE_ROSSMO:
        return d > b ? -curve->f * log(d)
                     : (curve->g - curve->f) * log(b) - curve->g * log(2 * b - d);
    case CURVE_LINEAR:
        return log(fmax(1 - d / scale, 0));
    case CURVE_EXPONENTIAL:
        return -d / scale;
    case CURVE_NORMAL:
        return -pow((d - b) / scale, 2) / 2;
    case CURVE_LOGNORMAL:
        return -pow(log(d / b) / scale, 2) / 2;
    case CURVE_TRUNCATED_EXPONENTIAL:
        return d < b ? log(d / b) : -(d - b) / scale;
    case CURVE_TABLE:
        return log(table_value(curve, d));
    default:
        return -curve->f * log1p(pow(d / scale, 2));
    }
}

double reference_log_score(const Events *events, const ProfilePlan *plan, Point place)
{
    double most = -1e300;
    double sum = 0;
    double logs = 0;
    double weights = 0;

    for (const Event *event = events->items; event < events->items + events->count; event++)
    {
        double value =
            log_curve(&plan->curve, frame_distance(&events->frame, plan->metric, event->at, place));

        if (value > most)
        {
            sum *= exp(most - value);
            most = value;
        }
        sum += event->weight * exp(value - most);
        logs += event->weight * value;
        weights += event->weight;
    }
    if (plan->combine == COMBINE_SUM)
        return most + log(sum);
    return plan->combine == COMBINE_PRODUCT ? logs : logs / weights;
}

static double log_score_of_cell(const Events *events, const ProfilePlan *plan, size_t cell)
{
    const Grid *grid = &plan->map.grid;
    size_t columns = (size_t)grid->columns;

    return reference_log_score(events, plan,
                               grid_center(grid, (int)(cell % columns), (int)(cell / columns)));
}

double reference_error(const Events *events, const ProfilePlan *plan, Scale scale,
                       const Surface *surface, size_t stride)
{
    size_t cells = grid_cells(&surface->grid);
    CurveKind kind = plan->curve.kind;
    bool crosses = kind == CURVE_LINEAR || kind == CURVE_TRUNCATED_EXPONENTIAL;
    size_t best = 0;
    double worst = 0;

    for (size_t cell = 0; cell < cells; cell++)
        best = surface_at(surface, cell) > surface_at(surface, best) ? cell : best;

    double top = log_score_of_cell(events, plan, best);

    for (size_t cell = 0; cell < cells; cell += stride)
    {
        double expected = log_score_of_cell(events, plan, cell);
        double actual = log(surface_at(surface, cell)) + (scale == SCALE_RELATIVE ? top : 0);

        if (kind != CURVE_ROSSMO && !isnan(actual) &&
            fmax(expected, actual) < top + (crosses ? LOG_CROSSING : LOG_TAIL))
            continue;
        worst = isnan(actual) ? (double)INFINITY : fmax(worst, fabs(actual - expected));
    }
    return worst;
}

#include "pg/decay.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/decay.h"
#include "core/models/decay_table.h"
#include "pg/common/arguments.h"
#include "pg/common/function.h"
#include "pg/common/json.h"

/* Both in the order of CurveKind. "fit" is geoprof_fit_decay's report, and is never read. */
static const char *const kinds[] = {"rossmo", "linear",    "exponential",
                                    "normal", "lognormal", "truncated_exponential",
                                    "table",  NULL};
static const char *const keys[][6] = {
    {"kind", "b", "f", "g", "fit"},
    {"kind", "scale", "fit"},
    {"kind", "scale", "fit"},
    {"kind", "peak", "scale", "fit"},
    {"kind", "peak", "shape", "fit"},
    {"kind", "peak", "scale", "fit"},
    {"kind", "distances", "values", "fit"},
};

static double read_length(const JsonObject *decay, const char *key)
{
    return json_number(decay, key, NAN, MIN_DISTANCE, MAX_COORDINATE);
}

static Curve read_rossmo(const JsonObject *decay)
{
    double b = read_length(decay, "b");
    double f = json_number(decay, "f", DEFAULT_EXPONENT, 0, MAX_EXPONENT);

    return curve_rossmo(b, f, json_number(decay, "g", DEFAULT_EXPONENT, 0, MAX_EXPONENT));
}

static Curve read_table(const JsonObject *decay)
{
    int knots = 0;
    int count = 0;
    double *distances = json_numbers(decay, "distances", 0, MAX_COORDINATE, MAX_KNOTS, &knots);
    double *values = json_numbers(decay, "values", 0, 1e300, MAX_KNOTS, &count);

    if (count != knots)
        host_fail(FAULT_ARGUMENT, "Give one value for each distance.",
                  "decay has %d distances but %d values", knots, count);
    return table_curve(distances, values, knots);
}

static Curve read_curve(const JsonObject *decay)
{
    Curve curve = {.kind = (CurveKind)word_index(json_word(decay, "kind"), "kind", kinds)};

    json_allow_keys(decay, keys[curve.kind]);
    if (curve.kind == CURVE_ROSSMO)
        return read_rossmo(decay);
    if (curve.kind == CURVE_TABLE)
        return read_table(decay);
    if (curve.kind == CURVE_NORMAL)
        curve.peak = json_number(decay, "peak", 0, 0, MAX_COORDINATE);
    if (curve.kind == CURVE_LOGNORMAL || curve.kind == CURVE_TRUNCATED_EXPONENTIAL)
        curve.peak = read_length(decay, "peak");
    curve.scale =
        curve.kind == CURVE_LOGNORMAL
            ? json_number(decay, "shape", NAN, LEAST_LOGNORMAL_SHAPE, MOST_LOGNORMAL_SHAPE)
            : read_length(decay, "scale");
    return curve;
}

const Curve *arg_decay(FunctionCallInfo fcinfo, int position)
{
    JsonObject decay;

    if (!arg_json(fcinfo, position, "decay",
                  "A decay looks like {\"kind\": \"exponential\", \"scale\": 2000}, in metres.",
                  &decay))
        return NULL;

    Curve *curve = NEW(Curve, 1);

    *curve = read_curve(&decay);
    return curve;
}

SQL_FUNCTION(geoprof_decay_at)
{
    const Curve *curve = arg_decay(fcinfo, 0);
    double distance = arg_number(fcinfo, 1, "distance", NAN, 0, MAX_COORDINATE);

    if (!curve || isnan(distance))
        PG_RETURN_NULL();

    Scaling scaling = {.scale = SCALE_RAW,
                       .log_gain = curve_log_at(curve, distance),
                       .tails_vanish = curve->kind != CURVE_ROSSMO};

    PG_RETURN_FLOAT8(score_finish(1, &scaling));
}

static void append_curve(StringInfo json, const Curve *curve)
{
    appendStringInfo(json, "\"kind\": \"%s\"", kinds[curve->kind]);
    if (curve->kind == CURVE_ROSSMO)
    {
        json_append_number(json, "b", curve->peak);
        json_append_number(json, "f", curve->f);
        json_append_number(json, "g", curve->g);
        return;
    }
    if (curve->kind == CURVE_TABLE)
    {
        json_append_numbers(json, "distances", curve->distances, curve->knots);
        json_append_numbers(json, "values", curve->values, curve->knots);
        return;
    }
    if (curve->kind != CURVE_LINEAR && curve->kind != CURVE_EXPONENTIAL)
        json_append_number(json, "peak", curve->peak);
    json_append_number(json, curve->kind == CURVE_LOGNORMAL ? "shape" : "scale", curve->scale);
}

SQL_FUNCTION(geoprof_fit_decay)
{
    int kind = arg_word(fcinfo, 1, "kind", kinds, -1);
    int count = 0;
    const double *distances = arg_numbers(fcinfo, 0, &count);
    JourneyLengths journeys;
    StringInfoData json;

    if (!distances || !lengths_prepare(distances, count, &journeys))
        PG_RETURN_NULL();

    DecayFit fit = kind < 0 ? decay_fit_best(&journeys) : decay_fit(&journeys, (CurveKind)kind);

    initStringInfo(&json);
    appendStringInfoChar(&json, '{');
    append_curve(&json, &fit.curve);
    appendStringInfo(&json, ", \"fit\": {\"distances\": %d", journeys.count);
    json_append_number(&json, "log_likelihood", fit.log_likelihood);
    json_append_number(&json, "aic", fit.aic);
    appendStringInfoString(&json, "}}");
    return jsonb_from_text(json.data);
}

#include "pg/common/decay_reader.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/decay.h"
#include "core/models/decay_table.h"
#include "core/models/profile.h"
#include "pg/common/arguments.h"

#define DECAY_HINT "A decay looks like {\"kind\": \"exponential\", \"scale\": 2000}, in metres."

/* Both in the order of CurveKind. "fit" is geoprof_fit_decay's report, and is never read. */
const char *const decay_words[] = {"rossmo", "linear",    "exponential",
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
    Curve curve = {.kind = (CurveKind)word_index(json_word(decay, "kind"), "kind", decay_words)};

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

/* All else under "fit" is a record for the user, and may be anything. */
static bool fitted_to_straight_lines(const JsonObject *decay)
{
    Datum mark = jsonb_from_text("{\"fit\": {\"metric\": \"euclidean\"}}");
    JsonbIterator *whole = JsonbIteratorInit(decay->container);
    JsonbIterator *part = JsonbIteratorInit(&DatumGetJsonbP(mark)->root);

    return JsonbDeepContains(&whole, &part);
}

const Curve *decay_from_json(JsonObject decay)
{
    Curve *curve = NEW(Curve, 1);

    decay.hint = DECAY_HINT;
    *curve = read_curve(&decay);
    curve->straight_lines = json_has(&decay, "fit") && fitted_to_straight_lines(&decay);
    return curve;
}

const Curve *arg_decay(FunctionCallInfo fcinfo)
{
    JsonObject decay;

    return arg_json(fcinfo, "decay", DECAY_HINT, &decay) ? decay_from_json(decay) : NULL;
}

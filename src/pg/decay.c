/*
 * A decay curve's value at a distance, and the curve that fits some journeys.
 */
#include "pg/common/function.h"

#include "core/host/limits.h"
#include "core/models/decay.h"
#include "pg/common/arguments.h"
#include "pg/common/decay_reader.h"

SQL_FUNCTION(geoprof_decay_at)
{
    const Curve *curve = arg_decay(fcinfo);
    double distance = arg_number(fcinfo, "distance", NAN, 0, MAX_COORDINATE);

    if (!curve || isnan(distance))
        PG_RETURN_NULL();

    Scaling scaling = {.scale = SCALE_RAW, .log_gain = curve_log_at(curve, distance)};

    /* A far tail may round to 0, except Rossmo's, whose values may also be too large. */
    PG_RETURN_FLOAT8(curve->kind == CURVE_ROSSMO || scaling.log_gain > 0 ? score_finish(1, &scaling)
                                                                         : exp(scaling.log_gain));
}

static void append_curve(StringInfo json, const Curve *curve)
{
    appendStringInfo(json, "\"kind\": \"%s\"", decay_words[curve->kind]);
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
    int kind = arg_word(fcinfo, "kind", decay_words, -1);
    int count = 0;
    const double *distances = arg_numbers(fcinfo, "distances", &count);
    JourneyLengths journeys;
    StringInfoData json;

    if (!distances || !lengths_prepare(distances, count, &journeys))
        PG_RETURN_NULL();

    DecayFit fit = kind < 0 ? decay_fit_best(&journeys) : decay_fit(&journeys, (CurveKind)kind);

    initStringInfo(&json);
    appendStringInfoChar(&json, '{');
    append_curve(&json, &fit.curve);
    appendStringInfo(&json, ", \"fit\": {\"metric\": \"euclidean\", \"distances\": %d",
                     journeys.count);
    json_append_number(&json, "log_likelihood", fit.log_likelihood);
    json_append_number(&json, "aic", fit.aic);
    appendStringInfoString(&json, "}}");
    return jsonb_from_text(json.data);
}

#include "pg/common/model_reader.h"

#include <float.h>

#include "utils/builtins.h"

#include "core/geometry/area_check.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/bayes.h"
#include "core/models/mixture.h"
#include "pg/common/arguments.h"
#include "pg/common/bayes_json.h"
#include "pg/common/decay_reader.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/raster_writer.h"
#include "pg/common/solved_reader.h"
#include "pg/common/types_json.h"

#define MODEL_HINT                                                                                 \
    "A model looks like {\"kind\": \"bayes\"} or {\"kind\": \"rossmo\", \"b\": 600}, or is a "     \
    "result of geoprof_calibrate."

/* The largest whole number that JSON carries exactly. */
#define MAX_SEED 9007199254740992.0

typedef enum
{
    KIND_ROSSMO,
    KIND_DECAY,
    KIND_BAYES,
    KIND_FORECAST,
    KIND_MIXTURE
} KindWord;

static const char *const kind_words[] = {"rossmo", "decay", "bayes", "forecast", "mixture", NULL};
static const char *const shorthand[] = {"b", "f", "g", "metric", "combine", NULL};
static const char *const curve_numbers[] = {"b", "f", "g", NULL};

ProfileOptions *arg_profile_options(FunctionCallInfo fcinfo)
{
    ProfileOptions *options = NEW(ProfileOptions, 1);

    *options = (ProfileOptions){
        .b = arg_positive(fcinfo, "b"),
        .f = arg_number(fcinfo, "f", DEFAULT_EXPONENT, 0, MAX_EXPONENT),
        .g = arg_number(fcinfo, "g", DEFAULT_EXPONENT, 0, MAX_EXPONENT),
        .metric = arg_metric(fcinfo),
        .metric_asked = !arg_missing(fcinfo, "metric"),
        .combine = (Combine)arg_word(fcinfo, "combine", combine_words, COMBINE_SUM),
        .decay = arg_decay(fcinfo)};
    for (int i = 0; options->decay && curve_numbers[i]; i++)
        refuse_both(fcinfo, "decay", curve_numbers[i]);
    return options;
}

static NullableDatum setting_in(const JsonObject *json, const char *key)
{
    if (!json_has(json, key))
        return (NullableDatum){.isnull = true};
    if (strcmp(key, "metric") == 0 || strcmp(key, "combine") == 0)
        return (NullableDatum){CStringGetTextDatum(json_word(json, key)), false};
    return (NullableDatum){Float8GetDatum(json_number(json, key, NAN, -DBL_MAX, DBL_MAX)), false};
}

/* The JSON's settings join the call's own, and are then read as arguments. */
static Model read_profile(FunctionCallInfo fcinfo, const JsonObject *json, bool needs_decay)
{
    static const char *const keys[] = {"kind", "b", "f", "g", "metric", "combine", "decay", NULL};
    FunctionCallInfo settings = call_with_names(shorthand);

    json_allow_keys(json, keys);
    for (int i = 0; shorthand[i]; i++)
    {
        if (arg_missing(fcinfo, shorthand[i]))
            settings->args[i] = setting_in(json, shorthand[i]);
        else if (json_has(json, shorthand[i]))
            host_fail(FAULT_ARGUMENT, "Give it once.", "%s is both an argument and a key of model",
                      shorthand[i]);
        else
            settings->args[i] = fcinfo->args[arg_position(fcinfo, shorthand[i])];
    }

    ProfileOptions *options = arg_profile_options(settings);

    if (needs_decay || json_has(json, "decay"))
        options->decay = decay_from_json(json_member(json, "decay"));
    for (int i = 0; options->decay && curve_numbers[i]; i++)
        if (!arg_missing(settings, curve_numbers[i]))
            host_fail(FAULT_ARGUMENT, "A decay replaces b, f and g.",
                      "model has a decay, so %s cannot be given", curve_numbers[i]);
    return profile_model(options);
}

/* `json` is a result of geoprof_calibrate, or NULL. A forecast takes no account of types. */
static Model read_calibrated(const JsonObject *json, KindWord kind)
{
    const BayesModel *settings = json ? bayes_model_from_json(json) : &default_model;
    const OffenderTypes *types = json ? offender_types_from_json(json) : NULL;

    if (kind == KIND_FORECAST)
        return forecast_model(settings);
    return types ? typed_model(types) : bayes_model(settings);
}

static Model read_bayes(const JsonObject *json, KindWord kind)
{
    static const char *const keys[] = {"kind", "model", NULL};

    if (!json_has(json, "kind"))
        return read_calibrated(json, kind);
    json_allow_keys(json, keys);
    if (!json_has(json, "model"))
        return read_calibrated(NULL, kind);

    JsonObject calibrated = json_member(json, "model");

    return read_calibrated(&calibrated, kind);
}

static Model read_mixture(const JsonObject *json)
{
    static const char *const keys[] = {"kind", "sigma", "seed", NULL};
    MixtureOptions *options = NEW(MixtureOptions, 1);

    json_allow_keys(json, keys);
    *options = (MixtureOptions){
        .sigma = json_has(json, "sigma")
                     ? json_number(json, "sigma", NAN, MIN_DISTANCE, MAX_COORDINATE)
                     : (double)NAN,
        .seed = (int64)json_number(json, "seed", 0, -MAX_SEED, MAX_SEED)};
    return mixture_model(options);
}

/* A result of geoprof_calibrate has a version in place of a kind. */
static KindWord kind_in(const JsonObject *json)
{
    if (json_has(json, "version") && !json_has(json, "kind"))
        return KIND_BAYES;
    return (KindWord)word_index(json_word(json, "kind"), "the kind of model", kind_words);
}

Model arg_model(FunctionCallInfo fcinfo)
{
    JsonObject json;

    if (!arg_json(fcinfo, "model", MODEL_HINT, &json))
        return profile_model(arg_profile_options(fcinfo));

    KindWord kind = kind_in(&json);

    if (kind == KIND_ROSSMO || kind == KIND_DECAY)
        return read_profile(fcinfo, &json, kind == KIND_DECAY);
    for (int i = 0; shorthand[i]; i++)
        if (!arg_missing(fcinfo, shorthand[i]))
            host_fail(FAULT_ARGUMENT, "Leave out one of the two.",
                      "%s is a setting of Rossmo's formula, but model is %s", shorthand[i],
                      kind_words[kind]);
    if (kind == KIND_MIXTURE)
        return read_mixture(&json);
    return read_bayes(&json, kind);
}

Model arg_bayes_model(FunctionCallInfo fcinfo, const char *own_kind)
{
    KindWord kind = (KindWord)word_index(own_kind, "kind", kind_words);
    JsonObject json;

    if (!arg_json(fcinfo, "model",
                  "Give a result of geoprof_calibrate, or NULL for the default model.", &json))
        return read_calibrated(NULL, kind);
    if (json_has(&json, "kind") && pg_strcasecmp(json_word(&json, "kind"), own_kind) != 0)
        host_fail(FAULT_ARGUMENT, json.hint, "model is of the kind \"%s\", not %s",
                  json_word(&json, "kind"), own_kind);
    return read_bayes(&json, kind);
}

const Shape *arg_area(FunctionCallInfo fcinfo, const Frame *frame)
{
    if (arg_missing(fcinfo, "area"))
        return NULL;

    Shape *area = NEW(Shape, 1);

    if (!arg_shape(fcinfo, "area", frame, area))
        host_fail(FAULT_ARGUMENT, "Give a polygon, or NULL for the default area.", "area is empty");
    require_polygons(area, "area");
    return area;
}

GridOptions arg_grid(FunctionCallInfo fcinfo, const Frame *frame)
{
    double cell_size = arg_positive(fcinfo, "cell_size");
    GridOptions options = {.cell_size = isnan(cell_size) ? 0 : cell_size};

    options.cells = arg_count(fcinfo, "cells", 0, 1, MAX_CELLS);
    refuse_both(fcinfo, "cell_size", "cells");
    options.area = frame ? arg_area(fcinfo, frame) : NULL;
    return options;
}

bool arg_request(FunctionCallInfo fcinfo, Model model, ModelRequest *request)
{
    request->grid = arg_grid(fcinfo, NULL);
    if (!arg_events(fcinfo, &request->events))
        return false;
    request->grid.area = arg_area(fcinfo, &request->events.frame);
    require_area_near(&request->events, request->grid.area, profile_reach(model));
    request->model = arg_journeys(fcinfo, model, &request->events);
    return true;
}

bool arg_model_surface(FunctionCallInfo fcinfo, Model model, Surface *surface)
{
    Scale scale = arg_scale(fcinfo);
    ModelRequest request;

    if (!arg_request(fcinfo, model, &request) ||
        !model_surface(request.model, &request.events, &request.grid, scale, surface))
        return false;
    /* A curve that is given its b and its area derives nothing from the events. */
    if (!model_is_profile(model))
        events_note_apart(&request.events);
    return true;
}

Datum model_raster(FunctionCallInfo fcinfo, Model model)
{
    Surface surface;

    if (!arg_model_surface(fcinfo, model, &surface))
        PG_RETURN_NULL();
    return raster_from_surface(&surface);
}

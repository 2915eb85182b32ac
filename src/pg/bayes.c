/*
 * The probability surfaces, their calibration, and the stored form of a model.
 */
#include "pg/common/function.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/bayes.h"
#include "core/models/calibration.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/raster_writer.h"
#include "pg/common/json.h"

/* A series' anchor at (0, 0) is a failed geocode unless a site is within this many metres of it. */
#define NEAR_ORIGIN 200e3

enum
{
    MOST_PARAMETERS = 8
};

static void read_part(const JsonObject *model, const char *key, const Parameter *parameters,
                      void *part)
{
    JsonObject object = json_member(model, key);
    const char *names[MOST_PARAMETERS + 1] = {0};

    for (int i = 0; parameters[i].name; i++)
        names[i] = parameters[i].name;
    json_allow_keys(&object, names);
    for (const Parameter *parameter = parameters; parameter->name; parameter++)
        *parameter_in(part, parameter) =
            json_number(&object, parameter->name, NAN, parameter->low, parameter->high);
}

static BayesModel arg_model(FunctionCallInfo fcinfo, int position)
{
    static const char *const keys[] = {"version",    "series", "usual_spread", "center", "anchor",
                                       "next_event", NULL};
    BayesModel model = default_model;
    JsonObject json;

    if (!arg_json(fcinfo, position, "model",
                  "Give a result of geoprof_calibrate, or NULL for the default model.", &json))
        return model;

    /* First, since a later version may have other keys. */
    double version = json_number(&json, "version", NAN, 1, PG_INT32_MAX);

    if (version != MODEL_VERSION)
        host_fail(FAULT_ARGUMENT, "Upgrade geoprof, or run geoprof_calibrate again.",
                  "model has version %.10g, and this geoprof reads only version %d", version,
                  MODEL_VERSION);
    json_allow_keys(&json, keys);
    model.series = (int)json_number(&json, "series", NAN, 0, PG_INT32_MAX);
    model.usual_spread = json_number(&json, "usual_spread", NAN, MIN_DISTANCE, MAX_COORDINATE);
    read_part(&json, "center", center_parameters, &model.center);
    read_part(&json, "anchor", kernel_parameters, &model.anchor);
    read_part(&json, "next_event", kernel_parameters, &model.next_event);
    return model;
}

/* More digits than these would be noise. */
static double rounded(double value)
{
    return strtod(psprintf("%.3g", value), NULL);
}

static void append_part(StringInfo json, const char *key, const Parameter *parameters, void *part)
{
    json_append_key(json, key);
    appendStringInfoChar(json, '{');
    for (const Parameter *parameter = parameters; parameter->name; parameter++)
        json_append_number(json, parameter->name, rounded(*parameter_in(part, parameter)));
    appendStringInfoChar(json, '}');
}

static Datum model_result(BayesModel model)
{
    StringInfoData json;

    initStringInfo(&json);
    appendStringInfo(&json, "{\"version\": %d, \"series\": %d", MODEL_VERSION, model.series);
    json_append_number(&json, "usual_spread", rounded(model.usual_spread));
    append_part(&json, "center", center_parameters, &model.center);
    append_part(&json, "anchor", kernel_parameters, &model.anchor);
    append_part(&json, "next_event", kernel_parameters, &model.next_event);
    appendStringInfoChar(&json, '}');
    return jsonb_from_text(json.data);
}

static Datum density_raster(FunctionCallInfo fcinfo, Question question, int weights, int grid)
{
    BayesModel model = arg_model(fcinfo, 1);
    GridOptions options = arg_grid(fcinfo, grid, NULL);
    Events events;
    Surface surface;

    if (!arg_events(fcinfo, 0, weights, &events))
        PG_RETURN_NULL();
    options.area = arg_area(fcinfo, grid, &events.frame);
    if (!bayes_surface(&events, &model, question, &options, &surface))
        PG_RETURN_NULL();
    return raster_from_surface(&surface);
}

SQL_FUNCTION(geoprof_bayes)
{
    return density_raster(fcinfo, QUESTION_ANCHOR, 2, 3);
}

SQL_FUNCTION(geoprof_forecast)
{
    return density_raster(fcinfo, QUESTION_NEXT_EVENT, NO_ARGUMENT, 2);
}

static bool anchor_failed(const Events *events, Point anchor)
{
    Point given = frame_wrap(&events->frame, anchor);

    if (events->frame.srid == 0 || given.x != 0 || given.y != 0)
        return false;
    for (int i = 0; i < events->site_count; i++)
    {
        if (frame_distance(&events->frame, METRIC_EUCLIDEAN, anchor, events->sites[i].at) <
            NEAR_ORIGIN)
            return false;
        host_tick_at((size_t)i);
    }
    host_remark(REMARK_NOTICE, "It is taken for a failed geocode.",
                "skipped a series whose anchor is at (0, 0)");
    return true;
}

SQL_FUNCTION(geoprof_calibrate_add)
{
    MemoryContext state_memory = NULL;
    Events events;
    Point anchor;

    if (!AggCheckCallContext(fcinfo, &state_memory))
        host_fail(FAULT_ARGUMENT, NULL, "geoprof_calibrate_add works only inside its aggregate");

    Casebook *casebook = PG_ARGISNULL(0) ? MemoryContextAllocZero(state_memory, sizeof *casebook)
                                         : (Casebook *)PG_GETARG_POINTER(0);

    if (arg_events(fcinfo, 1, NO_ARGUMENT, &events) &&
        arg_point(fcinfo, 2, "anchor", &events.frame, &anchor) && !anchor_failed(&events, anchor))
    {
        MemoryContext row_memory = MemoryContextSwitchTo(state_memory);

        casebook_add(casebook, &events, anchor);
        MemoryContextSwitchTo(row_memory);
    }
    PG_RETURN_POINTER(casebook);
}

SQL_FUNCTION(geoprof_calibrate_final)
{
    const Casebook *casebook = PG_ARGISNULL(0) ? NULL : (Casebook *)PG_GETARG_POINTER(0);

    if (!casebook || casebook->anchors.count == 0)
        PG_RETURN_NULL();
    return model_result(calibrate(casebook));
}

#include "pg/common/bayes_json.h"

#include <math.h>

#include "core/host/host.h"
#include "core/host/limits.h"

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

BayesModel *bayes_model_from_json(const JsonObject *json)
{
    static const char *const keys[] = {"version",    "series", "usual_spread", "center", "anchor",
                                       "next_event", "types",  "discriminant", NULL};
    BayesModel *model = NEW(BayesModel, 1);

    /* First, since a later version may have other keys. */
    double version = json_number(json, "version", NAN, 1, PG_INT32_MAX);

    if (version != MODEL_VERSION)
        host_fail(FAULT_ARGUMENT, "Upgrade geoprof, or run geoprof_calibrate again.",
                  "model has version %.10g, and this geoprof reads only version %d", version,
                  MODEL_VERSION);
    json_allow_keys(json, keys);
    model->series = (int)json_number(json, "series", NAN, 0, PG_INT32_MAX);
    model->usual_spread = json_number(json, "usual_spread", NAN, MIN_DISTANCE, MAX_COORDINATE);
    read_part(json, "center", center_parameters, &model->center);
    read_part(json, "anchor", kernel_parameters, &model->anchor);
    read_part(json, "next_event", kernel_parameters, &model->next_event);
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

Datum bayes_model_as_jsonb(BayesModel model)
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

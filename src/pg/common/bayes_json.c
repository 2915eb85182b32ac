#include "pg/common/bayes_json.h"

#include <math.h>

#include "core/host/host.h"
#include "core/host/limits.h"

static void read_part(const JsonObject *json, const ModelPart *part, BayesModel *model)
{
    JsonObject object = json_member(json, part->name);
    const char *names[MOST_PARAMETERS + 1] = {0};

    for (int i = 0; i < part->count; i++)
        names[i] = part->parameters[i].name;
    json_allow_keys(&object, names);
    for (int i = 0; i < part->count; i++)
        *parameter_in(model, part, i) =
            json_number(&object, names[i], NAN, part->parameters[i].low, part->parameters[i].high);
}

static void read_version_1(const JsonObject *json, BayesModel *model)
{
    static const char *const keys[] = {"version",    "series", "usual_spread", "center", "anchor",
                                       "next_event", NULL};

    json_allow_keys(json, keys);
    *model = blank_version_1_model;
    for (size_t i = 0; i < lengthof(version_1_parts); i++)
        read_part(json, &version_1_parts[i], model);
}

static void read_version_2(const JsonObject *json, BayesModel *model)
{
    static const char *const keys[] = {
        "version",       "series",   "usual_spread", "cluster",      "anchor", "next_event",
        "usual_journey", "one_site", "types",        "discriminant", NULL};

    json_allow_keys(json, keys);
    *model = (BayesModel){.version = 2};
    read_part(json, &cluster_part, model);
    read_part(json, &anchor_part, model);
    read_part(json, &next_event_part, model);
    if (json_has(json, "usual_journey") || json_has(json, "one_site"))
    {
        model->usual_journey =
            json_number(json, "usual_journey", NAN, MIN_DISTANCE, MAX_COORDINATE);
        read_part(json, &one_site_part, model);
    }
}

BayesModel *bayes_model_from_json(const JsonObject *json)
{
    BayesModel *model = NEW(BayesModel, 1);

    /* First, since a later version may have other keys. */
    double version = json_number(json, "version", NAN, 1, PG_INT32_MAX);

    if (version == 1)
        read_version_1(json, model);
    else if (version == 2)
        read_version_2(json, model);
    else
        host_fail(FAULT_ARGUMENT, "Upgrade geoprof, or run geoprof_calibrate again.",
                  "model has version %.10g, and this geoprof reads only versions up to %d", version,
                  MODEL_VERSION);
    model->series = (int)json_number(json, "series", NAN, 0, PG_INT32_MAX);
    model->usual_spread = json_number(json, "usual_spread", NAN, MIN_DISTANCE, MAX_COORDINATE);
    return model;
}

static void append_part(StringInfo json, const ModelPart *part, BayesModel *model)
{
    json_append_key(json, part->name);
    appendStringInfoChar(json, '{');
    for (int i = 0; i < part->count; i++)
        json_append_number(json, part->parameters[i].name, *parameter_in(model, part, i));
    appendStringInfoChar(json, '}');
}

Datum bayes_model_as_jsonb(BayesModel model)
{
    StringInfoData json;

    initStringInfo(&json);
    appendStringInfo(&json, "{\"version\": %d, \"series\": %d", MODEL_VERSION, model.series);
    json_append_number(&json, "usual_spread", model.usual_spread);
    append_part(&json, &cluster_part, &model);
    append_part(&json, &anchor_part, &model);
    append_part(&json, &next_event_part, &model);
    if (model.usual_journey > 0)
    {
        json_append_number(&json, "usual_journey", model.usual_journey);
        append_part(&json, &one_site_part, &model);
    }
    appendStringInfoChar(&json, '}');
    return jsonb_from_text(json.data);
}

#include "pg/common/types_json.h"

#include "utils/fmgrprotos.h"
#include "utils/json.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/series_statistics.h"
#include "pg/common/arguments.h"
#include "pg/common/bayes_json.h"

/* Far beyond any statistic, or any square of one. */
#define MAX_STATISTIC 1e7

static const char *const form_words[] = {"lda", "qda", NULL};

static void read_numbers(const JsonObject *object, const char *key, int wanted, void *numbers)
{
    int count = 0;
    double *given = json_numbers(object, key, -MAX_STATISTIC, MAX_STATISTIC, wanted, &count);

    if (count != wanted)
        host_fail(FAULT_ARGUMENT, object->hint, "\"%s\" in %s must hold %d numbers", key,
                  object->name, wanted);
    memcpy(numbers, given, (size_t)wanted * sizeof *given);
    host_free(given);
}

static Discriminant read_discriminant(const JsonObject *model, int classes)
{
    static const char *const keys[] = {"form",       "shrinkage", "power", "accuracy",
                                       "statistics", "low",       "high",  NULL};
    JsonObject json = json_member(model, "discriminant");

    json_allow_keys(&json, keys);

    Discriminant discriminant = {
        .count = classes,
        .classes = NEW_ZEROED(NormalClass, classes),
        .quadratic = word_index(json_word(&json, "form"), "the discriminant's form", form_words),
        .shrinkage = json_number(&json, "shrinkage", NAN, 0, 1),
        .power = json_number(&json, "power", NAN, 0, 1),
        .accuracy = json_number(&json, "accuracy", NAN, 0, 1)};

    read_numbers(&json, "low", FEATURES, discriminant.low);
    read_numbers(&json, "high", FEATURES, discriminant.high);
    return discriminant;
}

static OffenderType read_type(const JsonObject *types, const char *name, NormalClass *normal)
{
    static const char *const keys[] = {"longer_series", "single_sites", "mean",
                                       "covariance",    "model",        NULL};
    JsonObject json = json_member(types, name);

    json_allow_keys(&json, keys);

    JsonObject settings = json_member(&json, "model");
    OffenderType type = {name, (int)json_number(&json, "single_sites", NAN, 0, MAX_EVENTS),
                         bayes_model_from_json(&settings)};

    normal->cases = (int)json_number(&json, "longer_series", NAN, 0, MAX_EVENTS);
    if (normal->cases + type.single_sites == 0)
        host_fail(FAULT_ARGUMENT, json.hint, "%s has no series", json.name);
    read_numbers(&json, "mean", FEATURES, normal->mean);
    read_numbers(&json, "covariance", FEATURES * FEATURES, normal->covariance);
    if (!normal_class_prepare(normal))
        host_fail(FAULT_ARGUMENT, json.hint, "\"covariance\" in %s is not positive definite",
                  json.name);
    return type;
}

const OffenderTypes *offender_types_from_json(const JsonObject *model)
{
    if (!json_has(model, "types") && !json_has(model, "discriminant"))
        return NULL;

    JsonObject json = json_member(model, "types");
    int count = (int)JsonContainerSize(json.container);

    if (count < 1 || count > MAX_CLASSES)
        host_fail(FAULT_ARGUMENT, json.hint, "%s must hold from 1 to %d types", json.name,
                  MAX_CLASSES);

    OffenderTypes *types = NEW(OffenderTypes, 1);
    JsonbIterator *iterator = JsonbIteratorInit(json.container);
    JsonbValue key;

    *types = (OffenderTypes){0, NEW(OffenderType, count), read_discriminant(model, count)};
    while (types->count < count)
        if (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY)
        {
            types->items[types->count] =
                read_type(&json, pnstrdup(key.val.string.val, (Size)key.val.string.len),
                          &types->discriminant.classes[types->count]);
            types->count++;
        }
    return types;
}

/* A covariance needs this many digits to stay positive definite. */
static void append_rounded(StringInfo json, const char *key, const void *numbers, int count)
{
    double rounded[FEATURES * FEATURES];

    memcpy(rounded, numbers, (size_t)count * sizeof *rounded);
    for (int i = 0; i < count; i++)
        rounded[i] = fabs(rounded[i]) < 1e-12 ? 0 : strtod(psprintf("%.8g", rounded[i]), NULL);
    json_append_numbers(json, key, rounded, count);
}

static void append_discriminant(StringInfo json, const Discriminant *discriminant)
{
    appendStringInfo(json, "\"discriminant\": {\"form\": \"%s\", \"statistics\": [",
                     form_words[discriminant->quadratic]);
    for (int i = 0; i < FEATURES; i++)
        appendStringInfo(json, "\"%s\"%s", statistic_names[i], i + 1 < FEATURES ? ", " : "]");
    json_append_number(json, "shrinkage", discriminant->shrinkage);
    json_append_number(json, "power", discriminant->power);
    json_append_number(json, "accuracy", round(1000 * discriminant->accuracy) / 1000);
    append_rounded(json, "low", discriminant->low, FEATURES);
    append_rounded(json, "high", discriminant->high, FEATURES);
    appendStringInfoChar(json, '}');
}

static void append_type(StringInfo json, const OffenderType *type, const NormalClass *normal)
{
    Jsonb *settings = DatumGetJsonbP(bayes_model_as_jsonb(*type->settings));

    escape_json(json, type->name);
    appendStringInfo(json, ": {\"model\": %s", JsonbToCString(NULL, &settings->root, -1));
    json_append_number(json, "longer_series", normal->cases);
    json_append_number(json, "single_sites", type->single_sites);
    append_rounded(json, "mean", normal->mean, FEATURES);
    append_rounded(json, "covariance", normal->covariance, FEATURES * FEATURES);
    appendStringInfoChar(json, '}');
}

Datum jsonb_with_types(Datum model, const OffenderTypes *types)
{
    StringInfoData json;

    initStringInfo(&json);
    appendStringInfoChar(&json, '{');
    append_discriminant(&json, &types->discriminant);
    appendStringInfoString(&json, ", \"types\": {");
    for (int i = 0; i < types->count; i++)
    {
        append_type(&json, &types->items[i], &types->discriminant.classes[i]);
        appendStringInfoString(&json, i + 1 < types->count ? ", " : "}}");
    }
    return DirectFunctionCall2(jsonb_concat, model, jsonb_from_text(json.data));
}

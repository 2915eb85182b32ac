#include "pg/link_json.h"

#include "utils/json.h"

#include "core/host/host.h"

#define MODEL_HINT "Give a result of geoprof_calibrate_links, or NULL to learn from the pool."

static const char *const separation_keys[] = {"distance", "days"};
static const char *const falloff_keys[] = {"scale", "exponent", "tail", NULL};
static const char *const clue_keys[] = {"distance", "days", "cycles", "traits", NULL};
static const char *const cycle_keys[] = {"hour", "weekday", NULL};

static Falloff read_falloff(JsonObject json)
{
    json_allow_keys(&json, falloff_keys);
    return (Falloff){
        json_number(&json, "scale", NAN, MIN_FALLOFF_SCALE, MAX_FALLOFF_SCALE),
        json_number(&json, "exponent", NAN, MIN_FALLOFF_EXPONENT, MAX_FALLOFF_EXPONENT),
        json_number(&json, "tail", NAN, 0, 1)};
}

/* Leaves the numbers whose keys are absent. */
static void read_numbers(JsonObject json, const char *const *keys, double most, double *numbers)
{
    json_allow_keys(&json, keys);
    for (int i = 0; keys[i]; i++)
        if (json_has(&json, keys[i]))
            numbers[i] = json_number(&json, keys[i], NAN, 0, most);
}

static void read_keys(JsonObject json, const TraitTable *traits, double *consistency)
{
    for (int key = 0; key < traits->key_count; key++)
    {
        const char *name = traits->nodes[traits->keys[key]].name;

        if (json_has(&json, name))
            consistency[key] = json_number(&json, name, NAN, 0, MAX_CONSISTENCY);
        host_tick();
    }
}

void arg_link_model(FunctionCallInfo fcinfo, const TraitTable *traits, LinkModel *model)
{
    static const char *const keys[] = {"kind", "version", "crimes", "series", "links",  "distance",
                                       "days", "offset",  "slopes", "cycles", "traits", NULL};
    JsonObject json;

    if (!arg_json(fcinfo, "model", MODEL_HINT, &json))
        return;
    if (!json_has(&json, "kind") || pg_strcasecmp(json_word(&json, "kind"), "links") != 0)
        host_fail(FAULT_ARGUMENT, MODEL_HINT,
                  "model is not a link model: its kind must be \"links\"");

    /* First, since a later version may have other keys. */
    double version = json_number(&json, "version", NAN, 1, PG_INT32_MAX);

    if (version != LINK_MODEL_VERSION)
        host_fail(FAULT_ARGUMENT, "Upgrade geoprof, or run geoprof_calibrate_links again.",
                  "model has version %.10g, and this geoprof reads only version %d", version,
                  LINK_MODEL_VERSION);
    json_allow_keys(&json, keys);
    model->crimes = (int)json_number(&json, "crimes", NAN, 0, PG_INT32_MAX);
    model->series = (int)json_number(&json, "series", NAN, 0, PG_INT32_MAX);
    model->links = json_number(&json, "links", NAN, 1e-6, 1e6);
    model->offset = json_number(&json, "offset", NAN, -MAX_LINK_OFFSET, MAX_LINK_OFFSET);
    for (Separation separation = 0; separation < SEPARATIONS; separation++)
        model->falloffs[separation] = read_falloff(json_member(&json, separation_keys[separation]));
    read_numbers(json_member(&json, "slopes"), clue_keys, MAX_CLUE_SLOPE, model->slopes);
    read_numbers(json_member(&json, "cycles"), cycle_keys, MAX_CONSISTENCY, model->consistency);
    read_keys(json_member(&json, "traits"), traits, model->consistency + FIRST_KEY_HABIT);
}

/* Leaves out what is NaN. Keys are the user's text. More digits than these would be noise. */
static void append_object(StringInfo json, const char *key, const char *const *keys,
                          const double *numbers)
{
    json_append_key(json, key);
    appendStringInfoChar(json, '{');
    for (int i = 0, written = 0; keys[i]; i++)
    {
        if (isnan(numbers[i]))
            continue;
        appendStringInfoString(json, written++ > 0 ? ", " : "");
        escape_json(json, keys[i]);
        appendStringInfo(json, ": %.3g", numbers[i]);
    }
    appendStringInfoChar(json, '}');
}

Datum link_model_as_jsonb(const LinkModel *model, const TraitTable *traits)
{
    const char **trait_keys = NEW_ZEROED(const char *, traits->key_count + 1);
    StringInfoData json;

    initStringInfo(&json);
    appendStringInfo(&json,
                     "{\"kind\": \"links\", \"version\": %d, \"crimes\": %d, \"series\": %d, "
                     "\"links\": %.3g, \"offset\": %.3f",
                     LINK_MODEL_VERSION, model->crimes, model->series, model->links, model->offset);
    for (Separation separation = 0; separation < SEPARATIONS; separation++)
    {
        Falloff falloff = model->falloffs[separation];

        append_object(&json, separation_keys[separation], falloff_keys,
                      (double[]){falloff.scale, falloff.exponent, falloff.tail});
    }
    for (int key = 0; key < traits->key_count; key++)
        trait_keys[key] = traits->nodes[traits->keys[key]].name;
    append_object(&json, "slopes", clue_keys, model->slopes);
    append_object(&json, "cycles", cycle_keys, model->consistency);
    append_object(&json, "traits", trait_keys, model->consistency + FIRST_KEY_HABIT);
    appendStringInfoChar(&json, '}');
    return jsonb_from_text(json.data);
}

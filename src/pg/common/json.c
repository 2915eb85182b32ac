#include "pg/common/json.h"

#include <float.h>

#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "utils/fmgrprotos.h"

#include "core/host/host.h"
#include "pg/common/arguments.h"

enum
{
    SHOWN_BYTES = 60 /* of the user's text in a message */
};

bool arg_json(FunctionCallInfo fcinfo, const char *name, const char *hint, JsonObject *object)
{
    if (arg_missing(fcinfo, name))
        return false;
    *object = (JsonObject){&DatumGetJsonbP(arg_datum(fcinfo, name))->root, name, hint};
    if (!JsonContainerIsObject(object->container))
        host_fail(FAULT_ARGUMENT, hint, "%s must be a JSON object", name);
    return true;
}

static char *short_text(const JsonbValue *string)
{
    const char *bytes = string->val.string.val;

    return pnstrdup(bytes, (Size)pg_mbcliplen(bytes, string->val.string.len, SHOWN_BYTES));
}

static void allow_key(const JsonObject *object, const char *key, const char *const *keys)
{
    StringInfoData hint;

    for (int i = 0; keys[i]; i++)
        if (strcmp(key, keys[i]) == 0)
            return;
    initStringInfo(&hint);
    for (int i = 0; keys[i]; i++)
        appendStringInfo(&hint, "%s%s", i == 0 ? "Its keys are " : ", ", keys[i]);
    appendStringInfo(&hint, ". %s", object->hint);
    host_fail(FAULT_ARGUMENT, hint.data, "%s has the unknown key \"%s\"", object->name, key);
}

void json_allow_keys(const JsonObject *object, const char *const *keys)
{
    JsonbIterator *iterator = JsonbIteratorInit(object->container);
    JsonbIteratorToken token = WJB_DONE;
    JsonbValue value;

    while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
        if (token == WJB_KEY)
            allow_key(object, short_text(&value), keys);
}

/* NULL if the key is absent or null. */
static JsonbValue *value_of(const JsonObject *object, const char *key, bool required)
{
    JsonbValue *value =
        getKeyJsonValueFromContainer(object->container, key, (int)strlen(key), NULL);

    if (value && value->type != jbvNull)
        return value;
    if (required)
        host_fail(FAULT_ARGUMENT, object->hint, "%s lacks the key \"%s\"", object->name, key);
    return NULL;
}

bool json_has(const JsonObject *object, const char *key)
{
    return value_of(object, key, false) != NULL;
}

static double number_in(const JsonObject *object, const char *key, const JsonbValue *value,
                        Range range)
{
    double number = NAN;

    /* strtod gives infinity or 0 where a cast would raise an error that names no key. */
    if (value->type == jbvNumeric)
    {
        char *digits =
            DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));

        number = strtod(digits, NULL);
        pfree(digits);
    }
    if (!isfinite(number) && range.low == -DBL_MAX && range.high == DBL_MAX)
        host_fail(FAULT_ARGUMENT, object->hint, "\"%s\" in %s takes only numbers, with no quotes",
                  key, object->name);
    if (!(number >= range.low && number <= range.high))
        host_fail(FAULT_ARGUMENT, object->hint, "\"%s\" in %s takes only numbers from %g to %g",
                  key, object->name, range.low, range.high);
    return number;
}

double json_number(const JsonObject *object, const char *key, double fallback, double low,
                   double high)
{
    const JsonbValue *value = value_of(object, key, isnan(fallback));

    return value ? number_in(object, key, value, (Range){low, high}) : fallback;
}

double *json_numbers(const JsonObject *object, const char *key, double low, double high, int limit,
                     int *count)
{
    const JsonbValue *array = value_of(object, key, true);

    if (array->type != jbvBinary || !JsonContainerIsArray(array->val.binary.data))
        host_fail(FAULT_ARGUMENT, object->hint, "\"%s\" in %s must be an array of numbers", key,
                  object->name);
    *count = (int)JsonContainerSize(array->val.binary.data);
    if (*count > limit)
        host_fail(FAULT_LIMIT, object->hint, "\"%s\" in %s is past the limit of %d numbers", key,
                  object->name, limit);

    double *numbers = NEW(double, *count);

    for (int i = 0; i < *count; i++)
    {
        numbers[i] =
            number_in(object, key, getIthJsonbValueFromContainer(array->val.binary.data, (uint32)i),
                      (Range){low, high});
        host_tick();
    }
    return numbers;
}

JsonObject json_member(const JsonObject *object, const char *key)
{
    const JsonbValue *value = value_of(object, key, true);

    if (value->type != jbvBinary || !JsonContainerIsObject(value->val.binary.data))
        host_fail(FAULT_ARGUMENT, object->hint, "\"%s\" in %s must be an object", key,
                  object->name);
    return (JsonObject){value->val.binary.data, psprintf("%s.%s", object->name, key), object->hint};
}

const char *json_word(const JsonObject *object, const char *key)
{
    const JsonbValue *value = value_of(object, key, true);

    if (value->type != jbvString)
        host_fail(FAULT_ARGUMENT, object->hint, "\"%s\" in %s must be a string", key, object->name);
    return short_text(value);
}

static void append_digits(StringInfo json, double value)
{
    char digits[DOUBLE_SHORTEST_DECIMAL_LEN];

    double_to_shortest_decimal_buf(value, digits);
    appendStringInfoString(json, digits);
}

void json_append_key(StringInfo json, const char *key)
{
    appendStringInfo(json, "%s\"%s\": ", json->data[json->len - 1] == '{' ? "" : ", ", key);
}

void json_append_number(StringInfo json, const char *key, double value)
{
    json_append_key(json, key);
    append_digits(json, value);
}

void json_append_numbers(StringInfo json, const char *key, const double *values, int count)
{
    json_append_key(json, key);
    appendStringInfoChar(json, '[');
    for (int i = 0; i < count; i++)
    {
        appendStringInfoString(json, i > 0 ? ", " : "");
        append_digits(json, values[i]);
    }
    appendStringInfoChar(json, ']');
}

Datum jsonb_from_text(const char *json)
{
    return DirectFunctionCall1(jsonb_in, CStringGetDatum(json));
}

/*
 * Reads and writes the small JSON objects that describe curves and models.
 * Every error names the argument and the key.
 */
#ifndef GEOPROF_JSON_H
#define GEOPROF_JSON_H

#include "postgres.h"

#include "fmgr.h"
#include "utils/jsonb.h"

typedef struct
{
    JsonbContainer *container;
    const char *name; /* of the argument */
    const char *hint; /* for every error about it */
} JsonObject;

/* False for a NULL argument. Anything but an object is an error. */
bool arg_json(FunctionCallInfo fcinfo, const char *name, const char *hint, JsonObject *object);

/* Fails on a key that is not among the NULL-ended `keys`. */
void json_allow_keys(const JsonObject *object, const char *const *keys);

/* A key whose value is null counts as absent. */
bool json_has(const JsonObject *object, const char *key);

/* A number from `low` to `high`. With a NaN `fallback` the key is required. */
double json_number(const JsonObject *object, const char *key, double fallback, double low,
                   double high);

/* A required array of at most `limit` numbers, each from `low` to `high`. */
double *json_numbers(const JsonObject *object, const char *key, double low, double high, int limit,
                     int *count);

/* A required object, named in errors as the key in its parent. */
JsonObject json_member(const JsonObject *object, const char *key);

/* A required string. */
const char *json_word(const JsonObject *object, const char *key);

/* These add to the text of an open object, numbers in the fewest digits that read back the same. */
void json_append_key(StringInfo json, const char *key);
void json_append_number(StringInfo json, const char *key, double value);
void json_append_numbers(StringInfo json, const char *key, const double *values, int count);

Datum jsonb_from_text(const char *json);

#endif

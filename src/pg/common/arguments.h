/*
 * Reads and checks a call's arguments by their SQL names, so that one C function serves every form
 * of a function. Functions are not STRICT: an argument that is NULL, or that this form lacks, means
 * its default.
 */
#ifndef GEOPROF_ARGUMENTS_H
#define GEOPROF_ARGUMENTS_H

#include "postgres.h"

#include "fmgr.h"
#include "utils/array.h"

#include "core/models/scaling.h"

enum
{
    NO_ARGUMENT = -1
};

/* For a database that has the new library and an older version's SQL. */
_Noreturn void refuse_outdated_definitions(void);

/* From 0, or NO_ARGUMENT. */
int arg_position(FunctionCallInfo fcinfo, const char *name);

/* A call with no SQL function behind it, whose arguments have the NULL-ended `names` and are NULL.
 */
FunctionCallInfo call_with_names(const char *const *names);

bool arg_missing(FunctionCallInfo fcinfo, const char *name);

/* Perhaps toasted. 0 if it is missing. */
Datum arg_datum(FunctionCallInfo fcinfo, const char *name);

/* NULL if it is missing. */
char *arg_text(FunctionCallInfo fcinfo, const char *name);

/* A finite float8 from `low` to `high`, or `fallback` (which may be NaN). */
double arg_number(FunctionCallInfo fcinfo, const char *name, double fallback, double low,
                  double high);

/* A float8 above 0, such as a distance, or NaN. */
double arg_positive(FunctionCallInfo fcinfo, const char *name);

/* An int of at least `low` (else a bad argument) and at most `limit` (else past a limit). */
int arg_count(FunctionCallInfo fcinfo, const char *name, int fallback, int low, int limit);

bool arg_flag(FunctionCallInfo fcinfo, const char *name, bool fallback);
int64 arg_seed(FunctionCallInfo fcinfo);

/* The index of an option word in the NULL-ended `words`, whatever its letter case. */
int word_index(const char *word, const char *name, const char *const *words);
int arg_word(FunctionCallInfo fcinfo, const char *name, const char *const *words, int fallback);

extern const char *const metric_words[];  /* by Metric */
extern const char *const combine_words[]; /* by Combine */

Metric arg_metric(FunctionCallInfo fcinfo);
Scale arg_scale(FunctionCallInfo fcinfo);

/* A float8[] of any shape, flattened, with NaN for NULL elements. NULL for a NULL array. */
double *arg_numbers(FunctionCallInfo fcinfo, const char *name, int *count);
double *array_numbers(ArrayType *array, int *count);

/* Whether the call's `events` are a geoprof_event[]. */
bool call_takes_event_type(FunctionCallInfo fcinfo);

/* Fails if both are given. Forms that take plain geometries let one of them win. */
void refuse_both(FunctionCallInfo fcinfo, const char *one, const char *other);

#endif

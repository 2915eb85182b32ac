/*
 * Reads and checks the arguments that many functions share. Positions count from 0.
 * Functions are not STRICT: a NULL option means its default.
 */
#ifndef GEOPROF_ARGUMENTS_H
#define GEOPROF_ARGUMENTS_H

#include "postgres.h"

#include "fmgr.h"
#include "utils/array.h"

#include "core/models/profile.h"

enum
{
    NO_ARGUMENT = -1
};

/* What a function of (events, ..., b, f, g, weights, metric, ..., area, cell_size, cells) is asked.
 */
typedef struct
{
    Events events;
    ProfileOptions options;
    GridOptions grid;
} ProfileRequest;

/* Whether the call has no such argument, or it is NULL. */
bool arg_missing(FunctionCallInfo fcinfo, int position);

/* A finite float8 from `low` to `high`, or `fallback` (which may be NaN). */
double arg_number(FunctionCallInfo fcinfo, int position, const char *name, double fallback,
                  double low, double high);

/* A float8 above 0, such as a distance, or NaN. */
double arg_positive(FunctionCallInfo fcinfo, int position, const char *name);

/* An int of at least `low` (else a bad argument) and at most `limit` (else past a limit). */
int arg_count(FunctionCallInfo fcinfo, int position, const char *name, int fallback, int low,
              int limit);

bool arg_flag(FunctionCallInfo fcinfo, int position, bool fallback);
int64 arg_seed(FunctionCallInfo fcinfo, int position);

/* The index of an option word in the NULL-ended `words`, whatever its letter case. */
int word_index(const char *word, const char *name, const char *const *words);
int arg_word(FunctionCallInfo fcinfo, int position, const char *name, const char *const *words,
             int fallback);

extern const char *const metric_words[]; /* by Metric */

Metric arg_metric(FunctionCallInfo fcinfo, int position);
Combine arg_combine(FunctionCallInfo fcinfo, int position);
Scale arg_scale(FunctionCallInfo fcinfo, int position);

/* A float8[] of any shape, flattened, with NaN for NULL elements. NULL for a NULL array. */
double *arg_numbers(FunctionCallInfo fcinfo, int position, int *count);
double *array_numbers(ArrayType *array, int *count);

/* The three arguments b, f, g; the other options get their defaults. */
ProfileOptions arg_curve(FunctionCallInfo fcinfo, int position);

/* A polygonal `area` in the frame's SRID, unwrapped. NULL for NULL. */
const Shape *arg_area(FunctionCallInfo fcinfo, int position, const Frame *frame);

/* The three arguments area, cell_size, cells. With a NULL `frame` it only checks the last two. */
GridOptions arg_grid(FunctionCallInfo fcinfo, int position, const Frame *frame);

/*
 * The events at position 0, the five arguments b, f, g, weights, metric from `rossmo`, and the
 * three from `grid` (or NO_ARGUMENT). False if there is no usable event.
 */
bool arg_profile(FunctionCallInfo fcinfo, int rossmo, int grid, ProfileRequest *request);

#endif

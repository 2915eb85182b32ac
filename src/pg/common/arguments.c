#include "pg/common/arguments.h"

#include "lib/stringinfo.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "pg/common/event_reader.h"

const char *const metric_words[] = {"manhattan", "euclidean", "chebyshev", NULL};

bool arg_missing(FunctionCallInfo fcinfo, int position)
{
    return position < 0 || position >= PG_NARGS() || PG_ARGISNULL(position);
}

double arg_number(FunctionCallInfo fcinfo, int position, const char *name, double fallback,
                  double low, double high)
{
    if (arg_missing(fcinfo, position))
        return fallback;

    double value = PG_GETARG_FLOAT8(position);

    if (!(value >= low && value <= high && isfinite(value)))
        host_fail(FAULT_ARGUMENT,
                  isfinite(high) ? psprintf("Give a number from %g to %g.", low, high)
                                 : psprintf("Give a finite number of at least %g.", low),
                  "%s cannot be %g", name, value);
    return value;
}

double arg_positive(FunctionCallInfo fcinfo, int position, const char *name)
{
    if (!arg_missing(fcinfo, position) && !(PG_GETARG_FLOAT8(position) > 0))
        host_fail(FAULT_ARGUMENT, "Give a number above 0. Distances are in metres.",
                  "%s must be positive, not %g", name, PG_GETARG_FLOAT8(position));
    return arg_number(fcinfo, position, name, NAN, MIN_DISTANCE, MAX_COORDINATE);
}

int arg_count(FunctionCallInfo fcinfo, int position, const char *name, int fallback, int low,
              int limit)
{
    if (arg_missing(fcinfo, position))
        return fallback;

    int value = PG_GETARG_INT32(position);

    if (value < low || value > limit)
        host_fail(value < low ? FAULT_ARGUMENT : FAULT_LIMIT,
                  psprintf("Give a number from %d to %d.", low, limit),
                  value < low ? "%s cannot be %d" : "%s = %d is past the limit", name, value);
    return value;
}

bool arg_flag(FunctionCallInfo fcinfo, int position, bool fallback)
{
    return arg_missing(fcinfo, position) ? fallback : PG_GETARG_BOOL(position);
}

int64 arg_seed(FunctionCallInfo fcinfo, int position)
{
    return arg_missing(fcinfo, position) ? 0 : PG_GETARG_INT64(position);
}

int word_index(const char *word, const char *name, const char *const *words)
{
    StringInfoData hint;

    for (int i = 0; words[i]; i++)
        if (pg_strcasecmp(word, words[i]) == 0)
            return i;
    initStringInfo(&hint);
    for (int i = 0; words[i]; i++)
        appendStringInfo(&hint, "%s'%s'", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
    host_fail(FAULT_ARGUMENT, psprintf("Use %s.", hint.data), "%s must be %s, not \"%s\"", name,
              hint.data, word);
}

int arg_word(FunctionCallInfo fcinfo, int position, const char *name, const char *const *words,
             int fallback)
{
    if (arg_missing(fcinfo, position))
        return fallback;
    return word_index(text_to_cstring(PG_GETARG_TEXT_PP(position)), name, words);
}

Metric arg_metric(FunctionCallInfo fcinfo, int position)
{
    return (Metric)arg_word(fcinfo, position, "metric", metric_words, METRIC_MANHATTAN);
}

Combine arg_combine(FunctionCallInfo fcinfo, int position)
{
    static const char *const words[] = {"sum", "product", "geometric_mean", NULL};

    return (Combine)arg_word(fcinfo, position, "combine", words, COMBINE_SUM);
}

Scale arg_scale(FunctionCallInfo fcinfo, int position)
{
    static const char *const words[] = {"relative", "raw", NULL};

    return (Scale)arg_word(fcinfo, position, "scale", words, SCALE_RELATIVE);
}

double *array_numbers(ArrayType *array, int *count)
{
    ArrayIterator iterator = array_create_iterator(array, 0, NULL);
    double *numbers = NEW(double, ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)));
    Datum value = 0;
    bool null = false;

    *count = 0;
    while (array_iterate(iterator, &value, &null))
    {
        host_tick_at((size_t)*count);
        numbers[(*count)++] = null ? (double)NAN : DatumGetFloat8(value);
    }
    return numbers;
}

double *arg_numbers(FunctionCallInfo fcinfo, int position, int *count)
{
    *count = 0;
    return arg_missing(fcinfo, position) ? NULL
                                         : array_numbers(PG_GETARG_ARRAYTYPE_P(position), count);
}

ProfileOptions arg_curve(FunctionCallInfo fcinfo, int position)
{
    ProfileOptions options = profile_defaults();

    options.b = arg_positive(fcinfo, position, "b");
    options.f = arg_number(fcinfo, position + 1, "f", options.f, 0, MAX_EXPONENT);
    options.g = arg_number(fcinfo, position + 2, "g", options.g, 0, MAX_EXPONENT);
    return options;
}

const Shape *arg_area(FunctionCallInfo fcinfo, int position, const Frame *frame)
{
    if (arg_missing(fcinfo, position))
        return NULL;

    Shape *area = NEW(Shape, 1);

    if (!arg_shape(fcinfo, position, "area", frame, area))
        host_fail(FAULT_ARGUMENT, "Give a polygon, or NULL for the default area.", "area is empty");
    require_polygons(area, "area");
    return area;
}

GridOptions arg_grid(FunctionCallInfo fcinfo, int position, const Frame *frame)
{
    double cell_size = arg_positive(fcinfo, position + 1, "cell_size");
    GridOptions options = {.cell_size = isnan(cell_size) ? 0 : cell_size};

    options.cells = arg_count(fcinfo, position + 2, "cells", 0, 1, MAX_CELLS);
    options.area = frame ? arg_area(fcinfo, position, frame) : NULL;
    return options;
}

bool arg_profile(FunctionCallInfo fcinfo, int rossmo, int grid, ProfileRequest *request)
{
    request->options = arg_curve(fcinfo, rossmo);
    request->options.metric = arg_metric(fcinfo, rossmo + 4);
    request->grid = grid == NO_ARGUMENT ? (GridOptions){0} : arg_grid(fcinfo, grid, NULL);
    if (!arg_events(fcinfo, 0, rossmo + 3, &request->events))
        return false;
    request->grid.area = arg_area(fcinfo, grid, &request->events.frame);
    return true;
}

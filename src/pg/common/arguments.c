#include "pg/common/arguments.h"

#include "funcapi.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "pg/common/postgis.h"

enum
{
    REMEMBERED_SIGNATURES = 64
};

/* A function's arguments. Those that go out come after all that come in. */
typedef struct
{
    Oid function;
    uint64 generation; /* of the catalog */
    MemoryContext memory;
    Oid *types;
    char **names;
} Signature;

const char *const metric_words[] = {"manhattan", "euclidean", "chebyshev", NULL};
const char *const combine_words[] = {"sum", "product", "geometric_mean", NULL};

static void look_up(Oid function, Signature *signature)
{
    uint64 now = postgis_generation();
    HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
    char *modes = NULL;

    if (!row)
        elog(ERROR, "cache lookup failed for function %u", function);
    if (!signature->memory)
        signature->memory =
            AllocSetContextCreate(TopMemoryContext, "geoprof signature", ALLOCSET_SMALL_SIZES);
    signature->function = InvalidOid;
    MemoryContextReset(signature->memory);

    MemoryContext caller = MemoryContextSwitchTo(signature->memory);

    get_func_arg_info(row, &signature->types, &signature->names, &modes);
    MemoryContextSwitchTo(caller);
    ReleaseSysCache(row);
    if (!signature->names)
        refuse_outdated_definitions();
    signature->function = function;
    signature->generation = now;
}

static const Signature *signature_of(Oid function)
{
    static Signature signatures[REMEMBERED_SIGNATURES];
    Signature *signature = &signatures[function % REMEMBERED_SIGNATURES];

    if (signature->function != function || signature->generation != postgis_generation())
        look_up(function, signature);
    return signature;
}

void refuse_outdated_definitions(void)
{
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("geoprof's library does not match its SQL definitions"),
            errhint("Run ALTER EXTENSION geoprof UPDATE."));
}

int arg_position(FunctionCallInfo fcinfo, const char *name)
{
    const FmgrInfo *function = fcinfo->flinfo;
    char *const *names =
        OidIsValid(function->fn_oid) ? signature_of(function->fn_oid)->names : function->fn_extra;

    for (int i = 0; i < PG_NARGS(); i++)
        if (names[i][0] == name[0] && strcmp(names[i], name) == 0)
            return i;
    return NO_ARGUMENT;
}

FunctionCallInfo call_with_names(const char *const *names)
{
    size_t count = 0;

    while (names[count])
        count++;

    FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(count));

    call->flinfo = palloc0(sizeof(FmgrInfo));
    call->flinfo->fn_extra = (void *)names;
    for (; (size_t)call->nargs < count; call->nargs++)
        call->args[call->nargs].isnull = true;
    return call;
}

static NullableDatum arg_value(FunctionCallInfo fcinfo, const char *name)
{
    int position = arg_position(fcinfo, name);

    return position == NO_ARGUMENT ? (NullableDatum){.isnull = true} : fcinfo->args[position];
}

bool arg_missing(FunctionCallInfo fcinfo, const char *name)
{
    return arg_value(fcinfo, name).isnull;
}

Datum arg_datum(FunctionCallInfo fcinfo, const char *name)
{
    NullableDatum given = arg_value(fcinfo, name);

    return given.isnull ? 0 : given.value;
}

char *arg_text(FunctionCallInfo fcinfo, const char *name)
{
    Datum given = arg_datum(fcinfo, name);

    return given ? TextDatumGetCString(given) : NULL;
}

double arg_number(FunctionCallInfo fcinfo, const char *name, double fallback, double low,
                  double high)
{
    if (arg_missing(fcinfo, name))
        return fallback;

    double value = DatumGetFloat8(arg_datum(fcinfo, name));

    if (!(value >= low && value <= high && isfinite(value)))
        host_fail(FAULT_ARGUMENT,
                  isfinite(high) ? psprintf("Give a number from %g to %g.", low, high)
                                 : psprintf("Give a finite number of at least %g.", low),
                  "%s cannot be %g", name, value);
    return value;
}

double arg_positive(FunctionCallInfo fcinfo, const char *name)
{
    if (!arg_missing(fcinfo, name) && !(DatumGetFloat8(arg_datum(fcinfo, name)) > 0))
        host_fail(FAULT_ARGUMENT, "Give a number above 0. Distances are in metres.",
                  "%s must be positive, not %g", name, DatumGetFloat8(arg_datum(fcinfo, name)));
    return arg_number(fcinfo, name, NAN, MIN_DISTANCE, MAX_COORDINATE);
}

int arg_count(FunctionCallInfo fcinfo, const char *name, int fallback, int low, int limit)
{
    if (arg_missing(fcinfo, name))
        return fallback;

    int value = DatumGetInt32(arg_datum(fcinfo, name));

    if (value < low || value > limit)
        host_fail(value < low ? FAULT_ARGUMENT : FAULT_LIMIT,
                  psprintf("Give a number from %d to %d.", low, limit),
                  value < low ? "%s cannot be %d" : "%s = %d is past the limit", name, value);
    return value;
}

bool arg_flag(FunctionCallInfo fcinfo, const char *name, bool fallback)
{
    return arg_missing(fcinfo, name) ? fallback : DatumGetBool(arg_datum(fcinfo, name));
}

int64 arg_seed(FunctionCallInfo fcinfo)
{
    return DatumGetInt64(arg_datum(fcinfo, "seed"));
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

int arg_word(FunctionCallInfo fcinfo, const char *name, const char *const *words, int fallback)
{
    if (arg_missing(fcinfo, name))
        return fallback;
    return word_index(arg_text(fcinfo, name), name, words);
}

Metric arg_metric(FunctionCallInfo fcinfo)
{
    return (Metric)arg_word(fcinfo, "metric", metric_words, METRIC_MANHATTAN);
}

Scale arg_scale(FunctionCallInfo fcinfo)
{
    static const char *const words[] = {"relative", "raw", NULL};

    return (Scale)arg_word(fcinfo, "scale", words, SCALE_RELATIVE);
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

double *arg_numbers(FunctionCallInfo fcinfo, const char *name, int *count)
{
    *count = 0;
    return arg_missing(fcinfo, name)
               ? NULL
               : array_numbers(DatumGetArrayTypeP(arg_datum(fcinfo, name)), count);
}

bool call_takes_event_type(FunctionCallInfo fcinfo)
{
    int position = arg_position(fcinfo, "events");

    return position != NO_ARGUMENT && OidIsValid(fcinfo->flinfo->fn_oid) &&
           type_is_rowtype(get_element_type(signature_of(fcinfo->flinfo->fn_oid)->types[position]));
}

void refuse_both(FunctionCallInfo fcinfo, const char *one, const char *other)
{
    if (!arg_missing(fcinfo, one) && !arg_missing(fcinfo, other) && call_takes_event_type(fcinfo))
        host_fail(FAULT_ARGUMENT, "Leave out one of the two.", "%s and %s cannot both be given",
                  one, other);
}

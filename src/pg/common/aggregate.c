#include "pg/common/aggregate.h"

#include "catalog/pg_type.h"
#include "libpq/pqformat.h"
#include "utils/builtins.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "pg/common/arguments.h"
#include "pg/common/array_cursor.h"
#include "pg/common/event_reader.h"
#include "pg/common/function.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"

enum
{
    MAX_ARGUMENTS = 6,
    WEIGHT_POSITION = 4
};

/* An argument that is the same on every row. The only text that an aggregate takes is a metric. */
typedef struct
{
    bool null;
    bool is_metric;
    double number;
    Metric metric;
} Setting;

/* Flat but for the series' items and ids, which follow it when it is sent between processes. */
typedef struct
{
    RawSeries series; /* of its particulars, only the ids are kept */
    size_t particulars_capacity;
    bool geography;
    TupleDesc fields; /* if the rows are geoprof_event; only the transition function uses it */
    int arguments;
    Setting settings[MAX_ARGUMENTS];
} State;

static MemoryContext state_memory(FunctionCallInfo fcinfo)
{
    MemoryContext memory = NULL;

    if (!AggCheckCallContext(fcinfo, &memory))
        elog(ERROR, "an aggregate's support function was called on its own");
    return memory;
}

static void require_same(Setting first, Setting second, int position)
{
    bool same = first.null == second.null && first.metric == second.metric &&
                (first.number == second.number || (isnan(first.number) && isnan(second.number)));

    if (!same)
        host_fail(FAULT_ARGUMENT,
                  "Only geom and weight may vary. For a weight on each row, use "
                  "geoprof_surface(geom, b, f, g, weight).",
                  "argument %d of the aggregate must be the same on all rows of a group",
                  position + 1);
}

/* The transition function's own first argument is the state. */
static Setting read_setting(FunctionCallInfo fcinfo, int position, bool is_metric)
{
    Setting setting = {.null = PG_ARGISNULL(position + 1), .is_metric = is_metric};

    if (is_metric)
        setting.metric = setting.null
                             ? METRIC_MANHATTAN
                             : (Metric)word_index(text_to_cstring(PG_GETARG_TEXT_PP(position + 1)),
                                                  "metric", metric_words);
    else if (!setting.null)
        setting.number = PG_GETARG_FLOAT8(position + 1);
    return setting;
}

static State *first_state(FunctionCallInfo fcinfo, int weight_position)
{
    Oid type = get_fn_expr_argtype(fcinfo->flinfo, 1);
    MemoryContext caller = MemoryContextSwitchTo(state_memory(fcinfo));
    State *state = NEW_ZEROED(State, 1);

    state->fields = fields_of_type(type);
    MemoryContextSwitchTo(caller);
    state->geography = type == postgis_type("geography");
    state->arguments = PG_NARGS() - 1;
    for (int i = 0; i < state->arguments; i++)
        state->settings[i] =
            i == 0 || i == weight_position
                ? (Setting){.null = true}
                : read_setting(fcinfo, i, get_fn_expr_argtype(fcinfo->flinfo, i + 1) == TEXTOID);
    return state;
}

/* For the element after those that the series has. Call it in the state's memory. */
static void keep_id(State *state, const char *id)
{
    RawSeries *series = &state->series;

    if (series->element_count == MAX_EVENTS)
        host_fail(FAULT_LIMIT, "Split the series.",
                  "the series is past the limit of 10 million events");
    GROW(series->particulars, state->particulars_capacity, series->element_count + 1);
    series->particulars[series->element_count] =
        (Particulars){.id = id ? pstrdup(id) : NULL, .occurred = NAN, .until = NAN};
}

static Datum collect(FunctionCallInfo fcinfo, int weight_position)
{
    State *state =
        PG_ARGISNULL(0) ? first_state(fcinfo, weight_position) : (State *)PG_GETARG_POINTER(0);
    double weight = 1;
    Shape shape = {0};

    for (int i = 1; i < state->arguments; i++)
        if (i == weight_position)
            weight = PG_ARGISNULL(i + 1) ? (double)NAN : PG_GETARG_FLOAT8(i + 1);
        else
            require_same(state->settings[i], read_setting(fcinfo, i, state->settings[i].is_metric),
                         i);

    Datum geometry = PG_ARGISNULL(1) ? 0 : PG_GETARG_DATUM(1);
    Particulars particulars = {0};

    if (geometry && state->fields)
        geometry = read_fields(geometry, state->fields, &particulars, &weight);
    if (geometry)
        (state->geography ? shape_from_geography : shape_from_geometry)(geometry, &shape);

    MemoryContext caller = MemoryContextSwitchTo(state_memory(fcinfo));

    if (state->fields)
        keep_id(state, particulars.id);

    Element element = raw_series_add(&state->series, &shape, weight);

    MemoryContextSwitchTo(caller);
    require_sound_element(&state->series, element, state->series.element_count, "events");
    PG_RETURN_POINTER(state);
}

SQL_FUNCTION(geoprof_collect)
{
    return collect(fcinfo, NO_ARGUMENT);
}

SQL_FUNCTION(geoprof_collect_weighted)
{
    return collect(fcinfo, WEIGHT_POSITION);
}

static void append_events(State *state, const RawSeries *more)
{
    RawSeries *series = &state->series;
    int before = series->element_count;

    for (int i = 0; more->particulars && i < more->element_count; i++, series->element_count++)
    {
        keep_id(state, more->particulars[i].id);
        host_tick_at((size_t)i);
    }
    series->element_count = before + Min(more->element_count, PG_INT32_MAX - before);
    if (more->count == 0)
        return;
    raw_series_reserve(series, (size_t)more->count, more->srid);
    require_sound_element(series, (Element){ELEMENT_POINTS, more->srid},
                          before + more->items[0].ordinal, "events");
    for (int i = 0; i < more->count; i++)
    {
        series->items[series->count] = more->items[i];
        series->items[series->count++].ordinal += before;
        host_tick_at((size_t)i);
    }
}

SQL_FUNCTION(geoprof_collect_combine)
{
    State *state = PG_ARGISNULL(0) ? NULL : (State *)PG_GETARG_POINTER(0);

    if (PG_ARGISNULL(1))
    {
        fcinfo->isnull = !state;
        PG_RETURN_POINTER(state);
    }

    const State *other = (State *)PG_GETARG_POINTER(1);
    MemoryContext caller = MemoryContextSwitchTo(state_memory(fcinfo));

    if (!state)
    {
        state = NEW(State, 1);
        *state = *other;
        state->series = (RawSeries){0};
        state->particulars_capacity = 0;
    }
    for (int i = 0; i < state->arguments; i++)
        require_same(state->settings[i], other->settings[i], i);
    append_events(state, &other->series);
    MemoryContextSwitchTo(caller);
    PG_RETURN_POINTER(state);
}

/* An id is sent as a byte that says whether there is one, and then as a string. */
SQL_FUNCTION(geoprof_collect_serialize)
{
    const State *state = (State *)PG_GETARG_POINTER(0);
    const RawSeries *series = &state->series;
    int size = series->count * (int)sizeof(Event);
    StringInfoData bytes;

    pq_begintypsend(&bytes);
    appendBinaryStringInfo(&bytes, (const char *)state, sizeof(State));
    enlargeStringInfo(&bytes, size);
    host_copy(bytes.data + bytes.len, series->items, (size_t)size);
    bytes.len += size;
    for (int i = 0; series->particulars && i < series->element_count; i++)
    {
        const char *id = series->particulars[i].id;

        appendStringInfoChar(&bytes, (char)(id != NULL));
        if (id)
            appendBinaryStringInfo(&bytes, id, (int)strlen(id) + 1);
        host_tick_at((size_t)i);
    }
    PG_RETURN_BYTEA_P(pq_endtypsend(&bytes));
}

/* The result's ids point into the bytes, which last until it is combined. */
SQL_FUNCTION(geoprof_collect_deserialize)
{
    const char *bytes = VARDATA_ANY(PG_GETARG_BYTEA_PP(0));
    State *state = memcpy(NEW(State, 1), bytes, sizeof(State));
    RawSeries *series = &state->series;
    size_t size = (size_t)series->count * sizeof(Event);
    const char *ids = bytes + sizeof(State) + size;

    series->items = NEW(Event, series->count);
    host_copy(series->items, bytes + sizeof(State), size);
    if (series->particulars)
        series->particulars = NEW(Particulars, series->element_count);
    for (int i = 0; series->particulars && i < series->element_count; i++)
    {
        const char *id = *ids++ ? ids : NULL;

        series->particulars[i].id = id;
        ids += id ? strlen(id) + 1 : 0;
        host_tick_at((size_t)i);
    }
    PG_RETURN_POINTER(state);
}

bool aggregate_events(FunctionCallInfo fcinfo, Events *events)
{
    return !PG_ARGISNULL(0) && raw_series_prepare(&((State *)PG_GETARG_POINTER(0))->series, events);
}

FunctionCallInfo aggregate_arguments(FunctionCallInfo fcinfo, const char *const *names)
{
    FunctionCallInfo call = call_with_names(names);
    const State *state = PG_ARGISNULL(0) ? NULL : (State *)PG_GETARG_POINTER(0);

    for (int i = 0; state && i < state->arguments; i++)
    {
        Setting setting = state->settings[i];

        /* Events bring their own weights, so there the metric comes one place sooner. */
        if (setting.is_metric)
            call->args[arg_position(call, "metric")] =
                (NullableDatum){CStringGetTextDatum(metric_words[setting.metric]), setting.null};
        else
            call->args[i] = (NullableDatum){Float8GetDatum(setting.number), setting.null};
    }
    return call;
}

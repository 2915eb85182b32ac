#include "pg/common/aggregate.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "core/host/host.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/function.h"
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

/* Flat but for the list's items, which follow it when it is sent between processes. */
typedef struct
{
    EventList list;
    bool geography;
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
        setting.metric = arg_metric(fcinfo, position + 1);
    else if (!setting.null)
        setting.number = PG_GETARG_FLOAT8(position + 1);
    return setting;
}

static State *first_state(FunctionCallInfo fcinfo, int weight_position)
{
    State *state = MemoryContextAllocZero(state_memory(fcinfo), sizeof(State));

    state->geography = get_fn_expr_argtype(fcinfo->flinfo, 1) == postgis_type("geography");
    state->arguments = PG_NARGS() - 1;
    for (int i = 0; i < state->arguments; i++)
        state->settings[i] =
            i == 0 || i == weight_position
                ? (Setting){.null = true}
                : read_setting(fcinfo, i, get_fn_expr_argtype(fcinfo->flinfo, i + 1) == TEXTOID);
    return state;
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
    if (!PG_ARGISNULL(1))
        (state->geography ? shape_from_geography : shape_from_geometry)(PG_GETARG_DATUM(1), &shape);

    MemoryContext caller = MemoryContextSwitchTo(state_memory(fcinfo));

    event_list_add(&state->list, &shape, weight);
    MemoryContextSwitchTo(caller);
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

static void append_events(EventList *list, const EventList *more)
{
    int before = list->elements;

    if (more->count > 0)
        event_list_reserve(list, more->count, more->srid);
    for (size_t i = 0; i < more->count; i++)
    {
        list->items[list->count] = more->items[i];
        list->items[list->count++].ordinal += before;
        host_tick_at(i);
    }
    list->elements = before + Min(more->elements, PG_INT32_MAX - before);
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
        state->list = (EventList){0};
    }
    for (int i = 0; i < state->arguments; i++)
        require_same(state->settings[i], other->settings[i], i);
    append_events(&state->list, &other->list);
    MemoryContextSwitchTo(caller);
    PG_RETURN_POINTER(state);
}

SQL_FUNCTION(geoprof_collect_serialize)
{
    const State *state = (State *)PG_GETARG_POINTER(0);
    size_t size = state->list.count * sizeof(Event);
    bytea *bytes = palloc(VARHDRSZ + sizeof(State) + size);

    SET_VARSIZE(bytes, VARHDRSZ + sizeof(State) + size);
    memcpy(VARDATA(bytes), state, sizeof(State));
    host_copy(VARDATA(bytes) + sizeof(State), state->list.items, size);
    PG_RETURN_BYTEA_P(bytes);
}

SQL_FUNCTION(geoprof_collect_deserialize)
{
    const char *bytes = VARDATA_ANY(PG_GETARG_BYTEA_PP(0));
    State *state = NEW(State, 1);

    memcpy(state, bytes, sizeof(State));
    state->list.items = NEW(Event, state->list.count);
    state->list.capacity = state->list.count;
    host_copy(state->list.items, bytes + sizeof(State), state->list.count * sizeof(Event));
    PG_RETURN_POINTER(state);
}

bool aggregate_events(FunctionCallInfo fcinfo, Events *events)
{
    return !PG_ARGISNULL(0) && event_list_prepare(&((State *)PG_GETARG_POINTER(0))->list, events);
}

FunctionCallInfo aggregate_arguments(FunctionCallInfo fcinfo)
{
    FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(MAX_ARGUMENTS));
    const State *state = PG_ARGISNULL(0) ? NULL : (State *)PG_GETARG_POINTER(0);

    for (; state && call->nargs < state->arguments; call->nargs++)
    {
        Setting setting = state->settings[call->nargs];

        call->args[call->nargs] =
            (NullableDatum){setting.is_metric ? CStringGetTextDatum(metric_words[setting.metric])
                                              : Float8GetDatum(setting.number),
                            setting.null};
    }
    return call;
}

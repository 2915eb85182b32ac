/*
 * geoprof_refresh: keeps a profile and zones for every series of a query. One statement compares
 * the source with what is stored, and each series that differs is computed and stored in turn.
 */
#include "pg/common/function.h"

#include <limits.h>

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/tstoreReceiver.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "core/host/host.h"
#include "pg/common/arguments.h"
#include "pg/common/rows.h"
#include "pg/common/snapshot.h"
#include "pg/refresh/tables.h"

/* The columns of the comparison. */
enum
{
    COLUMN_SERIES = 1,
    COLUMN_GEOMS,
    COLUMN_WEIGHTS,
    COLUMN_FINGERPRINT,
    COLUMN_EVENTS,
    COLUMN_IDS,
    COLUMN_STORED,
    COLUMN_CURRENT
};

enum
{
    DEFAULT_MIN_SITES = 5
};

typedef struct
{
    Source source;
    Profiler profiler;
    Tables tables;
    Oid schema; /* geoprof's own */
    bool force;
    SnapshotGuard guard;
    int64 computed, unchanged, removed, failed;
    int64 stored, profiled;  /* the series there were before the run, and those it made a map of */
    const char *model_error; /* the first that the events do not explain */
    int model_error_code;
} RefreshRun;

static text *arg_required(FunctionCallInfo fcinfo, const char *name)
{
    if (arg_missing(fcinfo, name))
        host_fail(FAULT_ARGUMENT, "Name the table to keep, and the query that gives the events.",
                  "%s must not be NULL", name);
    return DatumGetTextPP(arg_datum(fcinfo, name));
}

static Settings arg_settings(FunctionCallInfo fcinfo)
{
    return (Settings){
        .model = arg_text(fcinfo, "model"),
        .levels = fcinfo->args[arg_position(fcinfo, "levels")],
        .rule = given_text(arg_missing(fcinfo, "rule") ? "area" : arg_text(fcinfo, "rule")),
        .min_sites = arg_count(fcinfo, "min_sites", DEFAULT_MIN_SITES, 0, INT_MAX),
    };
}

/* The settings' part of every fingerprint. No session setting changes how it is written. */
static Datum settings_bytes(FunctionCallInfo fcinfo, const Settings *settings)
{
    const char *model = settings->model ? settings->model : "";
    int count = 0;
    const double *levels = arg_numbers(fcinfo, "levels", &count);
    StringInfoData bytes;

    initStringInfo(&bytes);
    for (const char *letter = TextDatumGetCString(settings->rule.value); *letter; letter++)
        appendStringInfoChar(&bytes, (char)pg_ascii_tolower((unsigned char)*letter));
    if (levels && count == 0)
        appendStringInfoString(&bytes, ",none"); /* no zones, where NULL means the default ones */
    for (int i = 0; levels && i < count; i++)
        appendStringInfo(&bytes, ",%.17g", levels[i]);
    appendStringInfo(&bytes, ";%d;%zu:%s", settings->min_sites, strlen(model), model);
    return CStringGetTextDatum(bytes.data); /* text and bytea are laid out alike */
}

/* Runs the comparison to its end, so that no query has the tables open while they change. */
static TupleDesc compare(RefreshRun *run, Datum settings, Tuplestorestate *rows)
{
    /* Rossmo's formula does not depend on the order of the events; the user's model may. */
    SourceUse use = {run->profiler.settings.model != NULL,
                     run->profiler.model.uses_events ? run->schema : InvalidOid};
    const char *sql =
        psprintf("SELECT COALESCE(s.series, t.series), s.geoms, s.weights, s.fingerprint, "
                 "s.events, s.ids, t.status IS NOT NULL, "
                 "COALESCE(s.fingerprint OPERATOR(pg_catalog.=) t.fingerprint "
                 "AND t.status OPERATOR(pg_catalog.<>) 'failed', false) "
                 "FROM (%s) s FULL JOIN %s t ON %s",
                 source_grouped(&run->source, use), run->tables.profiles,
                 source_same_series(&run->source, "s.series", "t.series"));
    SPIPlanPtr plan = statement_prepare(sql, 1, (Oid[]){BYTEAOID});
    SPIExecuteOptions options = {
        .params = makeParamList(1), .read_only = true, .dest = CreateDestReceiver(DestTuplestore)};

    options.params->params[0] = (ParamExternData){.value = settings, .ptype = BYTEAOID};
    SetTuplestoreDestReceiverParams(options.dest, rows, CurrentMemoryContext, false, NULL, NULL);
    do
    {
        tuplestore_clear(rows);
        SPI_execute_plan_extended(plan, &options);
    } while (snapshot_renewed(&run->guard));
    return statement_single_select(plan)->resultDesc;
}

static NullableDatum column(TupleTableSlot *row, int number)
{
    NullableDatum result;

    result.value = slot_getattr(row, number, &result.isnull);
    return result;
}

static void name_series(void *series)
{
    errcontext("refreshing series %s", (const char *)series);
}

/* The user's model may read tables too, and one of them may have just been reloaded. */
static Outcome profile_series(RefreshRun *run, const Series *series)
{
    Outcome outcome = profiler_run(&run->profiler, series);

    /* A failure gives up its locks, so there is no telling which tables it read. */
    if (outcome.model_error && snapshot_advanced())
        outcome = profiler_run(&run->profiler, series);
    while (run->profiler.settings.model && snapshot_renewed(&run->guard))
        outcome = profiler_run(&run->profiler, series);
    return outcome;
}

static void refresh_series(RefreshRun *run, const Series *series)
{
    MemoryContext run_memory = CurrentMemoryContext;
    Oid output = InvalidOid;
    bool varies = false;

    SPI_connect(); /* a connection of its own, to free all that this series allocates */
    getTypeOutputInfo(run->source.series_type, &output, &varies);

    ErrorContextCallback context = {error_context_stack, name_series,
                                    OidOutputFunctionCall(output, series->key.value)};

    error_context_stack = &context;
    if (series->geoms.isnull)
    {
        tables_remove(&run->tables, series);
        run->removed++;
    }
    else
    {
        Outcome outcome = profile_series(run, series);

        tables_store(&run->tables, series, &outcome);
        run->failed += outcome.status == SERIES_FAILED;
        run->computed += outcome.status != SERIES_FAILED;
        run->profiled += outcome.status == SERIES_OK;
        if (outcome.model_error && !run->model_error)
        {
            run->model_error = MemoryContextStrdup(run_memory, outcome.message);
            run->model_error_code = outcome.model_error->sqlerrcode;
        }
    }
    error_context_stack = context.previous;
    SPI_finish();
}

static void refresh_all(RefreshRun *run, Datum settings)
{
    /* The source and the model share one snapshot, which shows the run this one waited for. */
    CommandCounterIncrement();
    PushCopiedSnapshot(GetTransactionSnapshot());

    Tuplestorestate *rows = tuplestore_begin_heap(false, false, work_mem);
    TupleTableSlot *row =
        MakeSingleTupleTableSlot(compare(run, settings, rows), &TTSOpsMinimalTuple);

    while (tuplestore_gettupleslot(rows, true, false, row))
    {
        CHECK_FOR_INTERRUPTS();
        run->stored += DatumGetBool(column(row, COLUMN_STORED).value);
        if (!run->force && DatumGetBool(column(row, COLUMN_CURRENT).value))
            run->unchanged++;
        else
            refresh_series(run,
                           &(Series){column(row, COLUMN_SERIES), column(row, COLUMN_GEOMS),
                                     column(row, COLUMN_WEIGHTS), column(row, COLUMN_FINGERPRINT),
                                     column(row, COLUMN_EVENTS), column(row, COLUMN_IDS)});
    }
    ExecDropSingleTupleTableSlot(row);
    tuplestore_end(rows);
    PopActiveSnapshot();
}

/* Such a run is far more often a mistake than meant. The error undoes it. */
static void refuse_total_loss(const RefreshRun *run)
{
    if (run->removed >= 2 && run->removed == run->stored)
        host_fail(FAULT_DATA,
                  "Check that source returns them, and that its tables are not being loaded. If "
                  "they are meant to go, give force => true.",
                  "the run would remove every series of %s, all %lld of them", run->tables.profiles,
                  (long long)run->removed);
    if (run->model_error && run->profiled == 0 && run->unchanged == 0)
        ereport(ERROR, errcode(run->model_error_code),
                errmsg("model fails for every series: %s", run->model_error),
                errhint("Nothing was changed. Correct the model, or give force => true to store "
                        "the failures."));
}

SQL_FUNCTION(geoprof_refresh)
{
    text *target = arg_required(fcinfo, "target");
    const char *source = text_to_cstring(arg_required(fcinfo, "source"));
    Settings settings = arg_settings(fcinfo);
    RefreshRun run = {.schema = get_func_namespace(fcinfo->flinfo->fn_oid),
                      .force = arg_flag(fcinfo, "force", false)};

    SPI_connect();
    run.source = source_describe(source);
    run.profiler = profiler_prepare(run.schema, run.source.series_type, &settings);
    run.tables = tables_open(target, &run.source, &run.profiler);
    refresh_all(&run, settings_bytes(fcinfo, &settings));
    if (!run.force)
        refuse_total_loss(&run);
    tables_close(&run.tables);
    SPI_finish();

    Rows rows = rows_begin(fcinfo);

    row_int(&rows, run.computed);
    row_int(&rows, run.unchanged);
    row_int(&rows, run.removed);
    row_int(&rows, run.failed);
    row_end(&rows);
    return rows_result(&rows);
}

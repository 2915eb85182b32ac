#include "pg/refresh/series.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"

#include "core/geometry/screening.h"
#include "core/host/host.h"
#include "pg/check.h"
#include "pg/common/crs.h"
#include "pg/common/postgis.h"

#define MODEL_HINT "Give an expression such as geoprof_surface($1, b => 500, weights => $2)."

enum
{
    MAX_WARNINGS = 10,
    SITES_UNKNOWN = -1
};

static const char *default_model(Oid schema)
{
    return psprintf("%s($1, NULL::double precision, NULL::double precision, "
                    "NULL::double precision, $2, NULL::pg_catalog.text, NULL::pg_catalog.text, "
                    "NULL::%s, NULL::double precision, NULL::integer, NULL::pg_catalog.text, "
                    "NULL::pg_catalog.jsonb)",
                    sql_name(schema, "geoprof_surface"), sql_type(postgis_type("geometry")));
}

static SPIPlanPtr prepare_model(const char *model, Oid events_type, Oid series_type)
{
    SPIPlanPtr plan = statement_prepare(psprintf("SELECT (\n%s\n)", model), 3,
                                        (Oid[]){events_type, FLOAT8ARRAYOID, series_type});
    const CachedPlanSource *select = statement_single_select(plan);

    if (select == NULL || select->resultDesc->natts != 1)
        host_fail(FAULT_ARGUMENT, MODEL_HINT, "model must be one expression");

    Oid type = getBaseType(TupleDescAttr(select->resultDesc, 0)->atttypid);

    if (type != postgis_type("raster"))
        host_fail(FAULT_ARGUMENT, MODEL_HINT, "model gives %s, not a raster", format_type_be(type));
    return plan;
}

static void read_surface(const Profiler *profiler, Outcome *outcome)
{
    const Settings *settings = &profiler->settings;

    statement_read_row(profiler->readers,
                       (NullableDatum[]){outcome->surface, settings->levels, settings->rule});
    outcome->peak = statement_column(1);
    outcome->zones = statement_column(2);
}

Profiler profiler_prepare(Oid schema, Oid series_type, const Settings *settings)
{
    Oid events_type = get_array_type(postgis_type("geometry"));
    const char *model = settings->model ? settings->model : default_model(schema);
    Profiler profiler = {.settings = *settings,
                         .model = prepare_model(model, events_type, series_type)};

    profiler.readers = statement_prepare(
        psprintf("SELECT %s($1), ARRAY(SELECT z FROM %s($1, $2, $3, false) z)",
                 sql_name(schema, "geoprof_peak"), sql_name(schema, "geoprof_zones")),
        3, (Oid[]){postgis_type("raster"), FLOAT8ARRAYOID, TEXTOID});
    profiler.zones_type =
        TupleDescAttr(statement_single_select(profiler.readers)->resultDesc, 1)->atttypid;
    profiler.check = statement_prepare(
        psprintf("SELECT pg_catalog.string_agg(message, ' '::pg_catalog.text) FROM (SELECT message "
                 "FROM %s($1) WHERE severity OPERATOR(pg_catalog.<>) 'info' LIMIT %d) c",
                 sql_name(schema, "geoprof_check"), MAX_WARNINGS),
        1, &events_type);

    /* geoprof_zones checks `levels` and `rule` even when it has no surface. */
    read_surface(&profiler, &(Outcome){.surface = SQL_NULL});
    return profiler;
}

static void leave_out_weightless(RawSeries *raw, Datum weights)
{
    Datum *values = NULL;
    bool *nulls = NULL;
    int count = 0;

    deconstruct_array(DatumGetArrayTypeP(weights), FLOAT8OID, sizeof(float8), FLOAT8PASSBYVAL,
                      TYPALIGN_DOUBLE, &values, &nulls, &count);
    for (int i = 0; i < raw->count; i++)
    {
        int element = raw->items[i].ordinal - 1;

        if (!nulls[element] && DatumGetFloat8(values[element]) == 0)
            raw->items[i].weight = 0;
        host_tick_at((size_t)i);
    }
}

/*
 * Counts what a model would use, and refuses no coordinate: the user's model may clean the events
 * first. Whether lines, polygons or mixed SRIDs are enough is left to the model too.
 */
static int count_sites(const Series *series, int *events)
{
    RawSeries raw = read_raw_series(series->geoms.value);
    int srid = commonest_srid(&raw);

    *events = raw.count;
    for (int i = 0; i < raw.element_count; i++)
    {
        ElementKind kind = raw.elements[i].kind;

        if (kind == ELEMENT_LINE || kind == ELEMENT_POLYGON ||
            (kind == ELEMENT_POINTS && raw.elements[i].srid != srid))
            return SITES_UNKNOWN;
    }
    if (!series->weights.isnull)
        leave_out_weightless(&raw, series->weights.value);

    Crs crs = crs_for_srid(srid);
    Events kept;

    screen_events(&crs, raw.items, raw.count, &kept);
    *events = kept.count;
    return kept.site_count;
}

static const char *check_warnings(const Profiler *profiler, const Series *series)
{
    statement_read_row(profiler->check, &series->geoms);

    NullableDatum warnings = statement_column(1);

    return warnings.isnull ? NULL : TextDatumGetCString(warnings.value);
}

static NullableDatum run_model(const Profiler *profiler, const Series *series)
{
    if (!statement_read_row(profiler->model,
                            (NullableDatum[]){series->geoms, series->weights, series->key}))
        host_fail(FAULT_DATA, NULL, "model gave no row, or several");
    return statement_column(1);
}

static void compute(const Profiler *profiler, const Series *series, Outcome *outcome)
{
    int sites = count_sites(series, &outcome->events);
    int needed = profiler->settings.min_sites;

    if (sites == SITES_UNKNOWN || sites >= needed)
    {
        outcome->surface = run_model(profiler, series);
        if (!outcome->surface.isnull)
        {
            read_surface(profiler, outcome);
            if (outcome->peak.isnull)
                host_fail(FAULT_DATA, "Check that its mask or area overlaps the events.",
                          "model gave a surface with no data");
            outcome->message = check_warnings(profiler, series);
            return;
        }
        /* A model that derives its scale from the sites gives NULL for fewer than two. */
        needed = 2;
        if (sites == SITES_UNKNOWN || sites >= needed)
            host_fail(FAULT_DATA, NULL, "model gave NULL");
    }

    const char *warnings = check_warnings(profiler, series);

    outcome->status = SERIES_TOO_FEW;
    outcome->message = psprintf("%d of the %d sites needed.%s%s", sites, needed,
                                warnings ? " " : "", warnings ? warnings : "");
}

/* Recording one of these would throw away a good profile for a trouble that passes. */
static bool stops_the_run(int code)
{
    int category = ERRCODE_TO_CATEGORY(code);

    return category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK ||
           category == ERRCODE_SYSTEM_ERROR || code == ERRCODE_LOCK_NOT_AVAILABLE ||
           code == ERRCODE_DISK_FULL;
}

static void record_failure(const ErrorData *error, Outcome *outcome)
{
    StringInfoData message;

    initStringInfo(&message);
    appendStringInfoString(&message, error->message);
    if (error->detail || error->hint)
        appendStringInfoChar(&message, '.');
    if (error->detail)
        appendStringInfo(&message, " %s", error->detail);
    if (error->hint)
        appendStringInfo(&message, " %s", error->hint);
    *outcome =
        (Outcome){SERIES_FAILED, outcome->events, message.data, SQL_NULL, SQL_NULL, SQL_NULL};
}

Outcome profiler_run(const Profiler *profiler, const Series *series)
{
    MemoryContext memory = CurrentMemoryContext;
    ResourceOwner owner = CurrentResourceOwner;
    Outcome *outcome = palloc(sizeof(Outcome)); /* a local would not survive the longjmp */

    *outcome = (Outcome){SERIES_OK, 0, NULL, SQL_NULL, SQL_NULL, SQL_NULL};
    BeginInternalSubTransaction(NULL);
    MemoryContextSwitchTo(memory);
    PG_TRY();
    {
        compute(profiler, series, outcome);
        ReleaseCurrentSubTransaction();
    }
    PG_CATCH();
    {
        MemoryContextSwitchTo(memory);

        ErrorData *error = CopyErrorData();

        FlushErrorState();
        RollbackAndReleaseCurrentSubTransaction();
        MemoryContextSwitchTo(memory);
        CurrentResourceOwner = owner;
        if (stops_the_run(error->sqlerrcode))
            ReThrowError(error);
        record_failure(error, outcome);
    }
    PG_END_TRY();
    MemoryContextSwitchTo(memory);
    CurrentResourceOwner = owner;
    return *outcome;
}

#include "pg/refresh/series.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"

#include "core/geometry/screening.h"
#include "core/host/host.h"
#include "pg/common/event_reader.h"
#include "pg/common/arguments.h"
#include "pg/common/crs.h"
#include "pg/common/postgis.h"

#define MODEL_HINT "Give an expression such as geoprof_surface($1, b => 500, weights => $2)."

enum
{
    MAX_WARNINGS = 10
};

typedef struct
{
    int events, sites;
    bool flawed; /* it holds something that a model must mend or refuse */
} Census;

typedef struct
{
    StringInfoData text;
    int count;
} Warnings;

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

    /* geoprof_zones checks `levels` and `rule` even when it has no surface. */
    read_surface(&profiler, &(Outcome){.surface = SQL_NULL});
    return profiler;
}

static RawSeries read_series(const Series *series)
{
    return read_raw_series(series->geoms.value, "events",
                           series->weights.isnull ? 0 : series->weights.value);
}

/*
 * Counts what a model could use, and refuses nothing: the user's model may clean the events first,
 * or make a site of each line, polygon or point in another SRID.
 */
static Census take_census(RawSeries *raw)
{
    int srid = commonest_srid(raw);
    int odd = 0;

    for (int i = 0; i < raw->element_count; i++)
    {
        odd += raw->elements[i].kind == ELEMENT_LINE || raw->elements[i].kind == ELEMENT_POLYGON;
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < raw->count; i++)
    {
        if (raw->elements[raw->items[i].ordinal - 1].srid != srid)
        {
            raw->items[i].weight = 0;
            odd++;
        }
        host_tick_at((size_t)i);
    }

    Crs crs = crs_for_srid(srid);
    Events kept;
    const unsigned char *flaws = screen_events(&crs, raw->items, raw->count, &kept);

    return (Census){kept.count + odd, kept.site_count + odd,
                    odd > 0 || memchr(flaws, FLAW_BAD_COORDINATE, (size_t)raw->count)};
}

static void take_warning(void *context, const Finding *finding)
{
    Warnings *warnings = context;

    if (finding->severity != SEVERITY_INFO && warnings->count++ < MAX_WARNINGS)
        appendStringInfo(&warnings->text, "%s%s", warnings->text.len > 0 ? " " : "",
                         finding->message);
}

/* `opening` and then the check's warnings; NULL if that is nothing. */
static const char *message_for(RawSeries *raw, const char *opening)
{
    Warnings warnings = {0};

    initStringInfo(&warnings.text);
    appendStringInfoString(&warnings.text, opening);
    check_raw_series(raw, (FindingSink){take_warning, &warnings});
    return warnings.text.len > 0 ? warnings.text.data : NULL;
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
    RawSeries raw = read_series(series);
    Census census = take_census(&raw);
    int needed = profiler->settings.min_sites;
    NullableDatum surface = SQL_NULL;

    outcome->events = census.events;
    /* Bad data is the model's to refuse, or a series in the wrong SRID would pass for a thin one.
     */
    if (census.sites >= needed || census.flawed)
        surface = run_model(profiler, series);
    /* A model that derives its scale from the sites gives NULL for fewer than two. */
    if (surface.isnull && census.sites >= needed)
        needed = 2;
    if (census.sites < needed)
    {
        outcome->status = SERIES_TOO_FEW;
        outcome->message =
            message_for(&raw, psprintf("%d of the %d sites needed.", census.sites, needed));
        return;
    }
    if (surface.isnull)
        host_fail(FAULT_DATA, NULL, "model gave NULL");
    outcome->surface = surface;
    read_surface(profiler, outcome);
    if (outcome->peak.isnull)
        host_fail(FAULT_DATA, "Check that its mask or area overlaps the events.",
                  "model gave a surface with no data");
    outcome->message = message_for(&raw, "");
}

/* Recording one of these would throw away a good profile for a trouble that passes. */
static bool stops_the_run(int code)
{
    int category = ERRCODE_TO_CATEGORY(code);

    return category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK ||
           category == ERRCODE_SYSTEM_ERROR || category == ERRCODE_CONNECTION_EXCEPTION ||
           code == ERRCODE_TOO_MANY_CONNECTIONS || code == ERRCODE_LOCK_NOT_AVAILABLE ||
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

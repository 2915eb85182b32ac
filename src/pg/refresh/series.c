#include "pg/refresh/series.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "core/geometry/screening.h"
#include "core/host/host.h"
#include "core/models/map_planning.h"
#include "pg/common/crs.h"
#include "pg/common/event_reader.h"
#include "pg/common/postgis.h"
#include "pg/refresh/message.h"

const char *const series_status_words[] = {"ok", "too_few", "failed"};

typedef struct
{
    Events usable; /* with the strays */
    int odd;       /* lines, polygons, bad weights and points in another SRID */
    int impossible, strays, stray_sites;
} Census;

/* The work on one series, as far as it got. */
typedef struct
{
    const Profiler *profiler;
    const Series *series;
    RawSeries raw;
    SeriesNotes notes;
    const char *opening; /* of the message */
    bool model_ran;
    Outcome outcome;
} SeriesWork;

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
    const char *model = settings->model ? settings->model : default_expression(schema, false);
    Profiler profiler = {.settings = *settings,
                         .model = expression_prepare(model, schema, series_type)};

    if (!settings->model)
        profiler.cleaning_model =
            expression_prepare(default_expression(schema, true), schema, series_type).plan;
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

static Particulars *particulars_of_ids(Datum ids, int count)
{
    ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(ids), 0, NULL);
    Particulars *all = NEW(Particulars, count);
    Datum id = 0;
    bool null = false;

    for (int i = 0; i < count && array_iterate(iterator, &id, &null); i++)
    {
        all[i] = (Particulars){
            .id = null ? NULL : TextDatumGetCString(id), .occurred = NAN, .until = NAN};
        host_tick_at((size_t)i);
    }
    return all;
}

static RawSeries read_series(const Series *series)
{
    if (!series->events.isnull)
        return read_raw_series(series->events.value, "events", 0);

    RawSeries raw = read_raw_series(series->geoms.value, "events",
                                    series->weights.isnull ? 0 : series->weights.value);

    if (!series->ids.isnull)
        raw.particulars = particulars_of_ids(series->ids.value, raw.element_count);
    return raw;
}

/*
 * Counts what a model could use, and refuses nothing: the user's model may clean the events first,
 * or make a site of each line, polygon or point in another SRID.
 */
static Census take_census(RawSeries *raw)
{
    int srid = commonest_srid(raw);
    Census census = {0};

    for (int i = 0; i < raw->element_count; i++)
    {
        ElementKind kind = raw->elements[i].kind;

        census.odd += kind == ELEMENT_LINE || kind == ELEMENT_POLYGON || kind == ELEMENT_BAD_WEIGHT;
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < raw->count; i++)
    {
        if (raw->elements[raw->items[i].ordinal - 1].srid != srid)
        {
            raw->items[i].weight = 0;
            census.odd++;
        }
        host_tick_at((size_t)i);
    }

    Crs crs = crs_for_srid(srid);
    const unsigned char *flaws = screen_events(&crs, raw->items, raw->count, &census.usable);

    for (int i = 0; i < raw->count; i++)
    {
        census.impossible += flaws[i] == FLAW_BAD_COORDINATE;
        census.strays += flaws[i] == FLAW_STRAY;
        census.stray_sites +=
            i < census.usable.site_count && site_standing(&census.usable, i) == SITE_STRAY;
        host_tick_at((size_t)i);
    }
    return census;
}

static NullableDatum run_model(SeriesWork *work, SPIPlanPtr model)
{
    const Series *series = work->series;

    work->model_ran = true;
    if (!statement_read_row(
            model, (NullableDatum[]){series->geoms, series->weights, series->key, series->events}))
        host_fail(FAULT_DATA, NULL, "model gave no row, or several");
    return statement_column(1);
}

/* Where most coordinates are impossible, the SRID is wrong, and no one of them is mistyped. */
static bool sets_aside(const Profiler *profiler, const Census *census)
{
    return profiler->cleaning_model && census->impossible + census->strays > 0 &&
           (census->impossible <= census->usable.count ||
            census->usable.site_count >= Max(profiler->settings.min_sites, 2));
}

static void keep_surface(SeriesWork *work, NullableDatum surface, const Census *census)
{
    Outcome *outcome = &work->outcome;

    if (surface.isnull)
        host_fail(FAULT_DATA, NULL, "model gave NULL");
    outcome->surface = surface;
    read_surface(work->profiler, outcome);
    if (outcome->peak.isnull)
        host_fail(FAULT_DATA, "Check that its mask or area overlaps the events.",
                  "model gave a surface with no data");
    if (work->profiler->settings.model && census->usable.count > 0)
        outcome->own_area = series_own_area(&census->usable, NAN);
}

static void compute(void *context)
{
    SeriesWork *work = context;
    const Profiler *profiler = work->profiler;

    work->raw = read_series(work->series);

    Census census = take_census(&work->raw);
    bool cleaned = sets_aside(profiler, &census);
    int sites = census.usable.site_count + census.odd - (cleaned ? census.stray_sites : 0);
    int needed = profiler->settings.min_sites;
    int mistyped = census.impossible + census.strays;
    NullableDatum surface = SQL_NULL;

    work->outcome.events = census.usable.count + census.odd - (cleaned ? census.strays : 0);
    check_raw_series(&work->raw, notes_sink(&work->notes));
    /* Bad data is the model's to refuse, lest a series in the wrong SRID pass for a thin one. */
    if (sites >= needed || census.odd > 0 || (census.impossible > 0 && !cleaned))
        surface = run_model(work, cleaned ? profiler->cleaning_model : profiler->model.plan);
    /* A model that derives its scale from the sites gives NULL for fewer than two. */
    if (surface.isnull && sites >= needed)
        needed = 2;
    if (sites < needed)
    {
        work->outcome.status = SERIES_TOO_FEW;
        work->opening = psprintf("%d of the %d sites needed.", sites, needed);
    }
    else
        keep_surface(work, surface, &census);
    if (cleaned)
        work->opening =
            psprintf("%s%sSet aside %d mistyped %s.", work->opening, *work->opening ? " " : "",
                     mistyped, mistyped == 1 ? "location" : "locations");
}

/* A bad name or option is the model's fault, even in a series that has faults of its own. */
static bool is_models_fault(const SeriesWork *work, const ErrorData *error)
{
    return work->profiler->settings.model && work->model_ran &&
           (work->notes.error_count == 0 ||
            ERRCODE_TO_CATEGORY(error->sqlerrcode) ==
                ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION ||
            (error->sqlerrcode == ERRCODE_INVALID_PARAMETER_VALUE &&
             !strstr(error->message, "element ")));
}

Outcome profiler_run(const Profiler *profiler, const Series *series)
{
    Outcome empty = {.surface = SQL_NULL, .peak = SQL_NULL, .zones = SQL_NULL, .own_area = NAN};
    SeriesWork work = {.profiler = profiler, .series = series, .opening = "", .outcome = empty};
    bool in_order = profiler->model.keeps_order;

    work.notes.series = &work.raw;

    Attempt tried = attempt(compute, &work);

    if (!tried.error)
    {
        work.outcome.message =
            message_of_result(&work.notes, work.opening, tried.warnings, in_order);
        return work.outcome;
    }
    empty.status = SERIES_FAILED;
    empty.events = work.outcome.events;
    empty.message = message_of_failure(&work.notes, tried.error, in_order);
    empty.model_error = is_models_fault(&work, tried.error) ? tried.error : NULL;
    return empty;
}

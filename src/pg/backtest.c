/*
 * geoprof_backtest: reads the solved series, runs each fold, and gives a row for each method.
 */
#include "pg/common/function.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/studies/backtest.h"
#include "pg/common/arguments.h"
#include "pg/common/array_cursor.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/postgis.h"
#include "pg/common/query_reader.h"
#include "pg/common/rows.h"
#include "pg/common/solved_reader.h"

#define SOURCE_HINT                                                                                \
    "Give a query with a row for each solved series, such as SELECT array_agg(geom) AS events, "   \
    "home AS anchor FROM solved_crimes GROUP BY series, home."

enum
{
    COLUMN_EVENTS,
    COLUMN_ANCHOR,
    COLUMN_TYPE,
    COLUMN_FOLD_BY,
    SOURCE_COLUMNS,
    MAX_FOLDS = 1000,
    MAX_SOLVED_SERIES = 1000000
};

typedef struct
{
    QueryColumn columns[SOURCE_COLUMNS];
    bool geography; /* of the anchor */
    QueryRows rows;
    size_t row; /* being read */
} SolvedSource;

static void require_events_column(const UserQuery *query, QueryColumn column, Oid own_schema)
{
    Oid event_type =
        GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("geoprof_event"),
                        ObjectIdGetDatum(own_schema));
    Oid element = get_element_type(column.type);

    if (element != postgis_type("geometry") && element != postgis_type("geography") &&
        element != event_type)
        query_refuse_type(query, column, "an array of geometry, geography or geoprof_event");
}

static SolvedSource read_source(FunctionCallInfo fcinfo)
{
    UserQuery query = query_describe(arg_text(fcinfo, "source"), "source", SOURCE_HINT);
    SolvedSource source = {.columns = {query_required_column(&query, "events"),
                                       query_required_column(&query, "anchor"),
                                       query_column(&query, "type"),
                                       query_column(&query, "fold_by")}};

    require_events_column(&query, source.columns[COLUMN_EVENTS],
                          get_func_namespace(fcinfo->flinfo->fn_oid));
    source.geography = query_column_is_geography(&query, source.columns[COLUMN_ANCHOR]);
    source.rows = query_read(&query, source.columns, SOURCE_COLUMNS);
    if (source.rows.count > MAX_SOLVED_SERIES)
        host_fail(FAULT_LIMIT, "A few thousand series are plenty; test a sample.",
                  "source is past the limit of a million rows");
    return source;
}

/* NULL for NULL. */
static const char *text_in(const SolvedSource *source, int column)
{
    NullableDatum value = query_row(&source->rows, source->row)[column];
    Oid output = InvalidOid;
    bool varlena = false;

    if (value.isnull)
        return NULL;
    getTypeOutputInfo(source->columns[column].type, &output, &varlena);
    return OidOutputFunctionCall(output, value.value);
}

static bool read_series(FunctionCallInfo fcinfo, const SolvedSource *source,
                        const SolvedSeries *last, SolvedSeries *series)
{
    const NullableDatum *row = query_row(&source->rows, source->row);

    if (row[COLUMN_EVENTS].isnull || row[COLUMN_ANCHOR].isnull)
        return false;

    Datum anchor = source->geography ? geometry_from_geography(row[COLUMN_ANCHOR].value)
                                     : row[COLUMN_ANCHOR].value;

    *series = (SolvedSeries){.type = type_label(text_in(source, COLUMN_TYPE)),
                             .fold_by = text_in(source, COLUMN_FOLD_BY)};
    if (!read_events(row[COLUMN_EVENTS].value, "events", 0, &series->events) ||
        !read_anchor(anchor, &series->events, &series->anchor))
        return false;
    if (series->events.stray)
        events_refuse_strays(&series->events, false);

    /* One copy of the area serves the rows that follow in the same system and part of the world. */
    const Frame *frame = &series->events.frame;

    series->area = last && last->events.frame.srid == frame->srid &&
                           (frame->turn == 0 ||
                            fabs(last->events.frame.middle.x - frame->middle.x) < frame->turn / 360)
                       ? last->area
                       : arg_area(fcinfo, frame);
    return true;
}

static void name_row(void *source)
{
    errcontext("row %zu of source", ((const SolvedSource *)source)->row + 1);
}

static void read_all_series(FunctionCallInfo fcinfo, SolvedSource *source, Backtest *backtest)
{
    ErrorContextCallback context = {error_context_stack, name_row, source};

    backtest->series = NEW(SolvedSeries, source->rows.count);
    error_context_stack = &context;
    for (source->row = 0; source->row < source->rows.count; source->row++)
    {
        SolvedSeries *next = &backtest->series[backtest->count];

        backtest->count += read_series(fcinfo, source, backtest->count > 0 ? next - 1 : NULL, next);
    }
    error_context_stack = context.previous;
}

static void choose_methods(FunctionCallInfo fcinfo, bool has_types, bool *skipped)
{
    Datum array = arg_datum(fcinfo, "methods");
    Datum *words = NULL;
    bool *nulls = NULL;
    int count = 0;

    for (int method = 0; method < SEARCH_METHODS; method++)
        skipped[method] = array || (method == METHOD_TYPED && !has_types);
    if (array)
        deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &words,
                          &nulls, &count);
    for (int i = 0; i < count; i++)
        if (!nulls[i])
            skipped[word_index(TextDatumGetCString(words[i]), "each of methods",
                               search_method_names)] = false;
    if (!skipped[METHOD_TYPED] && !has_types)
        host_fail(FAULT_ARGUMENT, "Add a column named type, or leave the method out.",
                  "the method typed needs types, and source has none");
}

static void run_folds(const Backtest *backtest)
{
    MemoryContext fold_memory =
        AllocSetContextCreate(CurrentMemoryContext, "geoprof fold", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(fold_memory);

    for (int fold = 0; fold < backtest->folds; fold++)
    {
        backtest_fold(backtest, fold);
        MemoryContextReset(fold_memory);
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(fold_memory);
}

SQL_FUNCTION(geoprof_backtest)
{
    Rows rows = rows_begin(fcinfo);
    Backtest backtest = {.folds = arg_count(fcinfo, "folds", 4, 2, MAX_FOLDS),
                         .seed = arg_seed(fcinfo),
                         .min_sites = arg_count(fcinfo, "min_sites", 1, 1, MAX_EVENTS),
                         .b = arg_positive(fcinfo, "b"),
                         .separation = arg_number(fcinfo, "separation", 0, 0, MAX_COORDINATE)};
    SolvedSource source = read_source(fcinfo);

    choose_methods(fcinfo, source.columns[COLUMN_TYPE].number > 0, backtest.skipped);
    read_all_series(fcinfo, &source, &backtest);
    backtest_prepare(&backtest);
    run_folds(&backtest);
    for (SearchMethod method = 0; method < SEARCH_METHODS && backtest.folds > 0; method++)
    {
        if (backtest.skipped[method])
            continue;

        MethodSummary summary = backtest_summary(&backtest, method);

        row_text(&rows, search_method_names[method]);
        row_int(&rows, summary.series);
        row_float(&rows, summary.search_area);
        row_float(&rows, summary.ratio);
        row_float(&rows, summary.ratio_low);
        row_float(&rows, summary.ratio_high);
        row_float(&rows, summary.in_50);
        row_float(&rows, summary.in_90);
        row_end(&rows);
    }
    return rows_result(&rows);
}

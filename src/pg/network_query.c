#include "pg/network_query.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "core/host/host.h"
#include "core/network/street_frame.h"
#include "pg/common/arguments.h"
#include "pg/common/crs.h"
#include "pg/common/geometry.h"
#include "pg/common/query_reader.h"

#define COLUMNS_HINT                                                                               \
    "The query returns geom, and may return source and target (integers), and cost and "           \
    "reverse_cost (numbers). Rename a column with AS, as in the_geom AS geom."

typedef enum
{
    COLUMN_GEOM,
    COLUMN_SOURCE,
    COLUMN_TARGET,
    COLUMN_COST,
    COLUMN_REVERSE_COST,
    COLUMN_COUNT
} Column;

static const char *const column_names[COLUMN_COUNT] = {"geom", "source", "target", "cost",
                                                       "reverse_cost"};

typedef struct
{
    QueryColumn columns[COLUMN_COUNT];
    bool geography;
    QueryRows rows;
} StreetRows;

typedef struct
{
    StreetRows rows;
    Point center;
    Network network;
    MemoryContext memory; /* holds all this */
    MemoryContextCallback on_delete;
} KeptNetwork;

/* The last network that this statement built, or NULL. */
static KeptNetwork *kept;

static void require_number(const UserQuery *query, QueryColumn column, bool whole)
{
    Oid type = column.type;

    if (!column.number || type == INT2OID || type == INT4OID || type == INT8OID)
        return;
    if (whole || (type != FLOAT4OID && type != FLOAT8OID && type != NUMERICOID))
        query_refuse_type(query, column, whole ? "an integer" : "a number");
}

static void require_partner(const QueryColumn *columns, Column column, Column partner)
{
    if (columns[column].number && !columns[partner].number)
        host_fail(FAULT_ARGUMENT, COLUMNS_HINT, "streets returns %s but no column named %s",
                  column_names[column], column_names[partner]);
}

static StreetRows read_street_rows(const char *sql)
{
    UserQuery query = query_describe(sql, "streets", COLUMNS_HINT);
    StreetRows result = {.columns = {query_required_column(&query, "geom")}};
    QueryColumn *columns = result.columns;

    result.geography = query_column_is_geography(&query, columns[COLUMN_GEOM]);
    for (Column column = COLUMN_SOURCE; column < COLUMN_COUNT; column++)
    {
        columns[column] = query_column(&query, column_names[column]);
        require_number(&query, columns[column], column < COLUMN_COST);
    }
    require_partner(columns, COLUMN_SOURCE, COLUMN_TARGET);
    require_partner(columns, COLUMN_TARGET, COLUMN_SOURCE);
    require_partner(columns, COLUMN_REVERSE_COST, COLUMN_COST);
    if (columns[COLUMN_COST].number && !columns[COLUMN_REVERSE_COST].number)
        host_remark(REMARK_WARNING,
                    "For two-way streets, return the cost again AS reverse_cost. If one-way is "
                    "meant, return -1 AS reverse_cost.",
                    "streets returns cost but no reverse_cost, so every street is one-way");

    int width = COLUMN_COUNT;

    /* Columns that the query lacks would take memory too. */
    while (!columns[width - 1].number)
        width--;
    result.rows = query_read(&query, columns, width);
    if (result.rows.count == 0)
        host_fail(FAULT_DATA,
                  "Check its WHERE clause, and whether row-level security hides the rows.",
                  "streets returned no rows");
    return result;
}

static int64 whole_number(Datum value, Oid type)
{
    if (type == INT8OID)
        return DatumGetInt64(value);
    return type == INT4OID ? DatumGetInt32(value) : DatumGetInt16(value);
}

static double any_number(Datum value, Oid type)
{
    if (type == NUMERICOID)
        return DatumGetFloat8(DirectFunctionCall1(numeric_float8, value));
    if (type == FLOAT8OID)
        return DatumGetFloat8(value);
    return type == FLOAT4OID ? (double)DatumGetFloat4(value) : (double)whole_number(value, type);
}

static Street read_street(const QueryColumn *columns, const NullableDatum *values)
{
    Street street = {.costs = {-1, -1}};

    for (Column column = COLUMN_SOURCE; column < COLUMN_COUNT; column++)
    {
        if (!columns[column].number)
            continue;
        if (values[column].isnull)
            host_fail(
                FAULT_DATA,
                column < COLUMN_COST
                    ? "Fill it in, or leave source and target out to join lines at shared vertices."
                    : "Fill it in with coalesce. A closed direction has a negative cost, as in "
                      "pgRouting.",
                "%s is NULL in a row of streets", column_names[column]);
        if (column < COLUMN_COST)
            street.junctions[column - COLUMN_SOURCE] =
                whole_number(values[column].value, columns[column].type);
        else
            street.costs[column - COLUMN_COST] =
                any_number(values[column].value, columns[column].type);
    }
    return street;
}

static void name_row(void *index)
{
    errcontext("row %zu of the streets query", *(const size_t *)index + 1);
}

static Streets streets_from_rows(const StreetRows *from, const Frame *frame)
{
    Streets streets = {.frame = *frame,
                       .numbered = from->columns[COLUMN_SOURCE].number != 0,
                       .costed = from->columns[COLUMN_COST].number != 0};
    MemoryContext memory = CurrentMemoryContext;
    MemoryContext row_memory =
        AllocSetContextCreate(memory, "geoprof street", ALLOCSET_DEFAULT_SIZES);
    size_t index = 0;
    ErrorContextCallback place = {error_context_stack, name_row, &index};

    error_context_stack = &place;
    for (; index < from->rows.count; index++)
    {
        const NullableDatum *values = query_row(&from->rows, index);
        Shape shape = {0};

        CHECK_FOR_INTERRUPTS();
        MemoryContextReset(row_memory);
        MemoryContextSwitchTo(row_memory);
        if (!values[COLUMN_GEOM].isnull)
            (from->geography ? shape_from_geography
                             : shape_from_geometry)(values[COLUMN_GEOM].value, &shape);
        if (shape.part_count == 0)
            continue;
        require_coordinates(&shape, frame, "streets");

        Street street = read_street(from->columns, values);

        MemoryContextSwitchTo(memory);
        streets_add(&streets, &shape, street);
    }
    error_context_stack = place.previous;
    MemoryContextSwitchTo(memory);
    MemoryContextDelete(row_memory);
    return streets;
}

static bool same_rows(const StreetRows *a, const StreetRows *b)
{
    if (a->rows.count != b->rows.count || a->rows.bytes != b->rows.bytes)
        return false;
    for (Column column = 0; column < COLUMN_COUNT; column++)
    {
        int16 length = 0;
        bool by_value = false;

        if (a->columns[column].type != b->columns[column].type)
            return false;
        if (!a->columns[column].number)
            continue;
        get_typlenbyval(a->columns[column].type, &length, &by_value);
        for (size_t i = 0; i < a->rows.count; i++)
        {
            NullableDatum one = query_row(&a->rows, i)[column];
            NullableDatum other = query_row(&b->rows, i)[column];

            host_tick_at(i);
            if (one.isnull != other.isnull ||
                (!one.isnull && !datumIsEqual(one.value, other.value, by_value, length)))
                return false;
        }
    }
    return true;
}

static bool serves(const KeptNetwork *candidate, const StreetRows *rows, const Crs *crs,
                   const Frame *series)
{
    if (candidate->network.frame.srid != series->srid || !same_rows(&candidate->rows, rows))
        return false;

    Frame wanted = street_frame(crs, candidate->center, series);

    return frames_equal(&wanted, &candidate->network.frame);
}

static void forget_network(void *argument)
{
    (void)argument;
    kept = NULL;
}

/* Builds it in the current memory context, which holds the rows, and gives that to the portal. */
static void keep_network(const StreetRows *rows, const Crs *crs, const Frame *series)
{
    KeptNetwork *built = NEW_ZEROED(KeptNetwork, 1);
    Streets streets = streets_from_rows(rows, series);

    if (streets.count > 0)
    {
        built->center = streets_center(&streets);
        streets.frame = street_frame(crs, built->center, series);
    }
    built->network = network_build(&streets);
    built->rows = *rows;
    built->memory = CurrentMemoryContext;
    built->on_delete.func = forget_network;
    MemoryContextRegisterResetCallback(built->memory, &built->on_delete);
    MemoryContextSetParent(built->memory, PortalContext ? PortalContext : TopTransactionContext);
    kept = built;
}

Network arg_network(FunctionCallInfo fcinfo, const Frame *frame)
{
    Crs crs = crs_for_srid(frame->srid);
    MemoryContext memory =
        AllocSetContextCreate(CurrentMemoryContext, "geoprof network", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(memory);
    StreetRows rows = read_street_rows(arg_text(fcinfo, "streets"));

    /* Only now is `kept` looked at, since the query may itself have used a network. */
    if (kept && !serves(kept, &rows, &crs, frame))
        MemoryContextDelete(kept->memory);
    if (!kept)
        keep_network(&rows, &crs, frame);
    MemoryContextSwitchTo(caller);
    if (kept->memory != memory)
        MemoryContextDelete(memory);
    network_remark(&kept->network);
    return kept->network;
}

#include "pg/network_query.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/plancache.h"

#include "core/host/host.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"

#define COLUMNS_HINT                                                                               \
    "The query returns geom, and may return source and target (integers), and cost and "           \
    "reverse_cost (numbers). Rename a column with AS, as in the_geom AS geom."

enum
{
    BATCH_ROWS = 1000
};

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
    int numbers[COLUMN_COUNT]; /* in the result, from 1; 0 if it has no such column */
    Oid types[COLUMN_COUNT];
    Streets streets;
    long long row; /* being read, from 1; 0 between batches */
    MemoryContext streets_memory, row_memory;
} StreetReader;

static void describe_place(void *argument)
{
    const StreetReader *reader = argument;

    if (reader->row > 0)
        errcontext("row %lld of the streets query", reader->row);
}

static bool is_plain_select(SPIPlanPtr plan)
{
    if (!SPI_is_cursor_plan(plan))
        return false;

    const CachedPlanSource *source = linitial(SPI_plan_get_plan_sources(plan));
    const Query *query = linitial(source->query_list);

    return query->commandType == CMD_SELECT && !query->hasModifyingCTE && !query->hasForUpdate;
}

static Portal open_query(const char *text)
{
    SPIPlanPtr plan = SPI_prepare_cursor(text, 0, NULL, CURSOR_OPT_NO_SCROLL);

    if (!plan || !is_plain_select(plan))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("streets must be one SELECT that changes and locks no row"),
                errhint(COLUMNS_HINT));
    return SPI_cursor_open(NULL, plan, NULL, NULL, true);
}

static bool suits(Column column, Oid type)
{
    bool whole = type == INT2OID || type == INT4OID || type == INT8OID;

    if (column == COLUMN_GEOM)
        return type == postgis_type("geometry") || type == postgis_type("geography");
    if (column == COLUMN_SOURCE || column == COLUMN_TARGET)
        return whole;
    return whole || type == FLOAT4OID || type == FLOAT8OID || type == NUMERICOID;
}

static void find_column(StreetReader *reader, TupleDesc description, Column column)
{
    const char *name = column_names[column];

    for (int number = 1; number <= description->natts; number++)
    {
        Form_pg_attribute attribute = TupleDescAttr(description, number - 1);

        if (pg_strcasecmp(NameStr(attribute->attname), name) != 0)
            continue;
        if (reader->numbers[column])
            host_fail(FAULT_ARGUMENT, COLUMNS_HINT, "streets returns two columns named %s", name);
        reader->numbers[column] = number;
        reader->types[column] = getBaseType(attribute->atttypid);
        if (!suits(column, reader->types[column]))
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("column %s of streets cannot be of type %s", name,
                           format_type_be(attribute->atttypid)),
                    errhint(COLUMNS_HINT));
    }
}

static void require_partner(const StreetReader *reader, Column column, Column partner)
{
    if (reader->numbers[column] && !reader->numbers[partner])
        host_fail(FAULT_ARGUMENT, COLUMNS_HINT, "streets returns %s but no column named %s",
                  column_names[column], column_names[partner]);
}

static void find_columns(StreetReader *reader, TupleDesc description)
{
    for (Column column = 0; column < COLUMN_COUNT; column++)
        find_column(reader, description, column);
    if (!reader->numbers[COLUMN_GEOM])
        host_fail(FAULT_ARGUMENT, COLUMNS_HINT, "streets returns no column named geom");
    require_partner(reader, COLUMN_SOURCE, COLUMN_TARGET);
    require_partner(reader, COLUMN_TARGET, COLUMN_SOURCE);
    require_partner(reader, COLUMN_REVERSE_COST, COLUMN_COST);
    reader->streets.numbered = reader->numbers[COLUMN_SOURCE] != 0;
    reader->streets.costed = reader->numbers[COLUMN_COST] != 0;
    if (reader->streets.costed && !reader->numbers[COLUMN_REVERSE_COST])
        host_remark(REMARK_WARNING,
                    "For two-way streets, return the cost again AS reverse_cost. If one-way is "
                    "meant, return -1 AS reverse_cost.",
                    "streets returns cost but no reverse_cost, so every street is one-way");
}

static Datum required_value(const StreetReader *reader, HeapTuple tuple, TupleDesc description,
                            Column column)
{
    bool null = false;
    Datum value = SPI_getbinval(tuple, description, reader->numbers[column], &null);

    if (null)
        host_fail(
            FAULT_DATA,
            column < COLUMN_COST
                ? "Fill it in, or leave source and target out to join lines at shared vertices."
                : "A closed direction has a negative cost, as in pgRouting.",
            "%s is NULL in a row of streets", column_names[column]);
    return value;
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

static Street read_street(const StreetReader *reader, HeapTuple tuple, TupleDesc description)
{
    Street street = {.costs = {-1, -1}};

    for (Column column = COLUMN_SOURCE; column < COLUMN_COUNT; column++)
    {
        if (!reader->numbers[column])
            continue;

        Datum value = required_value(reader, tuple, description, column);

        if (column < COLUMN_COST)
            street.junctions[column - COLUMN_SOURCE] = whole_number(value, reader->types[column]);
        else
            street.costs[column - COLUMN_COST] = any_number(value, reader->types[column]);
    }
    return street;
}

static void read_row(StreetReader *reader, HeapTuple tuple, TupleDesc description, bool geography)
{
    bool null = false;
    Datum geometry = SPI_getbinval(tuple, description, reader->numbers[COLUMN_GEOM], &null);
    Shape shape = {0};

    if (null)
        return;
    MemoryContextReset(reader->row_memory);
    MemoryContextSwitchTo(reader->row_memory);
    (geography ? shape_from_geography : shape_from_geometry)(geometry, &shape);
    if (shape.part_count == 0)
        return;
    require_coordinates(&shape, &reader->streets.frame, "streets");

    Street street = read_street(reader, tuple, description);

    MemoryContextSwitchTo(reader->streets_memory);
    streets_add(&reader->streets, &shape, street);
}

static void read_rows(StreetReader *reader, const char *text)
{
    SPI_connect();

    MemoryContext spi_memory = CurrentMemoryContext;
    Portal portal = open_query(text);
    long long rows = 0;

    find_columns(reader, portal->tupDesc);
    reader->row_memory =
        AllocSetContextCreate(spi_memory, "geoprof street", ALLOCSET_DEFAULT_SIZES);

    bool geography = reader->types[COLUMN_GEOM] != postgis_type("geometry");

    for (uint64 count = BATCH_ROWS; count == BATCH_ROWS;)
    {
        SPI_cursor_fetch(portal, true, BATCH_ROWS);

        SPITupleTable *batch = SPI_tuptable;

        count = SPI_processed;
        for (uint64 i = 0; i < count; i++)
        {
            CHECK_FOR_INTERRUPTS();
            reader->row = ++rows;
            read_row(reader, batch->vals[i], batch->tupdesc, geography);
        }
        reader->row = 0;
        MemoryContextSwitchTo(spi_memory);
        SPI_freetuptable(batch);
    }
    SPI_cursor_close(portal);
    SPI_finish();
    if (rows == 0)
        host_fail(FAULT_DATA,
                  "Check its WHERE clause, and whether row-level security hides the rows.",
                  "streets returned no rows");
}

/* SPI's own read-only mode would still let a function in the query write. */
static void read_without_writing(StreetReader *reader, const char *text)
{
    bool was_read_only = XactReadOnly;

    XactReadOnly = true;
    PG_TRY();
    {
        read_rows(reader, text);
    }
    PG_FINALLY();
    {
        XactReadOnly = was_read_only;
    }
    PG_END_TRY();
}

Network arg_network(FunctionCallInfo fcinfo, int position, const Frame *frame)
{
    if (PG_ARGISNULL(position))
        host_fail(FAULT_ARGUMENT, COLUMNS_HINT, "streets must be a query, not NULL");

    StreetReader reader = {.streets = {.frame = *frame}, .streets_memory = CurrentMemoryContext};
    ErrorContextCallback place = {error_context_stack, describe_place, &reader};

    error_context_stack = &place;
    read_without_writing(&reader, TextDatumGetCString(PG_GETARG_DATUM(position)));
    error_context_stack = place.previous;
    return network_build(&reader.streets);
}

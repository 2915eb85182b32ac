#include "pg/common/query_reader.h"

#include "access/xact.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/snapmgr.h"

#include "core/host/host.h"
#include "pg/common/postgis.h"
#include "pg/common/snapshot.h"

#define MAX_RESULT_BYTES ((size_t)1 << 31)

/* Takes rows straight from the executor. */
typedef struct
{
    DestReceiver receiver;
    const UserQuery *query;
    const QueryColumn *columns;
    MemoryContext memory;
    QueryRows rows;
    size_t capacity;
} RowCollector;

static const CachedPlanSource *plain_select(SPIPlanPtr plan)
{
    if (!plan || !SPI_is_cursor_plan(plan))
        return NULL;

    const CachedPlanSource *source = linitial(SPI_plan_get_plan_sources(plan));
    const Query *query = linitial(source->query_list);

    return query->commandType == CMD_SELECT && !query->hasModifyingCTE && !query->hasForUpdate
               ? source
               : NULL;
}

UserQuery query_describe(const char *sql, const char *name, const char *hint)
{
    MemoryContext memory = CurrentMemoryContext;

    if (sql == NULL)
        host_fail(FAULT_ARGUMENT, hint, "%s must be a query, not NULL", name);
    SPI_connect();

    const CachedPlanSource *select = plain_select(SPI_prepare(sql, 0, NULL));

    if (select == NULL)
        host_fail(FAULT_ARGUMENT, hint, "%s must be one SELECT that changes and locks no row",
                  name);
    MemoryContextSwitchTo(memory);

    const RawStmt *parsed = select->raw_parse_tree;
    const char *start = sql + parsed->stmt_location;
    UserQuery query = {parsed->stmt_len > 0 ? pnstrdup(start, (Size)parsed->stmt_len) : start, name,
                       hint, CreateTupleDescCopy(select->resultDesc),
                       linitial_node(Query, select->query_list)->sortClause != NIL};

    SPI_finish();
    return query;
}

QueryColumn query_column(const UserQuery *query, const char *name)
{
    QueryColumn found = {0};

    for (int i = 0; i < query->columns->natts; i++)
    {
        Form_pg_attribute column = TupleDescAttr(query->columns, i);

        if (pg_strcasecmp(NameStr(column->attname), name) != 0)
            continue;
        if (found.number)
            host_fail(FAULT_ARGUMENT, query->hint, "%s returns two columns named \"%s\"",
                      query->name, name);
        found = (QueryColumn){i + 1, NameStr(column->attname), getBaseType(column->atttypid),
                              column->attcollation};
    }
    return found;
}

int query_column_count(const UserQuery *query, const char *name)
{
    int count = 0;

    for (int i = 0; i < query->columns->natts; i++)
        count += pg_strcasecmp(NameStr(TupleDescAttr(query->columns, i)->attname), name) == 0;
    return count;
}

QueryColumn query_required_column(const UserQuery *query, const char *name)
{
    QueryColumn found = query_column(query, name);

    if (!found.number)
        host_fail(FAULT_ARGUMENT, query->hint, "%s returns no column named \"%s\"", query->name,
                  name);
    return found;
}

void query_refuse_type(const UserQuery *query, QueryColumn column, const char *wanted)
{
    host_fail(FAULT_ARGUMENT, query->hint, "column \"%s\" of %s has type %s, not %s", column.name,
              query->name, format_type_be(column.type), wanted);
}

bool query_column_is_geography(const UserQuery *query, QueryColumn column)
{
    if (column.type != postgis_type("geometry") && column.type != postgis_type("geography"))
        query_refuse_type(query, column, "geometry or geography");
    return column.type == postgis_type("geography");
}

static Datum copy_value(Datum value, Form_pg_attribute column, size_t *bytes)
{
    if (column->attbyval)
        return value;
    value = column->attlen == -1 ? PointerGetDatum(PG_DETOAST_DATUM_COPY(value))
                                 : datumCopy(value, false, column->attlen);
    *bytes += datumGetSize(value, false, column->attlen);
    return value;
}

static bool collect_row(TupleTableSlot *slot, DestReceiver *self)
{
    RowCollector *collector = (RowCollector *)self;
    QueryRows *rows = &collector->rows;
    size_t width = (size_t)rows->width;
    MemoryContext caller = MemoryContextSwitchTo(collector->memory);

    GROW(rows->values, collector->capacity, (rows->count + 1) * width);

    NullableDatum *values = rows->values + rows->count++ * width;

    for (size_t i = 0; i < width; i++)
    {
        int number = collector->columns[i].number;

        values[i] = (NullableDatum){.isnull = true};
        if (number)
            values[i].value = slot_getattr(slot, number, &values[i].isnull);
        if (!values[i].isnull)
            values[i].value =
                copy_value(values[i].value, TupleDescAttr(slot->tts_tupleDescriptor, number - 1),
                           &rows->bytes);
    }
    rows->bytes += width * sizeof(NullableDatum);
    if (rows->bytes > MAX_RESULT_BYTES)
        host_fail(FAULT_LIMIT, "Select fewer rows.", "%s returns more than the limit of 2 GB",
                  collector->query->name);
    MemoryContextSwitchTo(caller);
    return true;
}

/* A view or a function may have been replaced since the query was described. */
static void begin_rows(DestReceiver *self, int operation, TupleDesc result)
{
    RowCollector *collector = (RowCollector *)self;

    (void)operation;
    for (int i = 0; i < collector->rows.width; i++)
    {
        QueryColumn column = collector->columns[i];

        if (column.number > result->natts ||
            (column.number &&
             getBaseType(TupleDescAttr(result, column.number - 1)->atttypid) != column.type))
            host_fail(FAULT_DATA, "Run it again.", "the columns of %s changed while it was read",
                      collector->query->name);
    }
    collector->rows.count = collector->rows.bytes = 0;
}

static void end_rows(DestReceiver *self)
{
    (void)self;
}

static void collect_rows(RowCollector *collector)
{
    SPIExecuteOptions options = {.read_only = true, .dest = &collector->receiver};
    SnapshotGuard guard = {0};

    SPI_connect();
    PushCopiedSnapshot(GetActiveSnapshot());
    do
        SPI_execute_plan_extended(SPI_prepare(collector->query->sql, 0, NULL), &options);
    while (snapshot_renewed(&guard));
    PopActiveSnapshot();
    SPI_finish();
}

QueryRows query_read(const UserQuery *query, const QueryColumn *columns, int count)
{
    RowCollector collector = {.receiver = {collect_row, begin_rows, end_rows, end_rows, DestNone},
                              .query = query,
                              .columns = columns,
                              .memory = CurrentMemoryContext,
                              .rows = {.width = count}};
    bool was_read_only = XactReadOnly;

    /* SPI's own read-only mode would still let a function in the query write. */
    XactReadOnly = true;
    PG_TRY();
    {
        collect_rows(&collector);
    }
    PG_FINALLY();
    {
        XactReadOnly = was_read_only;
    }
    PG_END_TRY();
    return collector.rows;
}

#include "pg/common/rows.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "pg/common/arguments.h"
#include "pg/common/times.h"

Rows rows_begin(FunctionCallInfo fcinfo)
{
    Rows rows = {.fcinfo = fcinfo, .caller_memory = CurrentMemoryContext};

    rows.row_memory =
        AllocSetContextCreate(CurrentMemoryContext, "geoprof row", ALLOCSET_DEFAULT_SIZES);
    if (fcinfo->flinfo->fn_retset)
    {
        ReturnSetInfo *set = (ReturnSetInfo *)fcinfo->resultinfo;

        InitMaterializedSRF(fcinfo, 0);
        rows.description = set->setDesc;
        rows.store = set->setResult;
    }
    else
    {
        get_call_result_type(fcinfo, NULL, &rows.description);
        BlessTupleDesc(rows.description);
    }
    return rows;
}

Datum rows_result(Rows *rows)
{
    MemoryContextDelete(rows->row_memory);
    rows->fcinfo->isnull = !rows->store && !rows->record;
    return rows->record;
}

void rows_require_count(double count)
{
    if (count > MAX_ROWS)
        host_fail(FAULT_LIMIT, "Ask for less in one call.",
                  "a result of %.0f rows is past the limit of 64 million", count);
}

static void enter_row(Rows *rows)
{
    if (rows->column == 0)
        MemoryContextSwitchTo(rows->row_memory);
}

static void add_column(Rows *rows, Datum value, bool null)
{
    enter_row(rows);
    rows->values[rows->column] = value;
    rows->nulls[rows->column++] = null;
}

void row_datum(Rows *rows, Datum value)
{
    add_column(rows, value, value == 0);
}

void row_int(Rows *rows, int64 value)
{
    bool big = TupleDescAttr(rows->description, rows->column)->atttypid == INT8OID;

    add_column(rows, big ? Int64GetDatum(value) : Int32GetDatum((int32)value), false);
}

void row_float(Rows *rows, double value)
{
    add_column(rows, Float8GetDatum(value), isnan(value));
}

void row_time(Rows *rows, double days)
{
    add_column(rows, TimestampGetDatum(timestamp_of_days(days)), false);
}

void row_bool(Rows *rows, bool value)
{
    add_column(rows, BoolGetDatum(value), false);
}

void row_text(Rows *rows, const char *value)
{
    enter_row(rows);
    row_datum(rows, value ? CStringGetTextDatum(value) : 0);
}

static bool next_column_is(const Rows *rows, const char *name)
{
    return rows->column < rows->description->natts &&
           strcmp(NameStr(TupleDescAttr(rows->description, rows->column)->attname), name) == 0;
}

void row_element(Rows *rows, const Particulars *all, int ordinal)
{
    const Particulars *element = all && ordinal > 0 ? &all[ordinal - 1] : &(Particulars){0};

    add_column(rows, Int32GetDatum(ordinal), ordinal == 0);
    if (next_column_is(rows, "id"))
        row_text(rows, element->id);
    if (next_column_is(rows, "label"))
        row_text(rows, element->label);
}

void row_end(Rows *rows)
{
    MemoryContextSwitchTo(rows->caller_memory);
    if (rows->column != rows->description->natts)
        refuse_outdated_definitions();
    if (rows->store)
        tuplestore_putvalues(rows->store, rows->description, rows->values, rows->nulls);
    else
        rows->record =
            HeapTupleGetDatum(heap_form_tuple(rows->description, rows->values, rows->nulls));
    rows->column = 0;
    MemoryContextReset(rows->row_memory);
    CHECK_FOR_INTERRUPTS();
}

Datum float_result(FunctionCallInfo fcinfo, double value)
{
    fcinfo->isnull = isnan(value);
    return Float8GetDatum(value);
}

Datum float_array(const double *values, int count)
{
    Datum *datums = NEW(Datum, count);

    for (int i = 0; i < count; i++)
        datums[i] = Float8GetDatum(values[i]);
    return PointerGetDatum(construct_array(datums, count, FLOAT8OID, sizeof(float8),
                                           FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

#include "pg/refresh/statements.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

enum
{
    MAX_PARAMETERS = 10
};

SPIPlanPtr statement_prepare(const char *sql, int count, Oid *types)
{
    SPIPlanPtr plan = SPI_prepare_cursor(sql, count, types, CURSOR_OPT_GENERIC_PLAN);

    if (plan == NULL)
        elog(ERROR, "could not prepare \"%s\": %s", sql, SPI_result_code_string(SPI_result));
    return plan;
}

const CachedPlanSource *statement_single_select(SPIPlanPtr plan)
{
    List *statements = SPI_plan_get_plan_sources(plan);

    if (list_length(statements) != 1)
        return NULL;

    const CachedPlanSource *statement = linitial(statements);

    /* SELECT INTO has the same tag, and no result. */
    return statement->commandTag == CMDTAG_SELECT && statement->resultDesc ? statement : NULL;
}

static void execute(SPIPlanPtr plan, const NullableDatum *arguments, bool read_only, long rows)
{
    Datum values[MAX_PARAMETERS] = {0};
    char nulls[MAX_PARAMETERS] = {0};

    for (int i = 0; i < SPI_getargcount(plan); i++)
    {
        values[i] = arguments[i].value;
        nulls[i] = arguments[i].isnull ? 'n' : ' ';
    }

    int result = SPI_execute_plan(plan, values, nulls, read_only, rows);

    if (result < 0)
        elog(ERROR, "could not run a statement: %s", SPI_result_code_string(result));
}

bool statement_read_row(SPIPlanPtr plan, const NullableDatum *arguments)
{
    execute(plan, arguments, true, 2);
    return SPI_processed == 1;
}

NullableDatum statement_column(int column)
{
    NullableDatum result;

    result.value =
        SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, column, &result.isnull);
    return result;
}

void statement_write(SPIPlanPtr plan, const NullableDatum *arguments)
{
    execute(plan, arguments, false, 0);
}

void statement_run(const char *sql)
{
    if (SPI_execute(sql, false, 0) < 0)
        elog(ERROR, "could not run \"%s\"", sql);
}

const char *sql_name(Oid schema, const char *name)
{
    return quote_qualified_identifier(get_namespace_name(schema), name);
}

const char *sql_type(Oid type)
{
    return format_type_extended(type, -1, FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY);
}

NullableDatum given_text(const char *text)
{
    return text ? given(CStringGetTextDatum(text)) : SQL_NULL;
}

/*
 * Prepares and runs the refresh job's SQL. The user's `source` and `model` are part of it, so all
 * of it runs under the caller's search_path. The job's own text therefore names the schema of every
 * function, operator, type and table, and passes every argument with its exact type.
 */
#ifndef GEOPROF_REFRESH_STATEMENTS_H
#define GEOPROF_REFRESH_STATEMENTS_H

#include "postgres.h"

#include "executor/spi.h"
#include "utils/plancache.h"

/* Planned once for all the values that it will be given. */
SPIPlanPtr statement_prepare(const char *sql, int count, Oid *types);

/* What the parser made of a plan, or NULL unless it is exactly one SELECT. */
const CachedPlanSource *statement_single_select(SPIPlanPtr plan);

/*
 * Runs a query in the active snapshot, for at most two rows. False unless there is exactly one,
 * whose columns statement_column then gives.
 */
bool statement_read_row(SPIPlanPtr plan, const NullableDatum *arguments);
NullableDatum statement_column(int column);

void statement_write(SPIPlanPtr plan, const NullableDatum *arguments);
void statement_run(const char *sql);

/* Names with their schemas, quoted for SQL. */
const char *sql_name(Oid schema, const char *name);
const char *sql_type(Oid type);

static inline NullableDatum given(Datum value)
{
    return (NullableDatum){.value = value};
}

#define SQL_NULL ((NullableDatum){.isnull = true})

/* A text value, or SQL's NULL for NULL. */
NullableDatum given_text(const char *text);

#endif

/*
 * The one reader of a query that the user gives as text. It runs with the user's own rights,
 * row-level security and search_path. No function here needs an SPI connection.
 *
 *     UserQuery query = query_describe(sql, "source", "Give a query such as ...");
 *     QueryColumn columns[] = {query_required_column(&query, "geom"), query_column(&query, "id")};
 *     QueryRows rows = query_read(&query, columns, lengthof(columns));
 *
 *     for (size_t i = 0; i < rows.count; i++)
 *         use(query_row(&rows, i)[0]);
 */
#ifndef GEOPROF_QUERY_READER_H
#define GEOPROF_QUERY_READER_H

#include "postgres.h"

#include "access/tupdesc.h"

typedef struct
{
    const char *sql;         /* without a closing semicolon; it may end in a comment */
    const char *name, *hint; /* of the argument, for errors */
    TupleDesc columns;
    bool sorted; /* it ends in ORDER BY */
} UserQuery;

typedef struct
{
    int number;       /* in the result, from 1; 0 if there is no such column */
    const char *name; /* as the query spells it; NULL if there is none */
    Oid type;         /* a domain's base type */
    Oid collation;
} QueryColumn;

typedef struct
{
    NullableDatum *values; /* detoasted; NULL for a column that the query lacks */
    size_t count;
    int width;
    size_t bytes; /* of memory, roughly */
} QueryRows;

/* Fails unless `sql` is one SELECT that changes and locks no row. It may be NULL, which fails. */
UserQuery query_describe(const char *sql, const char *name, const char *hint);

/* Finds a column in any letter case. Two of that name are an error. */
QueryColumn query_column(const UserQuery *query, const char *name);
QueryColumn query_required_column(const UserQuery *query, const char *name);

/* How many columns have that name. */
int query_column_count(const UserQuery *query, const char *name);

/* Fails, saying that the column is not `wanted`, as in "a number". */
_Noreturn void query_refuse_type(const UserQuery *query, QueryColumn column, const char *wanted);

/* Fails unless the column is geometry or geography. True for geography. */
bool query_column_is_geography(const UserQuery *query, QueryColumn column);

/*
 * Runs the query read-only in the statement's snapshot, and copies those columns into the current
 * memory context. A table that is reloaded meanwhile is read whole. Fails past 2 GB.
 */
QueryRows query_read(const UserQuery *query, const QueryColumn *columns, int count);

static inline const NullableDatum *query_row(const QueryRows *rows, size_t index)
{
    return rows->values + index * (size_t)rows->width;
}

#endif

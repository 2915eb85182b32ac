/*
 * Builds the result of a function that returns rows, or one composite value, column by column:
 *
 *     Rows rows = rows_begin(fcinfo);
 *     row_int(&rows, rank);
 *     row_float(&rows, score);
 *     row_end(&rows);
 *     return rows_result(&rows);
 */
#ifndef GEOPROF_ROWS_H
#define GEOPROF_ROWS_H

#include "postgres.h"

#include "fmgr.h"
#include "utils/tuplestore.h"

#include "core/geometry/particulars.h"

enum
{
    MAX_COLUMNS = 16
};

typedef struct
{
    FunctionCallInfo fcinfo;
    TupleDesc description;
    Tuplestorestate *store; /* NULL if the function returns one value */
    MemoryContext row_memory, caller_memory;
    Datum record;
    int column;
    Datum values[MAX_COLUMNS];
    bool nulls[MAX_COLUMNS];
} Rows;

/* With no row added, the result is no rows, or NULL. */
Rows rows_begin(FunctionCallInfo fcinfo);
Datum rows_result(Rows *rows);

/* Refuses a result of more than MAX_ROWS rows. */
void rows_require_count(double count);

/* Whatever is allocated between a row's first column and row_end is freed by row_end. */
void row_datum(Rows *rows, Datum value);  /* a value passed by reference; 0 is NULL */
void row_int(Rows *rows, int64 value);    /* int or bigint */
void row_float(Rows *rows, double value); /* NaN is NULL */
void row_time(Rows *rows, double days);   /* as in Particulars */
void row_bool(Rows *rows, bool value);
void row_text(Rows *rows, const char *value); /* NULL is NULL */

/* The column `ordinal` (0 is NULL), then `id` and `label` if this form of the function has them. */
void row_element(Rows *rows, const Particulars *all, int ordinal);

void row_end(Rows *rows);

/* A float8 result of a plain function; NaN is NULL. */
Datum float_result(FunctionCallInfo fcinfo, double value);

Datum float_array(const double *values, int count);

#endif

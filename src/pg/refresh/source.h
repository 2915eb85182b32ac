/*
 * The user's `source` query: checks what it returns, and groups its rows into series.
 */
#ifndef GEOPROF_REFRESH_SOURCE_H
#define GEOPROF_REFRESH_SOURCE_H

#include "postgres.h"

typedef struct
{
    const char *query;                  /* without a closing semicolon */
    const char *series, *geom, *weight; /* quoted column names; `weight` may be NULL */
    Oid series_type, series_collation;
    bool sorted; /* the query ends in ORDER BY */
} Source;

Source source_describe(const char *sql);

/*
 * A query for (series, geoms, weights, fingerprint), a row for each series. The fingerprint is the
 * SHA-256 of the bytea $1 and the events. With `keep_order` the arrays follow the source's order,
 * and the fingerprint changes with it.
 */
char *source_grouped(const Source *source, bool keep_order);

/* The SQL for two values of the series' type being equal, by the operator that GROUP BY uses. */
char *source_same_series(const Source *source, const char *left, const char *right);

#endif

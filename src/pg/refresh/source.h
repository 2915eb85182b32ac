/*
 * The user's `source` query: checks what it returns, and groups its rows into series.
 */
#ifndef GEOPROF_REFRESH_SOURCE_H
#define GEOPROF_REFRESH_SOURCE_H

#include "pg/common/query_reader.h"

typedef struct
{
    UserQuery query;
    const char *series, *geom, *weight; /* quoted column names; `weight` may be NULL */
    Oid series_type, series_collation;
} Source;

/* What the model makes of the events. */
typedef struct
{
    bool order;        /* it may depend on their order */
    Oid events_schema; /* geoprof's own if it reads a geoprof_event[]; otherwise InvalidOid */
} SourceUse;

Source source_describe(const char *sql);

/*
 * A query for (series, geoms, weights, fingerprint, events, ids), a row for each series. The
 * fingerprint is the SHA-256 of the bytea $1 and all that the model sees of the events.
 */
char *source_grouped(const Source *source, SourceUse use);

/* The SQL for two values of the series' type being equal, by the operator that GROUP BY uses. */
char *source_same_series(const Source *source, const char *left, const char *right);

#endif

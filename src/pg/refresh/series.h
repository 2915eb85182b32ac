/*
 * Computes what is stored for one series. It writes nothing, so the subtransaction that catches a
 * series' error takes no transaction ID, and thousands of them do not slow other sessions.
 */
#ifndef GEOPROF_REFRESH_SERIES_H
#define GEOPROF_REFRESH_SERIES_H

#include "pg/refresh/statements.h"

typedef struct
{
    NullableDatum key, geoms, weights, fingerprint;
} Series;

typedef struct
{
    const char *model; /* NULL for Rossmo's formula with its defaults */
    NullableDatum levels, rule;
    int min_sites;
} Settings;

typedef struct
{
    Settings settings;
    SPIPlanPtr model, readers;
    Oid zones_type; /* an array of the rows of geoprof_zones */
} Profiler;

typedef enum
{
    SERIES_OK,
    SERIES_TOO_FEW,
    SERIES_FAILED
} SeriesStatus;

typedef struct
{
    SeriesStatus status;
    int events;
    const char *message;
    NullableDatum surface, peak, zones; /* NULL unless the status is ok */
} Outcome;

/* `schema` is geoprof's own. Fails on settings that no series could be computed with. */
Profiler profiler_prepare(Oid schema, Oid series_type, const Settings *settings);

/* An error that is the series' own is an outcome. A cancel, a deadlock and the like are raised. */
Outcome profiler_run(const Profiler *profiler, const Series *series);

#endif

/*
 * Computes what is stored for one series. It writes nothing.
 */
#ifndef GEOPROF_REFRESH_SERIES_H
#define GEOPROF_REFRESH_SERIES_H

#include "pg/refresh/expression.h"

typedef struct
{
    NullableDatum key, geoms, weights, fingerprint;
    NullableDatum events; /* a geoprof_event[], if the model reads it */
    NullableDatum ids;    /* otherwise a text[], if the source has them */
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
    ModelExpression model;
    SPIPlanPtr cleaning_model; /* the default one, for a series with a mistyped coordinate */
    SPIPlanPtr readers;
    Oid zones_type; /* an array of the rows of geoprof_zones */
} Profiler;

typedef enum
{
    SERIES_OK,
    SERIES_TOO_FEW,
    SERIES_FAILED
} SeriesStatus;

extern const char *const series_status_words[];

typedef struct
{
    SeriesStatus status;
    int events;
    const char *message;
    NullableDatum surface, peak, zones; /* NULL unless the status is ok */
    double own_area;        /* square metres that the default model would map; NaN for that model */
    ErrorData *model_error; /* a failure of the user's model that the events do not explain */
} Outcome;

/* `schema` is geoprof's own. Fails on settings that no series could be computed with. */
Profiler profiler_prepare(Oid schema, Oid series_type, const Settings *settings);

/* An error that is the series' own is an outcome. A cancel, a deadlock and the like are raised. */
Outcome profiler_run(const Profiler *profiler, const Series *series);

#endif

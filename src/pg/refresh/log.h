/*
 * The table <target>_log: a row for each series that a run changed.
 */
#ifndef GEOPROF_REFRESH_LOG_H
#define GEOPROF_REFRESH_LOG_H

#include "pg/refresh/series.h"
#include "pg/refresh/source.h"

typedef struct
{
    SPIPlanPtr read_stored, add_row;
    NullableDatum run_at;
} ChangeLog;

/* A series' row as it was before this run. All NULL if it had none. */
typedef struct
{
    NullableDatum events, status, fingerprint, surface;
} StoredSeries;

/*
 * Finds the log of `profiles`, which the caller has locked, or makes it. Fails on a table of its
 * name that the job did not make.
 */
ChangeLog log_open(Oid profiles, const Source *source, NullableDatum run_at);

/* Call before the series' row is written. */
StoredSeries log_read_stored(const ChangeLog *log, NullableDatum series);

/*
 * Adds a row if the outcome is news, or if anything is `kept`: a jsonb of the user's values in the
 * rows that were deleted. `outcome` is NULL for a series that was removed.
 */
void log_change(const ChangeLog *log, const Series *series, const StoredSeries *before,
                const Outcome *outcome, NullableDatum kept);

#endif

/*
 * Guards a user's query against a table that is reloaded while the query waits for it.
 *
 * TRUNCATE, and swapping one table or partition for another, are not MVCC-safe: a snapshot older
 * than the reload sees neither the old rows nor the new. Which tables a query reads is known only
 * once it has run, since it may reach them through views, partitions and functions. By then it has
 * locked each, and none can be reloaded again. So it is enough to run the query, to see whether
 * any locked table is not the one that the snapshot knew, and if so to run it in a newer snapshot.
 */
#ifndef GEOPROF_PG_SNAPSHOT_H
#define GEOPROF_PG_SNAPSHOT_H

#include "postgres.h"

/* Start with all zero. It spares a loop the work of looking at the same tables again. */
typedef struct
{
    int tables_checked;
} SnapshotGuard;

/*
 * Call after a query, with an active snapshot that the caller pushed. True if it has been replaced,
 * and the query must run again. Where the transaction has only one snapshot, that is a
 * serialization error.
 */
bool snapshot_renewed(SnapshotGuard *guard);

/* Replaces that snapshot with a newer one, if there is one and the transaction may use it. */
bool snapshot_advanced(void);

#endif

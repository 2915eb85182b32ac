#include "pg/common/snapshot.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_rewrite.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

/* Where a catalog lists a table's rows. */
typedef struct
{
    Oid catalog, index;
    AttrNumber key;
} CatalogKey;

/* A table's own entry, its partitions or children, and a view's query. */
static const CatalogKey catalog_keys[] = {
    {RelationRelationId, ClassOidIndexId, Anum_pg_class_oid},
    {InheritsRelationId, InheritsParentIndexId, Anum_pg_inherits_inhparent},
    {RewriteRelationId, RewriteRelRulenameIndexId, Anum_pg_rewrite_ev_class}};

static List *locked_tables(void)
{
    const LockData *locks = GetLockStatusData();
    List *tables = NIL;

    for (const LockInstanceData *lock = locks->locks; lock < locks->locks + locks->nelements;
         lock++)
    {
        Oid table = lock->locktag.locktag_field2;

        if (lock->pid == MyProcPid && lock->locktag.locktag_type == LOCKTAG_RELATION &&
            table >= FirstNormalObjectId)
            tables = lappend_oid(tables, table);
    }
    pfree(locks->locks);
    return tables;
}

/* A grant or a new column moves a table's entry too, so there only its file and name count. */
static void describe_row(StringInfo state, Oid catalog, HeapTuple row)
{
    if (catalog == RelationRelationId)
    {
        Form_pg_class table = (Form_pg_class)GETSTRUCT(row);

        appendStringInfo(state, "%u %u %s;", table->relfilenode, table->relnamespace,
                         NameStr(table->relname));
    }
    else
        appendStringInfo(state, "%u %u;", ItemPointerGetBlockNumber(&row->t_self),
                         ItemPointerGetOffsetNumber(&row->t_self));
}

static char *table_state(Oid table, Snapshot snapshot)
{
    StringInfoData state;

    initStringInfo(&state);
    for (const CatalogKey *at = catalog_keys; at < catalog_keys + lengthof(catalog_keys); at++)
    {
        Relation catalog = table_open(at->catalog, AccessShareLock);
        ScanKeyData key;

        ScanKeyInit(&key, at->key, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(table));

        SysScanDesc scan = systable_beginscan(catalog, at->index, true, snapshot, 1, &key);

        for (HeapTuple row = systable_getnext(scan); row; row = systable_getnext(scan))
            describe_row(&state, at->catalog, row);
        systable_endscan(scan);
        table_close(catalog, AccessShareLock);
    }
    return state.data;
}

static bool any_ended_between(Snapshot then, Snapshot now)
{
    return then->xmax != now->xmax || then->xcnt != now->xcnt || then->takenDuringRecovery;
}

bool snapshot_advanced(void)
{
    Snapshot now = GetTransactionSnapshot();

    if (IsolationUsesXactSnapshot() || !any_ended_between(GetActiveSnapshot(), now))
        return false;
    PopActiveSnapshot();
    PushCopiedSnapshot(now);
    return true;
}

static Oid find_reloaded(SnapshotGuard *guard, Snapshot then, Snapshot now)
{
    if (!any_ended_between(then, now))
        return InvalidOid;

    List *tables = locked_tables();

    /* A transaction's locks only grow. */
    for (int i = 0; list_length(tables) != guard->tables_checked && i < list_length(tables); i++)
    {
        Oid table = list_nth_oid(tables, i);
        char kind = get_rel_relkind(table);

        CHECK_FOR_INTERRUPTS();
        if (kind != RELKIND_INDEX && kind != RELKIND_PARTITIONED_INDEX &&
            strcmp(table_state(table, then), table_state(table, now)) != 0)
            return table;
    }
    guard->tables_checked = list_length(tables);
    return InvalidOid;
}

bool snapshot_renewed(SnapshotGuard *guard)
{
    /* A user's function that is marked PARALLEL SAFE may get here, and can take no snapshot. */
    if (IsInParallelMode())
        return false;
    /* Both must show what this transaction has done itself. */
    PushCopiedSnapshot(GetActiveSnapshot());
    UpdateActiveSnapshotCommandId();

    Snapshot now = RegisterSnapshot(GetLatestSnapshot());
    Oid reloaded = find_reloaded(guard, GetActiveSnapshot(), now);

    UnregisterSnapshot(now);
    PopActiveSnapshot();
    if (!OidIsValid(reloaded))
        return false;
    if (IsolationUsesXactSnapshot())
        ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
                errmsg("could not serialize access: \"%s\" was reloaded or replaced after this "
                       "transaction began",
                       get_rel_name(reloaded)),
                errhint("Run the transaction again."));
    return snapshot_advanced();
}

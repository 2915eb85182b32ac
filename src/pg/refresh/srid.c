#include "pg/refresh/srid.h"

#include "access/relation.h"
#include "commands/trigger.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "pg/common/postgis.h"
#include "pg/refresh/statements.h"

/* The constraint's name ends in the SRID. */
#define PREFIX "geoprof_srid_"

SridDeclaration srid_declaration(Oid table, const char *name, const char *column)
{
    SridDeclaration declaration = {table, name, column, 0};

    statement_run(psprintf("SELECT conname FROM pg_catalog.pg_constraint "
                           "WHERE conrelid OPERATOR(pg_catalog.=) '%u' "
                           "AND conname OPERATOR(pg_catalog.~) '^" PREFIX "[0-9]{1,6}$'",
                           table));
    if (SPI_processed > 0)
        declaration.srid =
            pg_strtoint32(NameStr(*DatumGetName(statement_column(1).value)) + strlen(PREFIX));
    return declaration;
}

void srid_admit(SridDeclaration *declaration, int srid)
{
    if (declaration->srid == 0 || declaration->srid == srid)
        return;
    statement_run(psprintf("ALTER TABLE %s DROP CONSTRAINT " PREFIX "%d", declaration->name,
                           declaration->srid));
    declaration->srid = 0;
}

/* The caller's own statement may be reading the table, which ALTER TABLE refuses. */
static bool lock_if_idle(Oid table)
{
    Relation relation = relation_open(table, AccessShareLock);
    bool idle = relation->rd_refcnt == 1 && !AfterTriggerPendingOnRel(table);

    relation_close(relation, AccessShareLock);
    return idle && ConditionalLockRelationOid(table, AccessExclusiveLock);
}

void srid_declare(SridDeclaration *declaration)
{
    if (declaration->srid != 0)
        return;

    const char *srid_of_row =
        psprintf("%s(%s)", sql_name(postgis_schema(), "st_srid"), declaration->column);

    statement_run(psprintf("SELECT DISTINCT %s FROM %s WHERE %s IS NOT NULL LIMIT 2", srid_of_row,
                           declaration->name, declaration->column));

    int srid = SPI_processed == 1 ? DatumGetInt32(statement_column(1).value) : 0;

    if (srid == 0 || !lock_if_idle(declaration->table))
        return;
    statement_run(psprintf("ALTER TABLE %s ADD CONSTRAINT " PREFIX
                           "%d CHECK (%s OPERATOR(pg_catalog.=) %d)",
                           declaration->name, srid, srid_of_row, srid));
    declaration->srid = srid;
}

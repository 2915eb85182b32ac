#include "pg/refresh/marks.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"

#include "core/host/host.h"
#include "pg/refresh/statements.h"

Oid table_owner(Oid table, const char *name)
{
    HeapTuple entry = SearchSysCache1(RELOID, ObjectIdGetDatum(table));

    if (!HeapTupleIsValid(entry))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE), errmsg("table %s was dropped", name));

    Oid owner = ((Form_pg_class)GETSTRUCT(entry))->relowner;

    ReleaseSysCache(entry);
    return owner;
}

/* Whether the table has the constraint, which must refer to `parent` or else to nothing. */
static bool has_mark(Oid table, const char *mark, Oid parent)
{
    Oid constraint = get_relation_constraint_oid(table, mark, true);
    HeapTuple entry = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));

    if (!HeapTupleIsValid(entry))
        return false;

    bool refers = ((Form_pg_constraint)GETSTRUCT(entry))->confrelid == parent;

    ReleaseSysCache(entry);
    return refers;
}

void require_ours(Oid table, const char *name, const char *mark, Oid parent)
{
    if (!has_mark(table, mark, parent))
        host_fail(
            FAULT_ARGUMENT, "Choose another target, or drop or rename that table.",
            "%s exists, and is not one of the tables that geoprof_refresh made for this target",
            name);

    Oid owner = table_owner(table, name);

    /* Another role's triggers would run with the caller's rights, and its readers see the results.
     */
    if (!is_member_of_role_nosuper(GetUserId(), owner))
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("table %s belongs to role \"%s\"", name, GetUserNameFromId(owner, false)),
                errhint("Refresh it as that role or a member of it, or choose another target."));
}

const char *series_column_type(const Source *source)
{
    const char *type = sql_type(source->series_type);

    return OidIsValid(source->series_collation)
               ? psprintf("%s COLLATE %s", type, generate_collation_name(source->series_collation))
               : type;
}

bool series_column_fits(Oid table, const char *name, const Source *source)
{
    AttrNumber column = get_attnum(table, "series");
    Oid type = InvalidOid;
    Oid collation = InvalidOid;
    int32 modifier = 0;

    if (column == InvalidAttrNumber)
        host_fail(FAULT_ARGUMENT, "Give the column its name back, or drop the job's tables.",
                  "%s has no column \"series\"", name);
    get_atttypetypmodcoll(table, column, &type, &modifier, &collation);
    return type == source->series_type && collation == source->series_collation;
}

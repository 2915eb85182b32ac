#include "pg/refresh/removal.h"

#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#define ZONES_KEY "zones"

static const char *const profile_columns[] = {"series",      "events",         "status",  "message",
                                              "computed_at", "peak",           "surface", "model",
                                              "fingerprint", "format_version", NULL};
static const char *const zone_columns[] = {"fid",         "series",     "id",   "name",
                                           "level",       "cells",      "area", "area_share",
                                           "score_share", "barycenter", "geom", NULL};

static bool is_users(Form_pg_attribute column, const char *const *own_columns)
{
    for (const char *const *own = own_columns; *own; own++)
        if (strcmp(NameStr(column->attname), *own) == 0)
            return false;
    return !column->attisdropped && !column->attgenerated;
}

/* An extension's cast to JSON may round or refuse a value, as PostGIS's does. Its text never will.
 */
static void append_pair(StringInfo pairs, Form_pg_attribute column, bool top_level)
{
    const char *name = NameStr(column->attname);
    bool built_in = getBaseType(column->atttypid) < FirstNormalObjectId;

    appendStringInfo(
        pairs, "%s(%s, pg_catalog.to_jsonb(t.%s%s))", pairs->len > 0 ? ", " : "",
        quote_literal_cstr(top_level && strcmp(name, ZONES_KEY) == 0 ? "target." ZONES_KEY : name),
        quote_identifier(name), built_in ? "" : "::pg_catalog.text");
}

/* The SQL for the user's values in the row `t` as an object. NULL if the table has no such column.
 */
static const char *users_values(Oid table, const char *const *own_columns)
{
    Relation relation = table_open(table, NoLock);
    TupleDesc columns = RelationGetDescr(relation);
    StringInfoData pairs;

    initStringInfo(&pairs);
    for (int i = 0; i < columns->natts; i++)
        if (is_users(TupleDescAttr(columns, i), own_columns))
            append_pair(&pairs, TupleDescAttr(columns, i), own_columns == profile_columns);
    table_close(relation, NoLock);
    return pairs.len == 0 ? NULL
                          : psprintf("(SELECT pg_catalog.jsonb_object_agg(c.key, c.value) "
                                     "FROM (VALUES %s) c(key, value) WHERE c.value IS NOT NULL)",
                                     pairs.data);
}

static const char *deletion(Oid table, const Source *source)
{
    return psprintf("DELETE FROM %s t WHERE %s",
                    sql_name(get_rel_namespace(table), get_rel_name(table)),
                    source_same_series(source, "t.series", "$1"));
}

Removals removals_prepare(Oid profiles, Oid zones, const Source *source)
{
    const char *nothing = "NULL::pg_catalog.jsonb";
    const char *of_profile = users_values(profiles, profile_columns);
    const char *of_zone = users_values(zones, zone_columns);
    const char *without_zones = psprintf("WITH zones AS (%s RETURNING t.id, t.name, %s AS kept)",
                                         deletion(zones, source), of_zone ? of_zone : nothing);
    const char *kept_of_zones =
        "(SELECT pg_catalog.jsonb_build_object('" ZONES_KEY "', pg_catalog.jsonb_agg("
        "pg_catalog.jsonb_build_object('id', id, 'name', name) OPERATOR(pg_catalog.||) kept "
        "ORDER BY id)) FROM zones WHERE kept IS NOT NULL "
        "HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 0::bigint)";
    Oid type = source->series_type;

    return (Removals){
        statement_prepare(psprintf("%s SELECT %s", without_zones, kept_of_zones), 1, &type),
        statement_prepare(psprintf("%s, profile AS (%s RETURNING %s AS kept) "
                                   "SELECT COALESCE(p OPERATOR(pg_catalog.||) z, p, z) "
                                   "FROM (SELECT (SELECT kept FROM profile), %s) k(p, z)",
                                   without_zones, deletion(profiles, source),
                                   of_profile ? of_profile : nothing, kept_of_zones),
                          1, &type)};
}

NullableDatum removal_run(SPIPlanPtr removal, NullableDatum series)
{
    statement_write(removal, &series);
    return statement_column(1);
}

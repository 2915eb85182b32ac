#include "pg/refresh/source.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "core/host/host.h"
#include "pg/common/postgis.h"
#include "pg/common/query_reader.h"
#include "pg/refresh/statements.h"

#define SOURCE_HINT "Give a query such as SELECT case_id AS series, geom FROM incidents."

static const char *quoted_name(QueryColumn column)
{
    return column.number ? quote_identifier(column.name) : NULL;
}

Source source_describe(const char *sql)
{
    UserQuery query = query_describe(sql, "source", SOURCE_HINT);
    QueryColumn series = query_required_column(&query, "series");
    QueryColumn geom = query_required_column(&query, "geom");
    QueryColumn weight = query_column(&query, "weight");
    Oid number = FLOAT8OID;

    if (get_typtype(series.type) == TYPTYPE_PSEUDO ||
        !OidIsValid(lookup_type_cache(series.type, TYPECACHE_LT_OPR)->lt_opr))
        host_fail(FAULT_ARGUMENT, "Cast it to text.",
                  "column \"series\" of source has type %s, which cannot be a table's key",
                  format_type_be(series.type));
    query_column_is_geography(&query, geom);
    if (weight.number && !can_coerce_type(1, &weight.type, &number, COERCION_IMPLICIT))
        query_refuse_type(&query, weight, "a number");
    return (Source){query.sql,   quoted_name(series), quoted_name(geom), quoted_name(weight),
                    series.type, series.collation,    query.sorted};
}

/* The user's text stands on lines of its own, since it may end in a comment. */
static char *typed_rows(const Source *source, bool keep_order)
{
    return psprintf("SELECT s.%s::%s AS series, s.%s::%s AS geom, %s::double precision AS weight%s "
                    "FROM (\n%s\n) s",
                    source->series, sql_type(source->series_type), source->geom,
                    sql_type(postgis_type("geometry")),
                    source->weight ? psprintf("s.%s", source->weight) : "NULL",
                    keep_order ? ", pg_catalog.row_number() OVER () AS place" : "", source->query);
}

char *source_grouped(const Source *source, bool keep_order)
{
    const char *order = keep_order ? " ORDER BY place" : "";

    /* EWKB in a fixed byte order is the same on any machine that the tables are restored to. */
    char *bytes = psprintf("COALESCE(%s(geom, 'NDR'::pg_catalog.text), 'no geom')",
                           sql_name(postgis_schema(), "st_asewkb"));

    if (source->weight)
        bytes = psprintf("pg_catalog.byteacat(%s, COALESCE(pg_catalog.float8send(weight), 'none'))",
                         bytes);
    return psprintf("SELECT series, pg_catalog.array_agg(geom%s) AS geoms, %s AS weights, "
                    "pg_catalog.sha256(pg_catalog.byteacat($1, "
                    "pg_catalog.string_agg(%s, ''::pg_catalog.bytea ORDER BY %s))) AS fingerprint "
                    "FROM (%s) e WHERE series IS DISTINCT FROM NULL GROUP BY series",
                    order,
                    source->weight ? psprintf("pg_catalog.array_agg(weight%s)", order)
                                   : "NULL::double precision[]",
                    bytes, keep_order ? "place" : bytes, typed_rows(source, keep_order));
}

char *source_same_series(const Source *source, const char *left, const char *right)
{
    Oid type = source->series_type;
    StringInfoData clause;

    initStringInfo(&clause);
    generate_operator_clause(&clause, left, type, lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr,
                             right, type);
    return clause.data;
}

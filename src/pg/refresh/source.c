#include "pg/refresh/source.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "core/host/host.h"
#include "pg/common/postgis.h"
#include "pg/common/times.h"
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
    return (Source){query,       quoted_name(series), quoted_name(geom), quoted_name(weight),
                    series.type, series.collation};
}

static bool is_id_type(Oid type)
{
    return get_typtype(type) != TYPTYPE_PSEUDO;
}

static bool is_json_type(Oid type)
{
    return type == JSONBOID || type == JSONOID;
}

/* The SQL for one of the columns that a source need not have; NULL unless it has a suitable one. */
static const char *particular(const Source *source, const char *name, bool (*suits)(Oid type))
{
    QueryColumn column = query_column(&source->query, name);

    return column.number && suits(column.type) ? psprintf("s.%s", quoted_name(column)) : NULL;
}

/* The SQL for a row's geoprof_event. */
static const char *event_of_row(const Source *source, Oid schema, const char *geom)
{
    const char *id = particular(source, "id", is_id_type);
    const char *occurred = particular(source, "occurred", is_time_type);
    const char *until = particular(source, "until", is_time_type);
    const char *traits = particular(source, "traits", is_json_type);

    return psprintf("ROW(%s, %s::pg_catalog.text, %s::timestamp, %s::timestamp, "
                    "%s%s::double precision, %s::pg_catalog.jsonb)::%s",
                    geom, id ? id : "NULL", occurred ? occurred : "NULL", until ? until : "NULL",
                    source->weight ? "s." : "", source->weight ? source->weight : "1",
                    traits ? traits : "NULL", sql_name(schema, "geoprof_event"));
}

/* The user's text stands on lines of its own, since it may end in a comment. */
static char *typed_rows(const Source *source, SourceUse use, const char *id)
{
    const char *geom = psprintf("s.%s::%s", source->geom, sql_type(postgis_type("geometry")));
    StringInfoData sql;

    initStringInfo(&sql);
    appendStringInfo(&sql, "SELECT s.%s::%s AS series, %s AS geom", source->series,
                     sql_type(source->series_type), geom);
    if (source->weight)
        appendStringInfo(&sql, ", s.%s::double precision AS weight", source->weight);
    if (id)
        appendStringInfo(&sql, ", %s::pg_catalog.text AS id", id);
    if (OidIsValid(use.events_schema))
        appendStringInfo(&sql, ", %s AS event", event_of_row(source, use.events_schema, geom));
    if (use.order)
        appendStringInfoString(&sql, ", pg_catalog.row_number() OVER () AS place");
    appendStringInfo(&sql, " FROM (\n%s\n) s", source->query.sql);
    return sql.data;
}

/* The SQL for an event's part of the fingerprint, which is the same on any machine. */
static const char *event_bytes(const Source *source, bool with_particulars)
{
    const char *bytes = psprintf("COALESCE(%s(geom, 'NDR'::pg_catalog.text), 'no geom')",
                                 sql_name(postgis_schema(), "st_asewkb"));

    if (source->weight)
        bytes = psprintf("pg_catalog.byteacat(%s, COALESCE(pg_catalog.float8send(weight), 'none'))",
                         bytes);
    if (with_particulars)
        bytes =
            psprintf("pg_catalog.byteacat(%s, pg_catalog.convert_to(pg_catalog.jsonb_build_array("
                     "(event).id, (event).occurred, (event).until, (event).traits"
                     ")::pg_catalog.text, pg_catalog.getdatabaseencoding()))",
                     bytes);
    return bytes;
}

static const char *gathered(const char *column, bool wanted, SourceUse use)
{
    return wanted
               ? psprintf("pg_catalog.array_agg(%s%s)", column, use.order ? " ORDER BY place" : "")
               : "NULL";
}

char *source_grouped(const Source *source, SourceUse use)
{
    bool with_events = OidIsValid(use.events_schema);
    /* Two columns named id, as from a join, do no harm to a model that reads neither. */
    const char *id = !with_events && query_column_count(&source->query, "id") == 1
                         ? particular(source, "id", is_id_type)
                         : NULL;
    const char *bytes = event_bytes(source, with_events);

    use.order &= source->query.sorted;
    return psprintf("SELECT series, %s AS geoms, %s::double precision[] AS weights, "
                    "pg_catalog.sha256(pg_catalog.byteacat($1, "
                    "pg_catalog.string_agg(%s, ''::pg_catalog.bytea ORDER BY %s))) AS fingerprint, "
                    "%s AS events, %s AS ids "
                    "FROM (%s) e WHERE series IS DISTINCT FROM NULL GROUP BY series",
                    gathered("geom", true, use), gathered("weight", source->weight != NULL, use),
                    bytes, use.order ? "place" : bytes, gathered("event", with_events, use),
                    gathered("id", id != NULL, use), typed_rows(source, use, id));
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

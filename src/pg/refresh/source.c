#include "pg/refresh/source.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "core/host/host.h"
#include "pg/common/postgis.h"
#include "pg/refresh/statements.h"

#define SOURCE_HINT "Give a query such as SELECT case_id AS series, geom FROM incidents."

static Form_pg_attribute find_column(TupleDesc columns, const char *name, bool required)
{
    Form_pg_attribute found = NULL;

    for (int i = 0; i < columns->natts; i++)
    {
        Form_pg_attribute column = TupleDescAttr(columns, i);

        if (pg_strcasecmp(NameStr(column->attname), name) != 0)
            continue;
        if (found)
            host_fail(FAULT_ARGUMENT, SOURCE_HINT, "source returns two columns named \"%s\"", name);
        found = column;
    }
    if (required && !found)
        host_fail(FAULT_ARGUMENT, SOURCE_HINT, "source returns no column named \"%s\"", name);
    return found;
}

static const char *quoted_name(Form_pg_attribute column)
{
    return quote_identifier(pstrdup(NameStr(column->attname)));
}

static void describe_series(Form_pg_attribute column, Source *source)
{
    Oid type = getBaseType(column->atttypid);

    if (get_typtype(type) == TYPTYPE_PSEUDO ||
        !OidIsValid(lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr))
        host_fail(FAULT_ARGUMENT, "Cast it to text.",
                  "column \"series\" of source has type %s, which cannot be a table's key",
                  format_type_be(type));
    source->series = quoted_name(column);
    source->series_type = type;
    source->series_collation = column->attcollation;
}

static const char *describe_geom(Form_pg_attribute column)
{
    Oid type = getBaseType(column->atttypid);

    if (type != postgis_type("geometry") && type != postgis_type("geography"))
        host_fail(FAULT_ARGUMENT, "ST_Point(x, y, srid) makes a geometry from coordinates.",
                  "column \"geom\" of source has type %s, not geometry or geography",
                  format_type_be(type));
    return quoted_name(column);
}

static const char *describe_weight(Form_pg_attribute column)
{
    Oid number = FLOAT8OID;

    if (column == NULL)
        return NULL;
    if (!can_coerce_type(1, &column->atttypid, &number, COERCION_IMPLICIT))
        host_fail(FAULT_ARGUMENT, "Cast it to float8, or give it another name to ignore it.",
                  "column \"weight\" of source has type %s, which is not a number",
                  format_type_be(column->atttypid));
    return quoted_name(column);
}

Source source_describe(const char *query)
{
    const CachedPlanSource *select = statement_single_select(statement_prepare(query, 0, NULL));

    if (select == NULL)
        host_fail(FAULT_ARGUMENT, SOURCE_HINT, "source must be one SELECT query");

    const RawStmt *parsed = select->raw_parse_tree;
    const char *start = query + parsed->stmt_location;
    Source source = {
        .query = parsed->stmt_len > 0 ? pnstrdup(start, (Size)parsed->stmt_len) : start,
        .sorted = linitial_node(Query, select->query_list)->sortClause != NIL,
    };

    describe_series(find_column(select->resultDesc, "series", true), &source);
    source.geom = describe_geom(find_column(select->resultDesc, "geom", true));
    source.weight = describe_weight(find_column(select->resultDesc, "weight", false));
    return source;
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

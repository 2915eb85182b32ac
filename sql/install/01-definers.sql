-- Procedures that the other parts call, and that the last part drops. An upgrade replays every part,
-- so each must also run where its objects exist already.

-- Defines a composite type, unless an earlier version of geoprof did.
CREATE PROCEDURE geoprof_define_type(name text, description text, fields text)
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM pg_catalog.pg_depend d, pg_catalog.pg_extension e
        WHERE d.classid OPERATOR(pg_catalog.=) 'pg_catalog.pg_type'::pg_catalog.regclass::pg_catalog.oid
          AND d.objid OPERATOR(pg_catalog.=) pg_catalog.to_regtype(name)::pg_catalog.oid
          AND d.refobjid OPERATOR(pg_catalog.=) e.oid AND d.deptype OPERATOR(pg_catalog.=) 'e'
          AND e.extname OPERATOR(pg_catalog.=) 'geoprof')
    THEN
        EXECUTE pg_catalog.format('CREATE TYPE %I AS (%s)', name, fields);
    END IF;
    EXECUTE pg_catalog.format('COMMENT ON TYPE %I IS %L', name, description);
END
$$;

-- Defines an aggregate over each type of event, with each list of further arguments. Its last step is
-- geoprof_NAME_final. A geoprof_event has its own weight, and so takes no argument of that name.
CREATE PROCEDURE geoprof_define_aggregates(name text, description text, settings text[])
LANGUAGE plpgsql AS $$
DECLARE
    signature text;
BEGIN
    FOR signature IN
        SELECT DISTINCT pg_catalog.format('%s(geom %s%s)', name, type, pg_catalog.replace(more, dropped, ''::text))
        FROM pg_catalog.unnest(settings) AS more,
             (VALUES ('geometry', ''), ('geography', ''), ('geoprof_event', ', weight float8')) AS types(type, dropped)
        ORDER BY 1
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE OR REPLACE AGGREGATE %1$s (
                sfunc = %2$s, stype = internal, sspace = 2048, finalfunc = geoprof_%3$s_final,
                parallel = safe, combinefunc = geoprof_collect_combine,
                serialfunc = geoprof_collect_serialize, deserialfunc = geoprof_collect_deserialize);
             COMMENT ON AGGREGATE %1$s IS %4$L',
            signature,
            CASE WHEN signature OPERATOR(pg_catalog.~) 'weight' THEN 'geoprof_collect_weighted'
                 ELSE 'geoprof_collect' END,
            pg_catalog.replace(name, 'geoprof_', ''), description);
    END LOOP;
END
$$;

-- The statements behind geoprof_define_forms, for one form: `events` is geography or geoprof_event.
CREATE FUNCTION geoprof_form_sql(name text, description text, events text, options text, result text)
RETURNS text LANGUAGE sql STRICT SET search_path = pg_catalog, pg_temp AS $$
    WITH plain AS (
        SELECT p.*, format('%s.%I', p.pronamespace::regnamespace, p.proname) AS qualified,
               events = 'geoprof_event' AS is_new,
               'decay' = ANY (p.proargnames) OR options ~ '\mmodel\M' AS has_model
        FROM pg_proc p
        JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
        JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'geoprof'
        WHERE p.proname = name AND p.prokind = 'f'
          AND (SELECT bool_or(typname = '_geometry') AND bool_and(typname !~ '^_geoprof')
               FROM pg_type t WHERE t.oid = ANY (p.proargtypes))
    ), given AS (
        SELECT a.*, t.typname = '_geometry' AS is_array, pg_get_function_arg_default(plain.oid, a.place::int) AS value,
               a.place = min(a.place) FILTER (WHERE t.typname = '_geometry') OVER () AS is_first_array
        FROM plain, unnest(proargnames[:pronargs], proargtypes::oid[]) WITH ORDINALITY AS a(argument, type, place)
        JOIN pg_type t ON t.oid = a.type
    ), derived AS (
        SELECT place, argument,
               CASE WHEN NOT is_array THEN format_type(type, NULL)
                    WHEN argument = 'events' THEN events || '[]' ELSE 'geoprof_place[]' END AS type,
               -- A call that left the array out would fit both forms. And beside a model, it
               -- matters whether f and g were given.
               CASE WHEN is_first_array OR value IS NULL THEN NULL
                    WHEN is_array OR is_new AND has_model AND argument IN ('f', 'g', 'combine') THEN 'NULL'
                    ELSE value END AS value
        FROM given, plain WHERE NOT (is_new AND argument IN ('weights', 'labels'))
    )
    SELECT format(
        'COMMENT ON FUNCTION %1$s IS %2$L;
         CREATE OR REPLACE FUNCTION %3$s(%4$s) RETURNS %6$s AS %7$L, %8$L LANGUAGE c %9$s;
         COMMENT ON FUNCTION %3$s(%5$s) IS %2$L',
        oid::regprocedure, description, qualified,
        concat_ws(', ', (SELECT string_agg(concat(quote_ident(argument), ' ', type, ' DEFAULT ' || value), ', ' ORDER BY place)
                         FROM derived), nullif(options, '')),
        concat_ws(', ', (SELECT string_agg(type, ', ' ORDER BY place) FROM derived),
                  nullif(regexp_replace(options, ' DEFAULT [^,]*', '', 'g'), '')),
        coalesce(nullif(result, ''), pg_get_function_result(oid)), probin, prosrc,
        concat_ws(' ', CASE provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
                  CASE proparallel WHEN 's' THEN 'PARALLEL SAFE' END, 'COST ' || procost,
                  'ROWS ' || nullif(prorows, 0), 'SUPPORT ' || nullif(prosupport::oid, 0)::regproc))
    FROM plain
$$;

-- Describes the one function of this name that takes a geometry[], and derives its other forms.
-- One takes geoprof_event[] and geoprof_place[], with no weights or labels; it has `options` too, and
-- perhaps another `result`. The other, if asked for, takes geography[].
CREATE PROCEDURE geoprof_define_forms(
    name text, description text, options text DEFAULT '', result text DEFAULT '',
    geography boolean DEFAULT false)
LANGUAGE plpgsql AS $$
BEGIN
    IF geography THEN
        EXECUTE geoprof_form_sql(name, description, 'geography'::text, ''::text, ''::text);
    END IF;
    EXECUTE geoprof_form_sql(name, description, 'geoprof_event'::text, options, result);
END
$$;

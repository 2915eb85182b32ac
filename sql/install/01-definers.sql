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

-- Defines one aggregate, as in ('cmd(geom geometry, metric text)', 'geoprof_cmd_final', 'what it
-- does'). One with an argument named weight is weighted.
CREATE PROCEDURE geoprof_define_aggregate(signature text, final_function text, description text)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE pg_catalog.format(
        'CREATE OR REPLACE AGGREGATE %s (
            sfunc = %s, stype = internal, sspace = 2048, finalfunc = %s, parallel = safe,
            combinefunc = geoprof_collect_combine, serialfunc = geoprof_collect_serialize,
            deserialfunc = geoprof_collect_deserialize)',
        signature,
        CASE WHEN signature OPERATOR(pg_catalog.~) 'weight' THEN 'geoprof_collect_weighted'
             ELSE 'geoprof_collect' END,
        final_function);
    EXECUTE pg_catalog.format('COMMENT ON AGGREGATE %s IS %L', signature, description);
END
$$;


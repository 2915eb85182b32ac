-- Every aggregate over events collects them in the same state, and differs only in its last step.

CREATE FUNCTION geoprof_collect(internal, "any") RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", "any") RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", float8, float8, float8) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", float8, float8, float8, float8) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8, text)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect_combine(internal, internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;

CREATE FUNCTION geoprof_collect_serialize(internal) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION geoprof_collect_deserialize(bytea, internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_collect(internal, "any") IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", "any") IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8, float8)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8)
IS 'internal: collects weighted events';
COMMENT ON FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8, text)
IS 'internal: collects weighted events';
COMMENT ON FUNCTION geoprof_collect_combine IS 'internal: joins two collections of events';
COMMENT ON FUNCTION geoprof_collect_serialize IS 'internal: sends collected events to the leader';
COMMENT ON FUNCTION geoprof_collect_deserialize IS 'internal: receives collected events';

-- Defines one aggregate, as in ('cmd(geom geometry, metric text)', 'geoprof_cmd_final', 'what it
-- does'). One with an argument named weight is weighted. The script's last part drops this again.
CREATE PROCEDURE geoprof_define_aggregate(signature text, final_function text, description text)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE pg_catalog.format(
        'CREATE AGGREGATE %s (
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


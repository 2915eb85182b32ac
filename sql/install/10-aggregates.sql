-- Every aggregate over events collects them in the same state, and differs only in its last step.

CREATE OR REPLACE FUNCTION geoprof_collect(internal, "any") RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE OR REPLACE FUNCTION geoprof_collect(internal, "any", "any") RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE OR REPLACE FUNCTION geoprof_collect(internal, "any", float8, float8, float8) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE OR REPLACE FUNCTION geoprof_collect(internal, "any", float8, float8, float8, float8) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE OR REPLACE FUNCTION geoprof_collect(internal, "any", float8, float8, float8, text)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
CREATE OR REPLACE FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE OR REPLACE FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8, text)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE OR REPLACE FUNCTION geoprof_collect_combine(internal, internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;

CREATE OR REPLACE FUNCTION geoprof_collect_serialize(internal) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE OR REPLACE FUNCTION geoprof_collect_deserialize(bytea, internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_collect(internal, "any") IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", "any") IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8, float8)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8, text)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8)
IS 'internal: collects weighted events';
COMMENT ON FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8, text)
IS 'internal: collects weighted events';
COMMENT ON FUNCTION geoprof_collect_combine IS 'internal: joins two collections of events';
COMMENT ON FUNCTION geoprof_collect_serialize IS 'internal: sends collected events to the leader';
COMMENT ON FUNCTION geoprof_collect_deserialize IS 'internal: receives collected events';

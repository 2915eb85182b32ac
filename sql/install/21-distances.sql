-- The mean nearest-neighbour distance and the centre of minimum distance.

CREATE OR REPLACE FUNCTION mnnd(
    events geometry[], metric text DEFAULT 'manhattan', distinct_sites boolean DEFAULT false)
RETURNS float8 AS 'MODULE_PATHNAME', 'geoprof_mnnd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION mnnd(geometry[], text, boolean)
IS 'the mean distance from each event to its nearest other event, in metres';

CREATE OR REPLACE FUNCTION mnnd(
    events geography[], metric text DEFAULT 'manhattan', distinct_sites boolean DEFAULT false)
RETURNS float8 AS 'MODULE_PATHNAME', 'geoprof_mnnd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION mnnd(geography[], text, boolean)
IS 'the mean distance from each event to its nearest other event, in metres';

CREATE OR REPLACE FUNCTION geoprof_mnnd_final(internal) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_mnnd_final IS 'internal: ends the mnnd aggregates';

CREATE OR REPLACE FUNCTION cmd(
    events geometry[], metric text DEFAULT 'manhattan', weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_cmd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION cmd(geometry[], text, float8[])
IS 'the centre of minimum distance: the point of least total distance to the events';

CREATE OR REPLACE FUNCTION cmd(
    events geography[], metric text DEFAULT 'manhattan', weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_cmd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION cmd(geography[], text, float8[])
IS 'the centre of minimum distance: the point of least total distance to the events';

CREATE OR REPLACE FUNCTION geoprof_cmd_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_cmd_final IS 'internal: ends the cmd aggregates';

DO $$
DECLARE
    arguments text;
BEGIN
    FOREACH arguments IN ARRAY ARRAY['geom geometry', 'geom geometry, metric text',
                                     'geom geography', 'geom geography, metric text']
    LOOP
        CALL geoprof_define_aggregate(pg_catalog.format('mnnd(%s)', arguments), 'geoprof_mnnd_final',
            'the mean nearest-neighbour distance of a group of events, in metres');
        CALL geoprof_define_aggregate(pg_catalog.format('cmd(%s)', arguments), 'geoprof_cmd_final',
            'the centre of minimum distance of a group of events');
    END LOOP;
END
$$;


-- The mean nearest-neighbour distance and the centre of minimum distance.

CREATE OR REPLACE FUNCTION mnnd(
    events geometry[], metric text DEFAULT NULL, distinct_sites boolean DEFAULT false)
RETURNS float8 AS 'MODULE_PATHNAME', 'geoprof_mnnd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'mnnd',
    'the mean distance from each event to its nearest other event, in metres',
    geography => true);

CREATE OR REPLACE FUNCTION geoprof_mnnd_final(internal) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_mnnd_final IS 'internal: ends the mnnd aggregates';

CREATE OR REPLACE FUNCTION cmd(
    events geometry[], metric text DEFAULT NULL, weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_cmd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'cmd',
    'the centre of minimum distance: the point of least total distance to the events',
    geography => true);

CREATE OR REPLACE FUNCTION geoprof_cmd_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_cmd_final IS 'internal: ends the cmd aggregates';

CALL geoprof_define_aggregates(
    'mnnd', 'the mean nearest-neighbour distance of a group of events, in metres',
    ARRAY['', ', metric text']);
CALL geoprof_define_aggregates(
    'cmd', 'the centre of minimum distance of a group of events', ARRAY['', ', metric text']);

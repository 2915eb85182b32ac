-- People ranked by their addresses.

CALL geoprof_define_type('geoprof_suspect', 'a row of geoprof_suspects', $$
    id text, rank int, label text, score float8, search_area float8, distance float8, geom geometry,
    ordinal int
$$);

CREATE OR REPLACE FUNCTION geoprof_suspects(
    events geoprof_event[], places geoprof_place[], model jsonb DEFAULT '{"kind": "bayes"}',
    journeys geometry[] DEFAULT NULL)
RETURNS SETOF geoprof_suspect
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 200;
COMMENT ON FUNCTION geoprof_suspects
IS 'people in the order in which to check them, by a model''s scores at their addresses';

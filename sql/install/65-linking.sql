-- Finds series among incidents, and the places where they may go next.

CREATE OR REPLACE FUNCTION geoprof_similarity(a jsonb, b jsonb, method text DEFAULT 'jaccard')
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 50;

COMMENT ON FUNCTION geoprof_similarity IS 'how alike two sets of traits are, from 0 to 1';

CREATE OR REPLACE FUNCTION geoprof_calibrate_links_add(
    state internal, event geoprof_event, series "any")
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;

COMMENT ON FUNCTION geoprof_calibrate_links_add
IS 'internal: adds a crime to geoprof_calibrate_links';

CREATE OR REPLACE FUNCTION geoprof_calibrate_links_final(internal) RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_calibrate_links_final IS 'internal: ends geoprof_calibrate_links';

CREATE OR REPLACE AGGREGATE geoprof_calibrate_links(event geoprof_event, series "any") (
    SFUNC = geoprof_calibrate_links_add, STYPE = internal, SSPACE = 1000000,
    FINALFUNC = geoprof_calibrate_links_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate_links(geoprof_event, "any")
IS 'a model for geoprof_candidates and geoprof_link, learnt from solved crimes, one a row';

CALL geoprof_define_type('geoprof_candidate', 'a row of geoprof_candidates', $$
    ordinal int, id text, rank int, evidence float8, distance float8, days float8, similarity float8
$$);

CREATE OR REPLACE FUNCTION geoprof_candidates(
    events geoprof_event[], pool geoprof_event[], model jsonb DEFAULT NULL, top int DEFAULT 50)
RETURNS SETOF geoprof_candidate
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 50;

COMMENT ON FUNCTION geoprof_candidates
IS 'the incidents of a pool that most likely belong to a series, best first';

CALL geoprof_define_type('geoprof_proposed_link', 'a row of geoprof_link', $$
    ordinal int, id text, series text, evidence float8
$$);

CREATE OR REPLACE FUNCTION geoprof_link(
    events geoprof_event[], model jsonb DEFAULT NULL, threshold float8 DEFAULT NULL)
RETURNS SETOF geoprof_proposed_link
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_link IS 'for each incident, the series that it may belong to';

CALL geoprof_define_type('geoprof_target', 'a row of geoprof_targets', $$
    ordinal int, id text, label text, rank int, score float8, similarity float8
$$);

CREATE OR REPLACE FUNCTION geoprof_targets(
    events geoprof_event[], places geoprof_place[], model jsonb DEFAULT NULL)
RETURNS SETOF geoprof_target
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_targets
IS 'places in order of their chance of being next, by the forecast and their likeness to the sites';

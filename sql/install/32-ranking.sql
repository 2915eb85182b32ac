-- Hit scores of places, and the peaks of a surface.

CREATE OR REPLACE FUNCTION geoprof_hit_score(surface raster, place geometry) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;

COMMENT ON FUNCTION geoprof_hit_score
IS 'the share of the area that is searched, best first, until a place is found; lower is better';

CALL geoprof_define_type('geoprof_ranked_place', 'a row of geoprof_rank', $$
    ordinal int, rank int, score float8, hit_score float8, search_area float8, inside boolean
$$);

CREATE OR REPLACE FUNCTION geoprof_rank(surface raster, places geometry[])
RETURNS SETOF geoprof_ranked_place AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

CALL geoprof_define_type('geoprof_place_rank', 'a row of geoprof_rank', $$
    ordinal int, id text, label text, rank int, score float8, hit_score float8, search_area float8,
    inside boolean
$$);
CALL geoprof_define_forms(
    'geoprof_rank',
    'places in the order in which a surface would search them',
    result => 'SETOF geoprof_place_rank');

CALL geoprof_define_type('geoprof_evaluation', 'the result of geoprof_evaluate', $$
    hit_score float8, search_area float8, error_distance float8, inside boolean
$$);

CREATE OR REPLACE FUNCTION geoprof_evaluate(surface raster, anchor geometry) RETURNS geoprof_evaluation
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_evaluate IS 'how well a surface found a known anchor point';

CREATE OR REPLACE FUNCTION geoprof_gini(surface raster, anchors geometry[]) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_gini
IS 'how well a surface found several known anchors: 1 is perfect, 0 is a random search';

CREATE OR REPLACE FUNCTION geoprof_peak(surface raster) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_peak IS 'the centre of the best cell of a surface';

CALL geoprof_define_type('geoprof_local_peak', 'a row of geoprof_peaks', $$
    rank int, score float8, hit_score float8, geom geometry(Point)
$$);

CREATE OR REPLACE FUNCTION geoprof_peaks(surface raster, n int DEFAULT 5)
RETURNS SETOF geoprof_local_peak AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_peaks IS 'the highest local maxima of a surface';

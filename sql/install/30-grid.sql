-- A surface's cells as rows.

CREATE OR REPLACE FUNCTION geoprof_reader_rows(internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_reader_rows IS 'internal: tells the planner how many rows to expect';

CALL geoprof_define_type('geoprof_cell', 'a row of geoprof_grid', $$
    id int, grid_col int, grid_row int, score float8, hit_score float8, geom geometry(Polygon)
$$);

CREATE OR REPLACE FUNCTION geoprof_grid(surface raster, top float8 DEFAULT 1)
RETURNS SETOF geoprof_cell AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_grid(raster, float8)
IS 'the cells of a surface as polygons, with their scores and hit scores';

CREATE OR REPLACE FUNCTION geoprof_grid(
    events geometry[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS SETOF geoprof_cell AS 'MODULE_PATHNAME', 'geoprof_grid_of_events'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 SUPPORT geoprof_reader_rows;

CALL geoprof_define_forms(
    'geoprof_grid',
    'the cells of a series'' profile as polygons, with their scores and hit scores',
    geography => true);


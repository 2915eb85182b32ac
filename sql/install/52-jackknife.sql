CREATE OR REPLACE FUNCTION geoprof_jackknife(
    events geometry[],
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS TABLE (ordinal int, peak_shift float8, overlap float8)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 25;

CALL geoprof_define_type('geoprof_influence', 'a row of geoprof_jackknife', $$
    ordinal int, id text, peak_shift float8, overlap float8
$$);
CALL geoprof_define_forms(
    'geoprof_jackknife',
    'for each event, how far the peak moves without it and how much of the best zone stays',
    options => 'model jsonb DEFAULT NULL', result => 'SETOF geoprof_influence');

CREATE OR REPLACE FUNCTION geoprof_stability(
    events geometry[],
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    level float8 DEFAULT NULL, rule text DEFAULT 'area')
RETURNS raster
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

CALL geoprof_define_forms(
    'geoprof_stability',
    'for each cell, the share of the leave-one-out profiles whose zone holds it',
    options => 'model jsonb DEFAULT NULL');

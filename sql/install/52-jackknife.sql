CREATE OR REPLACE FUNCTION geoprof_jackknife(
    events geometry[],
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS TABLE (ordinal int, peak_shift float8, overlap float8)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 25;

COMMENT ON FUNCTION geoprof_jackknife IS
    'for each event, how far the peak moves without it and how much of the best 5% stays';

CREATE OR REPLACE FUNCTION geoprof_stability(
    events geometry[],
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    level float8 DEFAULT 0.05, rule text DEFAULT 'area')
RETURNS raster
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_stability IS
    'for each cell, the share of the leave-one-out profiles whose zone holds it';

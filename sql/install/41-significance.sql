-- Tests of a series against chance.

CREATE OR REPLACE FUNCTION geoprof_score_at(
    events geometry[], place geometry, b float8 DEFAULT NULL, f float8 DEFAULT 1.2,
    g float8 DEFAULT 1.2, weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    combine text DEFAULT 'sum')
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_score_at IS 'the raw score of Rossmo''s formula at one point';

CREATE OR REPLACE FUNCTION geoprof_significance(
    events geometry[], anchor geometry DEFAULT NULL, b float8 DEFAULT NULL, f float8 DEFAULT 1.2,
    g float8 DEFAULT 1.2, weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    runs int DEFAULT 999, seed bigint DEFAULT 0)
RETURNS TABLE (statistic text, observed float8, null_mean float8, null_sd float8, z float8,
               percentile float8, p_value float8, samples float8[])
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 5;

COMMENT ON FUNCTION geoprof_significance
IS 'Monte Carlo tests of a series against sites scattered at random';

-- Tests of a series against chance.

CREATE OR REPLACE FUNCTION geoprof_score_at(
    events geometry[], place geometry, b float8 DEFAULT NULL, f float8 DEFAULT 1.2,
    g float8 DEFAULT 1.2, weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    combine text DEFAULT 'sum')
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_score_at',
    'the raw score of a model at one point',
    options => 'model jsonb DEFAULT NULL');

CREATE OR REPLACE FUNCTION geoprof_significance(
    events geometry[], anchor geometry DEFAULT NULL, b float8 DEFAULT NULL, f float8 DEFAULT 1.2,
    g float8 DEFAULT 1.2, weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    runs int DEFAULT 999, seed bigint DEFAULT 0)
RETURNS TABLE (statistic text, observed float8, null_mean float8, null_sd float8, z float8,
               percentile float8, p_value float8, samples float8[])
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 5;

CALL geoprof_define_type('geoprof_chance_test', 'a row of geoprof_significance', $$
    statistic text, observed float8, null_mean float8, null_sd float8, z float8,
    percentile float8, p_value float8, samples float8[]
$$);
CALL geoprof_define_forms(
    'geoprof_significance',
    'Monte Carlo tests of a series against random ones, from a background or from uniform ground',
    options => 'model jsonb DEFAULT NULL, background geoprof_event[] DEFAULT NULL',
    result => 'SETOF geoprof_chance_test');

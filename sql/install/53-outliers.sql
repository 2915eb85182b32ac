CREATE OR REPLACE FUNCTION geoprof_outliers(
    events geometry[], trees int DEFAULT 100, threshold float8 DEFAULT 0.6, seed bigint DEFAULT 0)
RETURNS TABLE (ordinal int, score float8, is_outlier boolean)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 ROWS 25;

CALL geoprof_define_type('geoprof_outlier', 'a row of geoprof_outliers', $$
    ordinal int, id text, score float8, is_outlier boolean
$$);
CALL geoprof_define_forms(
    'geoprof_outliers',
    'how isolated each event is from its series, by an isolation forest',
    result => 'SETOF geoprof_outlier');

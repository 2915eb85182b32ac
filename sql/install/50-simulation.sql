CREATE OR REPLACE FUNCTION geoprof_simulate(
    anchor geometry, n int, b float8, seed bigint DEFAULT 0, shape float8 DEFAULT 3,
    pattern text DEFAULT 'bulls_eye', second_anchor geometry DEFAULT NULL)
RETURNS geometry[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;

COMMENT ON FUNCTION geoprof_simulate IS
    'a random series of n events around a known anchor: bulls_eye, uniform, bimodal or teardrop';

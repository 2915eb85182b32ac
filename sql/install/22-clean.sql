CREATE OR REPLACE FUNCTION geoprof_clean(events geometry[]) RETURNS geometry[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_clean
IS 'the events, with failed geocodes, strays and impossible coordinates set to NULL';


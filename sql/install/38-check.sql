-- The data check.

CREATE OR REPLACE FUNCTION geoprof_check(events geometry[])
RETURNS TABLE (severity text, code text, ordinal int, message text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500 ROWS 3;

COMMENT ON FUNCTION geoprof_check
IS 'what is wrong with a series and what to do about it; never raises on bad events';

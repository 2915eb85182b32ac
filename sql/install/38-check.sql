-- The data check.

CREATE OR REPLACE FUNCTION geoprof_check(events geometry[])
RETURNS TABLE (severity text, code text, ordinal int, message text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500 ROWS 3;

CALL geoprof_define_type('geoprof_finding', 'a row of geoprof_check', $$
    severity text, code text, ordinal int, id text, message text
$$);
CALL geoprof_define_forms(
    'geoprof_check',
    'what is wrong with a series and what to do about it; never raises on bad events',
    result => 'SETOF geoprof_finding');

CREATE OR REPLACE FUNCTION geoprof_clean(events geometry[]) RETURNS geometry[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_clean',
    'the events, with failed geocodes, strays and impossible coordinates set to NULL',
    result => 'geoprof_event[]');


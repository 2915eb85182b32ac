-- When events happen.

CALL geoprof_define_type('geoprof_hour_share', 'a row of geoprof_when', $$
    weekday int, hour int, share float8
$$);

CREATE OR REPLACE FUNCTION geoprof_when(events geoprof_event[]) RETURNS SETOF geoprof_hour_share
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500 ROWS 168;
COMMENT ON FUNCTION geoprof_when IS 'the share of the events in each hour of the week';

CALL geoprof_define_type('geoprof_date_window', 'a row of geoprof_next_date', $$
    level float8, earliest timestamp, latest timestamp
$$);

CREATE OR REPLACE FUNCTION geoprof_next_date(
    events geoprof_event[], levels float8[] DEFAULT '{0.5, 0.9}', after "any" DEFAULT NULL::timestamp)
RETURNS SETOF geoprof_date_window
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 1000 ROWS 2;
COMMENT ON FUNCTION geoprof_next_date
IS 'the windows of time that hold the next event with given probabilities, if the series goes on';

CALL geoprof_define_type('geoprof_knox_cell', 'a row of geoprof_near_repeat', $$
    distance_from float8, distance_to float8, days_from float8, days_to float8,
    observed bigint, expected float8, ratio float8, p_value float8
$$);

CREATE OR REPLACE FUNCTION geoprof_near_repeat(
    events geoprof_event[], distances float8[], days float8[], runs int DEFAULT 999,
    seed bigint DEFAULT 0)
RETURNS SETOF geoprof_knox_cell
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 16;
COMMENT ON FUNCTION geoprof_near_repeat
IS 'Knox''s table: the pairs of events in bands of distance and time, against chance';

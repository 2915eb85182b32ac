-- Offender types, and the back-test.

CREATE OR REPLACE FUNCTION geoprof_calibrate_types_add(
    state internal, events geoprof_event[], anchor geometry, type text)
RETURNS internal AS 'MODULE_PATHNAME', 'geoprof_calibrate_add'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_calibrate_types_add
IS 'internal: adds a series and its type to geoprof_calibrate';

CREATE OR REPLACE AGGREGATE geoprof_calibrate(events geoprof_event[], anchor geometry, type text) (
    SFUNC = geoprof_calibrate_types_add, STYPE = internal, SSPACE = 2000000,
    FINALFUNC = geoprof_calibrate_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate(geoprof_event[], geometry, text)
IS 'a model that tells types of offender apart and has settings for each, learnt from solved series';

CALL geoprof_define_type(
    'geoprof_type_row', 'a row of geoprof_classify', 'type text, probability float8');

CREATE OR REPLACE FUNCTION geoprof_classify(events geoprof_event[], model jsonb)
RETURNS SETOF geoprof_type_row
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000 ROWS 3;

COMMENT ON FUNCTION geoprof_classify
IS 'the probability that a series belongs to each type of offender, likeliest first';

CALL geoprof_define_type(
    'geoprof_backtest_row', 'a row of geoprof_backtest',
    'method text, series int, search_area float8, ratio float8, ratio_low float8, ratio_high float8,
     in_50 float8, in_90 float8');

CREATE OR REPLACE FUNCTION geoprof_backtest(
    source text, folds int DEFAULT 4, seed bigint DEFAULT 0, methods text[] DEFAULT NULL,
    area geometry DEFAULT NULL, b float8 DEFAULT NULL, min_sites int DEFAULT 1, separation float8 DEFAULT 0)
RETURNS SETOF geoprof_backtest_row
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000 ROWS 7;

COMMENT ON FUNCTION geoprof_backtest
IS 'how well each method finds the anchors of solved series, cross-validated';

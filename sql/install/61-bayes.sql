-- Probability surfaces for the anchor and the next event, and their calibration.

CREATE OR REPLACE FUNCTION geoprof_bayes(
    events geometry[], model jsonb DEFAULT NULL, weights float8[] DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

CALL geoprof_define_forms(
    'geoprof_bayes',
    'the probability density of the anchor of a series',
    options => 'journeys geometry[] DEFAULT NULL');

CREATE OR REPLACE FUNCTION geoprof_forecast(
    events geometry[], model jsonb DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

CALL geoprof_define_forms(
    'geoprof_forecast',
    'the probability density of the next event of a series');

CREATE OR REPLACE FUNCTION geoprof_calibrate_add(state internal, events geometry[], anchor geometry)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_calibrate_add(internal, geometry[], geometry)
IS 'internal: adds a series to geoprof_calibrate';

CREATE OR REPLACE FUNCTION geoprof_calibrate_add(
    state internal, events geoprof_event[], anchor geometry)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_calibrate_add(internal, geoprof_event[], geometry)
IS 'internal: adds a series to geoprof_calibrate';

CREATE OR REPLACE FUNCTION geoprof_calibrate_final(internal) RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_calibrate_final IS 'internal: ends geoprof_calibrate';

CREATE OR REPLACE AGGREGATE geoprof_calibrate(events geometry[], anchor geometry) (
    SFUNC = geoprof_calibrate_add, STYPE = internal, SSPACE = 1000000,
    FINALFUNC = geoprof_calibrate_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate(geometry[], geometry)
IS 'a model for geoprof_bayes and geoprof_forecast, learnt from solved series, one a row';

CREATE OR REPLACE AGGREGATE geoprof_calibrate(events geoprof_event[], anchor geometry) (
    SFUNC = geoprof_calibrate_add, STYPE = internal, SSPACE = 1000000,
    FINALFUNC = geoprof_calibrate_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate(geoprof_event[], geometry)
IS 'a model for geoprof_bayes and geoprof_forecast, learnt from solved series, one a row';

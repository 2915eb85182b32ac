-- The descriptive statistics of a series.

CREATE OR REPLACE FUNCTION geoprof_mean_center(events geometry[], weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_mean_center',
    'the mean centre: the point of least total squared distance to the events');

CREATE OR REPLACE FUNCTION geoprof_mean_center_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_mean_center_final IS 'internal: ends the geoprof_mean_center aggregate';

CALL geoprof_define_aggregates(
    'geoprof_mean_center', 'the mean centre of a group of events', ARRAY['']);

CALL geoprof_define_type('geoprof_centrography_row', 'the result of geoprof_centrography', $$
    events int, sites int,
    mean_center geometry(Point), median_center geometry(Point), cmd geometry(Point),
    standard_distance float8, ellipse geometry(Polygon), circle geometry(Polygon),
    mnnd float8, nn_index float8, nn_z float8,
    semi_major float8, semi_minor float8, azimuth float8, radius float8
$$);

CREATE OR REPLACE FUNCTION geoprof_centrography(
    events geometry[], weights float8[] DEFAULT NULL, area geometry DEFAULT NULL)
RETURNS geoprof_centrography_row
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;

CALL geoprof_define_forms(
    'geoprof_centrography',
    'the centres, spread and spacing of a series, in straight-line metres');

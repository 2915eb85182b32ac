-- The profile, and the buffer and area that it takes by default.

CREATE OR REPLACE FUNCTION geoprof_surface(
    events geometry[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL, combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

CALL geoprof_define_forms(
    'geoprof_surface',
    'the geographic profile of a series: the higher a cell scores, the sooner to search it',
    geography => true);

CREATE OR REPLACE FUNCTION geoprof_surface_final(internal) RETURNS raster
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_surface_final IS 'internal: ends the geoprof_surface aggregates';

CALL geoprof_define_aggregates(
    'geoprof_surface', 'the geographic profile of a group of events', ARRAY[
        '', ', b float8', ', b float8, f float8, g float8',
        ', b float8, f float8, g float8, weight float8',
        ', b float8, f float8, g float8, weight float8, metric text']);

CREATE OR REPLACE FUNCTION geoprof_buffer(events geometry[], metric text DEFAULT NULL)
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_buffer',
    'the default b, in metres: half the mean distance from each site to the nearest other');

CREATE OR REPLACE FUNCTION geoprof_area(
    events geometry[], b float8 DEFAULT NULL, metric text DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_area',
    'the rectangle that a profile covers by default');


-- The profile, and the buffer and area that it takes by default.

CREATE OR REPLACE FUNCTION geoprof_surface(
    events geometry[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan', combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_surface(
    geometry[], float8, float8, float8, float8[], text, text, geometry, float8, int, text, jsonb)
IS 'the geographic profile of a series: the higher a cell scores, the sooner to search it';

CREATE OR REPLACE FUNCTION geoprof_surface(
    events geography[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan', combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_surface(
    geography[], float8, float8, float8, float8[], text, text, geometry, float8, int, text, jsonb)
IS 'the geographic profile of a series: the higher a cell scores, the sooner to search it';

CREATE OR REPLACE FUNCTION geoprof_surface_final(internal) RETURNS raster
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_surface_final IS 'internal: ends the geoprof_surface aggregates';

DO $$
DECLARE
    place text;
    settings text;
BEGIN
    FOREACH place IN ARRAY ARRAY['geometry', 'geography'] LOOP
        FOREACH settings IN ARRAY ARRAY[
            '', ', b float8', ', b float8, f float8, g float8',
            ', b float8, f float8, g float8, weight float8',
            ', b float8, f float8, g float8, weight float8, metric text']
        LOOP
            CALL geoprof_define_aggregate(
                pg_catalog.format('geoprof_surface(geom %s%s)', place, settings),
                'geoprof_surface_final', 'the geographic profile of a group of events');
        END LOOP;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION geoprof_buffer(events geometry[], metric text DEFAULT 'manhattan')
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_buffer
IS 'the default b, in metres: half the mean distance from each site to the nearest other';

CREATE OR REPLACE FUNCTION geoprof_area(
    events geometry[], b float8 DEFAULT NULL, metric text DEFAULT 'manhattan')
RETURNS geometry AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_area IS 'the rectangle that a profile covers by default';


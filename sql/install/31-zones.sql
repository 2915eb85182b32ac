-- Zones: the best cells of a surface, as polygons.

CALL geoprof_define_type('geoprof_zone', 'a row of geoprof_zones', $$
    id int, name text, level float8, cells int, area float8, area_share float8, score_share float8,
    barycenter geometry(Point), geom geometry(MultiPolygon)
$$);

CREATE OR REPLACE FUNCTION geoprof_zones(
    surface raster, levels float8[] DEFAULT NULL, rule text DEFAULT 'area',
    nested boolean DEFAULT false)
RETURNS SETOF geoprof_zone AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_zones IS 'the areas of a surface to search first, best first';

CREATE OR REPLACE FUNCTION red_zone(surface raster, level float8 DEFAULT NULL, rule text DEFAULT 'minmax')
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_red_zone'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION red_zone(raster, float8, text)
IS 'one zone of a surface: by default the top 5% of its range of scores, which is no probability';

CREATE OR REPLACE FUNCTION red_zone(
    events geometry[], level float8 DEFAULT NULL, rule text DEFAULT 'minmax',
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_red_zone_of_events'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

CALL geoprof_define_forms(
    'red_zone',
    'one zone of a series'' profile: by default the top 5% of its range of scores',
    geography => true);

CREATE OR REPLACE FUNCTION geoprof_red_zone_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_red_zone_final IS 'internal: ends the red_zone aggregates';

CALL geoprof_define_aggregates(
    'red_zone', 'the red zone of a group of events',
    ARRAY['', ', level float8', ', level float8, b float8, f float8, g float8']);

-- A map, and a page about a series, that need nothing but a browser.

CREATE OR REPLACE FUNCTION geoprof_svg(
    surface raster, events geometry[] DEFAULT NULL, places geometry[] DEFAULT NULL,
    labels text[] DEFAULT NULL, basemap geometry[] DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

CALL geoprof_define_forms(
    'geoprof_svg',
    'a surface as an SVG map, with events, places and streets');

CREATE OR REPLACE FUNCTION geoprof_report(
    events geometry[], title text DEFAULT NULL, surface raster DEFAULT NULL,
    places geometry[] DEFAULT NULL, labels text[] DEFAULT NULL, basemap geometry[] DEFAULT NULL,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_report(
    geometry[], text, raster, geometry[], text[], geometry[], float8, float8, float8, float8[], text,
    geometry, float8, int)
IS 'a series as one self-contained HTML case file: where, who first, when and how sure';

CREATE OR REPLACE FUNCTION geoprof_report(
    events geoprof_event[], title text DEFAULT NULL, model jsonb DEFAULT NULL,
    journeys geometry[] DEFAULT NULL, prior raster DEFAULT NULL,
    places geoprof_place[] DEFAULT NULL, basemap geoprof_place[] DEFAULT NULL,
    background geoprof_event[] DEFAULT NULL,
    b float8 DEFAULT NULL, f float8 DEFAULT NULL, g float8 DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    surface raster DEFAULT NULL, details jsonb DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_report(
    geoprof_event[], text, jsonb, geometry[], raster, geoprof_place[], geoprof_place[],
    geoprof_event[], float8, float8, float8, text, geometry, float8, int, raster, jsonb)
IS 'a series as one self-contained HTML case file: where, who first, when and how sure';

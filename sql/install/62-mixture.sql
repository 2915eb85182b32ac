-- Series with an unknown number of sources.

CREATE OR REPLACE FUNCTION geoprof_mixture(
    events geometry[], sigma float8 DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    seed bigint DEFAULT 0)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

CALL geoprof_define_forms(
    'geoprof_mixture',
    'the probability density of the sources of a series, however many there are',
    options => 'background geoprof_event[] DEFAULT NULL');

CALL geoprof_define_type('geoprof_source', 'a row of geoprof_sources', $$
    ordinal int, source int, probability float8, geom geometry(Point)
$$);

CREATE OR REPLACE FUNCTION geoprof_sources(events geometry[], sigma float8 DEFAULT NULL, seed bigint DEFAULT 0)
RETURNS SETOF geoprof_source
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 30;

CALL geoprof_define_type('geoprof_event_source', 'a row of geoprof_sources', $$
    ordinal int, id text, source int, probability float8, geom geometry(Point)
$$);
CALL geoprof_define_forms(
    'geoprof_sources',
    'for each event, its likeliest source, how sure that is, and where the source lies',
    options => 'background geoprof_event[] DEFAULT NULL', result => 'SETOF geoprof_event_source');

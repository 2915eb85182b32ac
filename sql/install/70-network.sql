-- Both functions run a query of the caller's, which may read any table and call any function. So,
-- like query_to_xml, they are VOLATILE and PARALLEL UNSAFE, and set no search_path.

CREATE OR REPLACE FUNCTION geoprof_network_surface(
    events geometry[], streets text,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster
AS 'MODULE_PATHNAME', 'geoprof_network_surface'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

CALL geoprof_define_forms(
    'geoprof_network_surface',
    'The geographic profile of a series, with distance along the streets that a query returns');

CREATE OR REPLACE FUNCTION geoprof_network_distances(origins geometry[], destinations geometry[], streets text)
RETURNS TABLE (origin int, destination int, distance float8)
AS 'MODULE_PATHNAME', 'geoprof_network_distances'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

CALL geoprof_define_type('geoprof_network_distance', 'the distance along streets from one place to another', $$
    origin int, destination int, distance float8, origin_id text, destination_id text
$$);

-- `streets` is varchar here, so that a call with nothing but untyped literals picks the form above.
CREATE OR REPLACE FUNCTION geoprof_network_distances(
    origins geoprof_place[], destinations geoprof_place[], streets varchar)
RETURNS SETOF geoprof_network_distance
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

COMMENT ON FUNCTION geoprof_network_distances(geometry[], geometry[], text)
IS 'the distance along streets from each origin to each destination that it can reach';
COMMENT ON FUNCTION geoprof_network_distances(geoprof_place[], geoprof_place[], varchar)
IS 'the distance along streets from each origin to each destination that it can reach';

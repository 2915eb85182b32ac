CREATE TEMP TABLE map AS
SELECT ST_SetValues(ST_AddBand(ST_MakeEmptyRaster(4, 1, 0, 10, 10), '8BUI'::text), 1, 1, 1,
                    '{{1,1,2,4}}'::float8[]) AS surface,
       ST_MakeEnvelope(0, 0, 20, 10) AS west;

SELECT call, ST_DumpValues(result, 1)
FROM map, LATERAL (VALUES
    ('keep', geoprof_mask(surface, west)),
    ('exclude', geoprof_mask(surface, exclude => west)),
    ('prior', geoprof_weight(surface, ST_SetUpperLeft(surface, 10, 10))),
    ('places', geoprof_weight(surface, ARRAY[west], '{3}', otherwise => 0.5)),
    ('relative', geoprof_rescale(surface, 'relative')),
    ('share', geoprof_rescale(surface, 'share')),
    ('hit_score', geoprof_rescale(surface, 'hit_score'))) AS calls(call, result);

SELECT geoprof_mask(surface, west, west) FROM map;

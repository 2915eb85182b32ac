-- Two hills, and one cell with no data, on cells of 10 by 10.
CREATE TEMP TABLE map AS
SELECT ST_SetValues(ST_AddBand(ST_MakeEmptyRaster(6, 1, 0, 10, 10), '8BUI'::text, 0, 0), 1, 1, 1,
                    '{{2,9,2,1,5,0}}'::float8[]) AS surface;

SELECT r.* FROM map, geoprof_rank(surface, ARRAY[
    'POINT(99 5)', 'POINT(55 5)', NULL, 'POINT(5 5)', 'POINT(25 5)', 'LINESTRING(35 5, 45 5)'
]::geometry[]) AS r;

SELECT geoprof_hit_score(surface, 'POINT(15 5)'), geoprof_evaluate(surface, 'POINT(45 5)'),
       round(geoprof_gini(surface, ARRAY['POINT(15 5)', 'POINT(45 5)']::geometry[])::numeric, 2),
       ST_AsText(geoprof_peak(surface))
FROM map;

SELECT rank, score, hit_score, ST_AsText(geom) FROM map, geoprof_peaks(surface);

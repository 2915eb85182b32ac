-- Scores 1 to 9 on cells of 10 by 10. The best two touch only at a corner.
CREATE TEMP TABLE map AS
SELECT ST_SetValues(ST_AddBand(ST_MakeEmptyRaster(3, 3, 0, 30, 10), '8BUI'::text), 1, 1, 1,
                    '{{9,4,3},{5,8,2},{6,7,1}}'::float8[]) AS surface;

SELECT id, name, cells, area, round(score_share::numeric * 45) AS score, ST_AsText(barycenter, 2)
FROM map, geoprof_zones(surface, '{0.2,0.5,1}');

SELECT ST_AsText(red_zone(surface)) AS red, ST_AsText(red_zone(surface, 0.8)) AS corner FROM map;

SELECT id, grid_col, grid_row, score, round(hit_score::numeric * 9) AS searched, ST_AsText(geom)
FROM map, geoprof_grid(surface, top => 0.25);

-- One event and a buffer give a ring; one event alone gives no buffer.
SELECT ST_NRings(red_zone(geom, 0.5, 100, 1.2, 1.2)) AS rings, red_zone(geom) IS NULL AS too_thin
FROM ST_Point(0, 0) AS geom;

SELECT geoprof_zones(surface, '{5}') FROM map;

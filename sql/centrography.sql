\pset format unaligned
-- A cross with arms of 10 along (3, 4) and of 5 along (4, -3), around (100, 200).
SELECT events, sites, ST_AsText(mean_center, 6) AS mean, ST_AsText(median_center, 6) AS median,
       ST_AsText(cmd, 6) AS cmd, round(standard_distance ^ 2 * 10) AS ten_variances,
       round(semi_major) AS major, round(semi_minor) AS minor, round(azimuth) AS azimuth,
       round(ST_Area(ellipse)) AS ellipse, round(ST_Area(circle)) AS circle, nn_index
FROM geoprof_centrography(ARRAY['MULTIPOINT(106 208, 94 192, 104 197, 96 203)'::geometry]);
SELECT ST_AsText(geoprof_mean_center(geom), 6) AS plain,
       ST_AsText(geoprof_mean_center(array_agg(geom), array_agg(weight)), 6) AS weighted
FROM (VALUES ('POINT(0 0)'::geometry, 3::float8), ('POINT(8 4)', 1), (NULL, 9)) AS v(geom, weight);
SELECT geoprof_centrography('{}'::geometry[]) IS NULL AS nothing;

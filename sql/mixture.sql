-- Each source lies at the mean of its events
SELECT ordinal, source, ST_AsText(ST_SnapToGrid(geom, 10)) AS geom
FROM geoprof_sources(ARRAY['POINT(5000 90)', NULL, 'MULTIPOINT(90 100, 110 110, 100 90)',
                           'POINT(5000 110)']::geometry[], sigma => 20);

SELECT geoprof_mixture(events) IS NULL AS thin, geoprof_mixture(events, 50) IS NULL AS with_sigma,
       (SELECT count(*) FROM geoprof_sources(events)) AS sources
FROM (SELECT ARRAY['POINT(1 1)']::geometry[] AS events) AS one;

SELECT geoprof_mixture(ARRAY['POINT(1 1)']::geometry[], sigma => 0);

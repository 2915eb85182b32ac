-- The rules that every function's events follow.
CREATE FUNCTION pg_temp.series(srid int, VARIADIC wkts text[]) RETURNS geometry[]
RETURN ARRAY(SELECT ST_SetSRID(wkt::geometry, srid) FROM unnest(wkts) AS wkt);

-- All of these are the same three events, 3, 4 and 3 from their nearest neighbours.
SELECT round(mnnd(events)::numeric, 4) AS mnnd
FROM (VALUES
    (pg_temp.series(0, 'POINT(0 0)', 'POINT(3 0)', 'POINT(3 4)')),
    (pg_temp.series(0, NULL, 'POINT(0 0)', 'POINT EMPTY', 'POINT(3 0)', 'POLYGON EMPTY', 'POINT(3 4)')),
    (pg_temp.series(0, 'MULTIPOINT(0 0, EMPTY, 3 0)', 'POINT ZM (3 4 100 7)')),
    ('[2:3][5:6]={{POINT(0 0):POINT(3 0)}:{NULL:POINT(3 4)}}')) AS v(events);

-- Repeats count, unless only sites are wanted.
SELECT mnnd(e), mnnd(e, distinct_sites => true) AS between_sites, geoprof_buffer(e)
FROM pg_temp.series(0, 'POINT(0 0)', 'POINT(0 0)', 'POINT(6 0)') AS e;

-- Thin series give NULL.
SELECT geoprof_surface(e) IS NULL AS surface, geoprof_buffer(e), geoprof_area(e), mnnd(e)
FROM (VALUES (NULL), ('{}'), ('{NULL}'), (pg_temp.series(0, 'POINT(1 1)', 'POINT(1 1)'))) AS v(e);

-- Bad events are named.
SELECT mnnd(pg_temp.series(0, 'POINT(0 0)', NULL, 'LINESTRING(0 0, 1 1)'));
SELECT mnnd(ARRAY['SRID=4326;POINT(1 1)', 'SRID=3857;POINT(1 1)']::geometry[]);
SELECT mnnd(ARRAY[ST_Point(1, 1), ST_Point('Infinity', 1)]);
SELECT mnnd(pg_temp.series(4326, 'POINT(-118 34)', 'POINT(34 -118)'));
SELECT mnnd(pg_temp.series(4978, 'POINT(1 1)'));
SELECT geoprof_surface(pg_temp.series(4326, 'POINT(1 1)'), 500, area => ST_MakeEnvelope(0, 0, 2, 2));

-- So are bad weights, but only those of used events.
SELECT ST_AsText(cmd(pg_temp.series(0, 'POINT(0 0)', NULL, 'POINT(9 9)'), weights => '{0,NULL,1}'));
SELECT cmd(pg_temp.series(0, 'POINT(0 0)', 'POINT(9 9)'), weights => '{1,NULL}');
SELECT cmd(pg_temp.series(0, 'POINT(0 0)', 'POINT(9 9)'), weights => '{-1,1}');
SELECT cmd(pg_temp.series(0, 'POINT(0 0)', 'POINT(9 9)'), weights => '{1}');

-- (0, 0) is a failed geocode when it is alone or far away, and otherwise a place.
SELECT mnnd(pg_temp.series(32618, 'POINT(400000 4500000)', 'POINT(0 0)', 'POINT(400100 4500000)'));
SELECT cmd(pg_temp.series(4326, 'POINT(0 0)', 'POINT(0 0)'));
SELECT round(mnnd(pg_temp.series(3857, 'POINT(0 0)', 'POINT(300 0)', 'POINT(600 0)')));

-- A stray is refused wherever it would set b or the area.
CREATE TEMP TABLE strayed AS
SELECT pg_temp.series(4326, 'POINT(-71.1 42.3)', 'POINT(-71.11 42.31)', 'POINT(42.32 -71.12)',
                      'POINT(-71.12 42.3)', 'POINT(-71.1 42.32)') AS e;
SELECT geoprof_surface(e) FROM strayed;
SELECT geoprof_area(e, 500) FROM strayed;
SELECT ST_Width(geoprof_surface(e, 500, area => ST_MakeEnvelope(-71.2, 42.2, -71, 42.4, 4326))) > 0
FROM strayed;
SELECT ST_AsText(p) FROM strayed, unnest(geoprof_clean(e)) AS p;
SELECT ST_AsText(p) FROM unnest(geoprof_clean(
    pg_temp.series(4326, 'MULTIPOINT(5 50, 0 0, 5.1 50)', 'POINT(5 95)', 'POINT Z (5 50.1 3)'))) AS p;
SELECT array_dims(c), ST_AsText(c[0][2]), c[0][3] IS NULL, ST_AsText(c[1][3]), geoprof_clean('{}'::geometry[])
FROM geoprof_clean('[0:1][2:3]={{POINT(1 2):POINT(NaN 0)}:{NULL:POINT(3 4)}}'::geometry[]) AS c;

-- The hint offers only what the model takes.
SELECT geoprof_surface(e, decay => '{"kind": "exponential", "scale": 500}') FROM strayed;
SELECT geoprof_bayes(e) FROM strayed;

-- Three series: a ring of six events, a pair, and one with a line among its events.
CREATE TABLE linked AS
SELECT series, ST_Point(1000 * cos(n), 1000 * sin(n)) AS geom
FROM (VALUES ('ring', 6), ('pair', 2), ('bad', 6)) AS s(series, events),
     generate_series(1, events) AS n
UNION ALL SELECT 'bad', 'LINESTRING(0 0, 1 1)';

SELECT * FROM geoprof_refresh('kept', 'TABLE linked');
SELECT series, status, surface IS NOT NULL AS has_surface FROM kept ORDER BY series;
SELECT series, id, name FROM kept_zones ORDER BY fid;

-- The stored format.
SELECT attrelid::regclass, attname, format_type(atttypid, atttypmod)
FROM pg_attribute WHERE attrelid = ANY ('{kept, kept_zones, kept_log}'::regclass[]) AND attnum > 0
ORDER BY attrelid, attnum;

DELETE FROM linked WHERE series = 'pair' OR GeometryType(geom) = 'LINESTRING';
SELECT * FROM geoprof_refresh('kept', 'TABLE linked');
SELECT series, change, events_before, events FROM kept_log ORDER BY run_at, series;

SELECT geoprof_refresh('linked', 'TABLE linked');
DROP TABLE linked, kept, kept_zones, kept_log;

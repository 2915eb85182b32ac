-- What scripts/demo shows: series 7 of demo.sql. The report is written to the file :report.
\pset footer off

CREATE TEMP TABLE profile AS
SELECT array_agg(geom ORDER BY occurred) AS events,
       geoprof_surface(array_agg(geom)) AS surface
FROM incidents WHERE series = 7;

\echo
\pset title 'Series 7, in a made-up town'
SELECT cardinality(events) AS incidents,
       round(mnnd(events)) AS "mean nearest neighbour (m)",
       round(geoprof_buffer(events)) AS "buffer (m)",
       round(ST_Area(ST_Envelope(surface))::numeric / 1e6, 1) AS "map (km2)"
FROM profile;

\pset format unaligned
\pset tuples_only on
-- A map in letters, each twice as tall as it is wide.
WITH frame AS (
    SELECT ST_XMin(box) AS west, ST_YMax(box) AS north, width, 2 * width AS height,
           ceil((ST_YMax(box) - ST_YMin(box)) / (2 * width))::int AS lines
    FROM profile, ST_Envelope(ST_Collect(events || red_zone(surface, 0.25, 'area'))) AS box,
         LATERAL (SELECT (ST_XMax(box) - ST_XMin(box)) / 52 AS width) AS letter
), letters AS (
    SELECT line, place,
           CASE WHEN ST_Intersects(box, ST_Collect(events)) THEN 'X'
                WHEN hit <= 0.01 THEN '#' WHEN hit <= 0.05 THEN '+' WHEN hit <= 0.10 THEN ':'
                WHEN hit <= 0.25 THEN '.' ELSE ' ' END AS letter
    FROM profile, frame, generate_series(0, lines - 1) AS line, generate_series(0, 51) AS place,
         ST_MakeEnvelope(west + place * width, north - (line + 1) * height,
                         west + (place + 1) * width, north - line * height, 32618) AS box,
         geoprof_hit_score(surface, ST_Centroid(box)) AS hit
)
SELECT ' |' || string_agg(letter, '' ORDER BY place) || '|' FROM letters GROUP BY line ORDER BY line;
\echo '  X incident    # best 1%    + best 5%    : best 10%    . best 25%'
\echo
\pset format aligned
\pset tuples_only off

\pset title 'Where to search first'
SELECT name AS zone, round(area::numeric / 1e6, 2) AS "area (km2)",
       (SELECT count(*) FROM suspects WHERE ST_Intersects(home, geom)) AS "addresses in it"
FROM profile, geoprof_zones(surface, nested => true) ORDER BY id;

\pset title 'Which of 20 addresses to check first'
SELECT rank, id AS address, round(search_area::numeric / 1e6, 1) AS "reached after searching (km2)"
FROM profile, geoprof_suspects(events, ARRAY(SELECT geoprof_place(home, name) FROM suspects),
                               '{"kind": "rossmo"}')
ORDER BY rank, id LIMIT 5;

\echo 'The series was drawn around Address 12.'
\echo 'A profile orders a search. It is no evidence against anyone.'

SELECT geoprof_report(
    ARRAY(SELECT geoprof_event(geom, id, occurred) FROM incidents WHERE series = 7), 'Series 7',
    places => ARRAY(SELECT geoprof_place(home, name) FROM suspects ORDER BY id),
    basemap => ARRAY(SELECT geoprof_place(geom, label => name) FROM streets
                     UNION ALL SELECT geoprof_place(geom, label => name) FROM districts),
    area => (SELECT geom FROM jurisdiction),
    details => '{"reference": "BUR/2025/0417", "author": "Crime analysis unit", "date": "14 July 2025",
                 "marking": "DEMONSTRATION", "notes": "The town and its events are made up."}')
\g (format=unaligned tuples_only=on) :report
\echo
\echo 'Open the report in a browser:' :report

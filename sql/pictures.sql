CREATE TEMP TABLE picture_series AS
SELECT ARRAY[ST_Point(0, 0), ST_Point(900, 100), ST_Point(400, 700), ST_Point(100, 600),
             ST_Point(700, 500)] AS events;

SELECT found[1] AS panel
FROM picture_series, regexp_matches(geoprof_report(events), '<section id=''([a-z]+)''', 'g') found;

SELECT substring(geoprof_report(events, '<b>Tom & Jerry</b>') FROM '<title>(.*?)</title>') AS title
FROM picture_series;

SELECT geoprof_svg(geoprof_surface(events), events, events[1:1], '{Mill}') LIKE '<svg %>Mill<%</svg>'
       AS labelled
FROM picture_series;

SELECT geoprof_svg(NULL) IS NULL AS no_surface, geoprof_report(NULL::geometry[]) IS NULL AS no_events;

\set VERBOSITY terse
SELECT geoprof_report(events, places => events, labels => '{one}') FROM picture_series;
SELECT geoprof_svg(geoprof_surface(events), ARRAY[ST_Point(1, 1, 4326)]) FROM picture_series;
SELECT geoprof_report(events, basemap => ARRAY[NULL, ST_Point(1, 1, 4326)]) FROM picture_series;
SELECT geoprof_report(events, places => ARRAY[ST_Point('NaN', 1)]) FROM picture_series;

CREATE TEMP TABLE solved AS
SELECT n, anchor, CASE n % 2 WHEN 0 THEN 'On foot' ELSE 'by car' END AS type,
       geoprof_simulate(anchor, 8, CASE n % 2 WHEN 0 THEN 200 ELSE 3000 END, n) AS events
FROM generate_series(1, 200) AS n, ST_Point(5000 + n, 5000) AS anchor;

-- Everybody lives near (5100, 5000), so one site points there; without journeys it has no profile
SELECT round(ST_Distance(geoprof_peak(geoprof_bayes(site, journeys => journeys)),
                         'POINT(5100 5000)') / 1000) AS km_from_the_estate,
       geoprof_bayes(site) IS NULL AS thin
FROM (SELECT ARRAY[ST_Point(5000, 2000)] AS site,
             array_agg(ST_MakeLine(anchor, offence)) || 'LINESTRING(1 1, 1 1)'::geometry AS journeys
      FROM solved, unnest(events) AS offence WHERE type = 'by car') AS known;

SELECT type, round(probability::numeric, 1) AS probability
FROM geoprof_classify(geoprof_simulate('POINT(0 0)', 8, 200),
                      (SELECT geoprof_calibrate(events, anchor, type) FROM solved WHERE n <= 20));

SELECT method, series, ratio = 1 AS is_yardstick, in_90 IS NOT NULL AS has_zones
FROM geoprof_backtest('SELECT * FROM solved WHERE n <= 6', folds => 2);

SELECT * FROM geoprof_backtest('TABLE solved', folds => 1);

\set VERBOSITY terse

CREATE TEMP TABLE series AS
SELECT ARRAY[NULL, ST_Point(5000, 5000)] || array_agg(ST_Point(100 * x, 100 * y)) AS events
FROM generate_series(1, 4) x, generate_series(1, 4) y;

SELECT ordinal FROM series, geoprof_outliers(events) WHERE is_outlier;

-- A threshold of 1 flags nothing, and one of 0 still spares the events near the centre.
SELECT threshold, count(*), count(*) FILTER (WHERE is_outlier) AS outliers
FROM series, unnest('{0, 1}'::float8[]) threshold, geoprof_outliers(events, threshold => threshold)
GROUP BY 1 ORDER BY 1;

SELECT * FROM geoprof_outliers(ARRAY[ST_Point(1, 1)]);
SELECT count(*) FROM geoprof_outliers(NULL::geometry[]);

SELECT geoprof_outliers(events, trees => 0) FROM series;
SELECT geoprof_outliers(events, trees => 100001) FROM series;
SELECT geoprof_outliers(events, threshold => 1.5) FROM series;
SELECT geoprof_outliers(geoprof_simulate(ST_Point(0, 0), 100001, 100), trees => 100000);

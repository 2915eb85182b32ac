CREATE TEMP TABLE ring AS
SELECT array_agg(ST_Point(1000 * cosd(30 * n), 1000 * sind(30 * n))) AS events
FROM generate_series(1, 12) AS n;

-- The anchor of a ring is likeliest in its middle, and the next event on the ring
SELECT round(ST_Distance(geoprof_peak(geoprof_bayes(events)), 'POINT(0 0)') / 1000) AS anchor_km,
       round(ST_Distance(geoprof_peak(geoprof_forecast(events)), 'POINT(0 0)') / 1000) AS next_km
FROM ring;

SELECT model -> 'version' AS version, model -> 'series' AS series,
       model -> 'usual_spread' AS usual_spread, geoprof_bayes(events, model) IS NOT NULL AS opens
FROM ring, (SELECT geoprof_calibrate(events, 'POINT(0 0)') AS model FROM ring) AS calibrated;

SELECT geoprof_bayes(events[1:1]) IS NULL AS thin, geoprof_forecast(NULL::geometry[]) IS NULL AS no_events,
       (SELECT geoprof_calibrate(events, NULL) IS NULL FROM ring) AS no_anchors
FROM ring;

SELECT geoprof_bayes(events, '{"version": 3}') FROM ring;

-- exp(-1), half way down a line, and half way along a table's span
SELECT round(geoprof_decay_at('{"kind": "exponential", "scale": 2000}', 2000)::numeric, 6) AS exponential,
       round(geoprof_decay_at('{"kind": "LINEAR", "scale": 2000}', 1000)::numeric, 6) AS linear,
       round(geoprof_decay_at('{"kind": "table", "distances": [0, 10], "values": [8, 2]}', 5)::numeric, 6) AS table;

-- Half the mean distance
SELECT geoprof_fit_decay('{100, NULL, 300, 0, 800}', 'exponential') - 'fit' AS decay;

SELECT geoprof_fit_decay('{5, 5}') IS NULL AS thin, geoprof_decay_at(NULL, 1) IS NULL AS no_curve;

SELECT geoprof_fit_decay('{5, -1}');
SELECT geoprof_decay_at('{"kind": "cubic"}', 1);
SELECT geoprof_decay_at('{"kind": "normal", "mean": 1, "scale": 1}', 1);

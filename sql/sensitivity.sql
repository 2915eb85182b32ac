\set VERBOSITY terse
\set events 'ARRAY[ST_Point(-300, 0), NULL, ST_Point(300, 0), ST_Point(0, 300), ST_Point(0, -300)]'

-- The first two events and all four are symmetric about the origin; the NULL is not counted.
SELECT events, factor, b, zone, round(error_distance) AS error
FROM geoprof_sensitivity(:events, ST_Point(30, 40), 300, metric => 'euclidean',
                         area => ST_Expand(ST_Point(0, 0), 700), cell_size => 10,
                         factors => '{1, 0.5}', from_event => 2)
WHERE events <> 3;

SELECT (SELECT count(*) FROM geoprof_sensitivity(:events)) AS by_default,
       (SELECT count(*) FROM geoprof_sensitivity(:events, factors => NULL)) AS null_factors,
       (SELECT count(*) FROM geoprof_sensitivity(:events, factors => '{}')) AS no_factors,
       (SELECT count(*) FROM geoprof_sensitivity(:events, from_event => 5)) AS too_short,
       (SELECT count(*) FROM geoprof_sensitivity(ARRAY[ST_Point(1, 1)])) AS no_b,
       (SELECT count(*) FROM geoprof_sensitivity(NULL::geometry[])) AS no_events;

SELECT count(*) FROM geoprof_sensitivity(:events, b => 300, cell_size => 100, factors => '{0.1}');

SELECT geoprof_sensitivity(:events, factors => '{1, 0}');
SELECT geoprof_sensitivity(:events, factors => '{1, NULL}');
SELECT geoprof_sensitivity(:events, b => 300, factors => '{1e200}');
SELECT geoprof_sensitivity(:events, factors => array_fill(1, '{1001}'));
SELECT geoprof_sensitivity(:events, factors => array_fill(1, '{1000}'), from_event => 1,
                           area => ST_Expand(ST_Point(0, 0), 3000), cell_size => 1);
SELECT geoprof_sensitivity(:events, from_event => 0);
SELECT geoprof_sensitivity(:events, ST_Point(0, 0, 4326));

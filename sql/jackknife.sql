\set VERBOSITY terse
\set events 'ARRAY[ST_Point(0, 0), NULL, ''MULTIPOINT(0 0, 0 0)'']'

-- Events at one site all give one map, so none is missed. A multipoint's events share an ordinal.
SELECT * FROM geoprof_jackknife(:events, 100, area => ST_MakeEnvelope(-150, -150, 170, 190),
                                cell_size => 10);
SELECT DISTINCT share FROM unnest(ST_DumpValues(geoprof_stability(:events, 100), 1)) share ORDER BY 1;

-- Too thin: nothing is left, or there is no b.
SELECT (SELECT count(*) FROM geoprof_jackknife(ARRAY[ST_Point(1, 1)], 100)) AS one_event,
       (SELECT count(*) FROM geoprof_jackknife(:events)) AS no_b,
       num_nulls(geoprof_stability(ARRAY[ST_Point(1, 1)], 100), geoprof_stability(:events),
                 geoprof_stability(NULL::geometry[]));

SELECT geoprof_stability(:events, 100, level => 5);
SELECT geoprof_stability(:events, 100, rule => 'best');
SELECT geoprof_jackknife(geoprof_simulate(ST_Point(0, 0), 3000, 100), 100,
                         area => ST_Expand(ST_Point(0, 0), 3000), cell_size => 1);

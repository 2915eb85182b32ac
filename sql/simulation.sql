\set VERBOSITY terse
\set home 'ST_Point(500000, 4500000, 32618)'

-- Every event is at least b from the anchor, in the anchor's SRID.
SELECT count(*), min(ST_SRID(e)) AS srid, min(ST_Distance(e, :home)) >= 400 AS beyond_b
FROM unnest(geoprof_simulate(:home, 200, 400)) e;

-- A seed gives the same series on every machine.
SELECT ST_AsText(unnest(geoprof_simulate(ST_Point(0, 0), 3, 400, seed => 7)), 1);

SELECT geoprof_simulate(:home, 5, 400, NULL, NULL, NULL)
       = geoprof_simulate(:home, 5, 400, 0, 3, 'Bulls_Eye') AS null_is_default,
       geoprof_simulate(:home, 0, 400) AS none,
       num_nulls(geoprof_simulate(NULL, 5, 400), geoprof_simulate('POINT EMPTY', 5, 400),
                 geoprof_simulate(:home, NULL, 400), geoprof_simulate(:home, 5, NULL));

SELECT geoprof_simulate(:home, -1, 400);
SELECT geoprof_simulate(:home, 10000001, 400);
SELECT geoprof_simulate(:home, 5, 0);
SELECT geoprof_simulate(:home, 5, 1e8);
SELECT geoprof_simulate(:home, 5, 400, shape => 0);
SELECT geoprof_simulate(:home, 5, 400, pattern => 'ring');
SELECT geoprof_simulate(:home, 5, 400, pattern => 'teardrop');
SELECT geoprof_simulate(:home, 5, 400, pattern => 'bimodal', second_anchor => ST_Point(0, 0));
SELECT geoprof_simulate(ST_Point(40, 100, 4326), 5, 400);
SELECT geoprof_simulate('LINESTRING(0 0, 1 1)', 5, 400);

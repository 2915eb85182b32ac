\pset format unaligned
-- The published values of the curve for b = 5.
SELECT d, round(geoprof_score_at(ARRAY[ST_Point(0, 0)], ST_Point(d, 0), b => 5)::numeric, 3)
FROM generate_series(3, 4) AS d;
-- A tight ring around the anchor, in a wide area: no run of 99 comes near it.
SELECT statistic, p_value, cardinality(samples)
FROM geoprof_significance(ARRAY['MULTIPOINT(50 52, 52 50, 50 48, 48 50, 51 51, 49 49)'::geometry],
                          'POINT(50 50)', area => ST_MakeEnvelope(0, 0, 100, 100), runs => 99);
SELECT count(*) FROM geoprof_significance(ARRAY[ST_Point(1, 1)]);
SELECT * FROM geoprof_significance(ARRAY[ST_Point(1, 1)], runs => 0);

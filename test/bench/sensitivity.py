"""The published study of b: 57 series, 23 lengths and six factors on 200 by 200 cells."""

from bench.harness import heading, numpy_time, query_time, report

STUDY = """
    SELECT count(*) FROM generate_series(1, 57) AS seed,
         geoprof_simulate(ST_Point(0, 0), 24, 1000, seed) AS series,
         LATERAL (SELECT 1.05 * max(greatest(abs(ST_X(e)), abs(ST_Y(e)))) AS reach
                  FROM unnest(series) AS e) AS map,
         geoprof_sensitivity(series, ST_Point(0, 0), 1000, metric => 'euclidean',
             area => ST_Expand(ST_Point(0, 0), reach), cells => 40000,
             factors => '{0.6,0.8,0.9,1.1,1.2,1.4}', from_event => 2)"""


def run(db):
    heading("Sensitivity")
    assert db.value(STUDY) == 3 * 7866
    rival = 500 * numpy_time(metric="euclidean")
    report("study of 7,866 profiles", query_time(db, STUDY, 3), "500 NumPy surfaces", rival, 1)
    db.execute("SET geoprof.max_threads = 1")
    report("the same on one thread", query_time(db, STUDY, 3), "500 NumPy surfaces", rival)

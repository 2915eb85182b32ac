"""Each aggregate equals its array form, however it is planned."""

import pytest

FORMS = [("geoprof_surface(geom)", "geoprof_surface(array_agg(geom))"),
         ("geoprof_surface(geom, 300)", "geoprof_surface(array_agg(geom), 300)"),
         ("geoprof_surface(geom, NULL, 1, 2)", "geoprof_surface(array_agg(geom), NULL, 1, 2)"),
         ("geoprof_surface(geom, 300, 1, 2, weight)",
          "geoprof_surface(array_agg(geom), 300, 1, 2, array_agg(weight))"),
         ("geoprof_surface(geom, 300, 1, 2, weight, 'Euclidean')",
          "geoprof_surface(array_agg(geom), 300, 1, 2, array_agg(weight), 'euclidean')"),
         ("geoprof_surface(geom::geography)", "geoprof_surface(array_agg(geom))"),
         ("mnnd(geom)", "mnnd(array_agg(geom::geography))"),
         ("mnnd(geom::geography, 'chebyshev')", "mnnd(array_agg(geom), 'chebyshev')"),
         ("cmd(geom)", "cmd(array_agg(geom::geography))"),
         ("cmd(geom, 'euclidean')", "cmd(array_agg(geom), 'euclidean')")]


@pytest.fixture(scope="module", autouse=True)
def incidents(db):
    db.execute("""
        SELECT setseed(0);
        CREATE TABLE incidents WITH (parallel_workers = 2) AS
        SELECT n, n % 3 AS series, random() * (n % 7) AS weight,
               CASE WHEN n % 50 > 0 THEN ST_Point(round(random()::numeric, 2) / 10 - 71,
                                                  round(random()::numeric, 2) / 10 + 42, 4326)
               END AS geom
        FROM generate_series(1, 30000) AS n;
        ANALYZE incidents;
        SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0""")


@pytest.mark.parametrize("aggregate, array_form", FORMS)
def test_serial_and_parallel_plans_equal_the_array_form(db, aggregate, array_form):
    query = "SELECT md5({}::text) FROM incidents GROUP BY series ORDER BY series"
    db.execute("SET max_parallel_workers_per_gather = 0")
    expected = db.column(query.format(array_form))
    assert db.column(query.format(aggregate)) == expected and len(set(expected)) == 3
    db.execute("SET max_parallel_workers_per_gather = 2")
    assert "Partial" in str(db.rows("EXPLAIN " + query.format(aggregate)))
    assert db.column(query.format(aggregate)) == expected


def test_windows_and_filters(db):
    rows = db.rows("""
        SELECT mnnd(geom) OVER w AS ours, mnnd(array_agg(geom) OVER w) AS expected,
               geoprof_surface(geom) FILTER (WHERE n % 2 = 0) OVER w::text IS NOT DISTINCT FROM
               geoprof_surface(array_agg(geom) FILTER (WHERE n % 2 = 0) OVER w)::text AS same
        FROM incidents WHERE n <= 20 WINDOW w AS (ORDER BY n ROWS 8 PRECEDING)""")
    assert all(row.ours == row.expected and row.same for row in rows)
    assert [row.ours is None for row in rows] == [True] + [False] * 19


@pytest.mark.parametrize("workers", [0, 2])
def test_a_setting_that_varies_is_an_error(db, workers):
    db.execute("SET max_parallel_workers_per_gather = %s", workers)
    error = db.error("SELECT geoprof_surface(geom, 100 + (n / 20000)) FROM incidents")
    assert error.sqlstate == "22023" and "weight" in error.message_hint

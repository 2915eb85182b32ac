"""Hit scores, ranks and peaks, against their definitions and on solved cases."""

import re

import numpy as np
import pytest
from pytest import approx

from rasters import Sample, load_series, random_sample
from support import points


def places_around(sample, count, seed):
    """Random points on and about the grid, and their scores."""
    rows, columns = sample.scores.shape
    across, down = np.random.default_rng(seed).uniform(-0.1, 1.1, (2, count)) * [[columns], [rows]]
    padded = np.pad(sample.scores, 4, constant_values=np.nan)
    return (np.column_stack([sample.left + across * sample.width,
                             sample.top - down * sample.height]),
            padded[(down + 4).astype(int), (across + 4).astype(int)])


@pytest.mark.parametrize("seed", range(44))
def test_ranks_follow_their_definition(db, seed):
    sample = random_sample(seed)
    coordinates, scores = places_around(sample, 300, seed)  # enough to bring on the index
    places = points(coordinates, sample.srid)
    areas = np.array([sample.search_area(score) for score in scores])
    shares = areas / sample.areas.sum()
    hit_scores = db.column(f"SELECT geoprof_hit_score({sample.sql}, p) FROM unnest({places}) p")
    assert hit_scores == approx(shares, rel=1e-9)
    assert db.value(f"SELECT geoprof_gini({sample.sql}, {places})") == approx(
        1 - 2 * shares.mean(), abs=1e-9)

    # In degrees, a miss is as far away as the map's nearest longitude and latitude.
    gap = "ST_Distance(p, ST_Envelope(s))" if sample.srid != 4326 else (
        "ST_Distance(p::geography, ST_ClosestPoint(ST_Envelope(s), p)::geography)")
    ranked = db.rows(f"""
        SELECT r.*, {gap} AS gap
        FROM (SELECT {sample.sql} s, {places} places) q, geoprof_rank(s, places) WITH ORDINALITY r,
             LATERAL (SELECT places[ordinal] p) l
        ORDER BY ordinality""")
    assert sorted(row.ordinal for row in ranked) == list(range(1, 301))
    assert [row.rank for row in ranked] == sorted(row.rank for row in ranked)
    misses = [row for row in ranked if not row.inside]
    slack = 1.005 if sample.srid == 4326 else 1  # what a distance over the earth promises
    gaps = np.array([row.gap for row in misses])
    for row in misses:
        nearer = row.rank - (301 - len(misses))
        assert (gaps < row.gap / slack).sum() <= nearer <= (gaps < row.gap * slack).sum()
    for row in ranked:
        score = scores[row.ordinal - 1]
        assert row.hit_score == hit_scores[row.ordinal - 1]
        assert row.search_area == approx(areas[row.ordinal - 1], rel=1e-9)
        if np.isnan(score):
            assert (row.score, row.hit_score, row.inside) == (None, 1, False)
        else:
            assert (row.score, row.inside, row.rank) == (score, True, 1 + (scores > score).sum())


@pytest.mark.parametrize("seed", range(6))
def test_a_shape_scores_as_its_best_cell(db, seed):
    sample = Sample(np.random.default_rng(seed).random((15, 15)), 0, 15)
    db.execute("SELECT setseed(%s)", seed / 10)
    rows = db.rows(f"""
        WITH lines AS (
            SELECT ST_MakeLine(ARRAY(SELECT ST_Point(x + size * random(), y + size * random())
                                     FROM generate_series(1, 4))) AS line, size
            FROM (SELECT 20 * random() - 4 x, 20 * random() - 4 y, 8 * random() size
                  FROM generate_series(1, 12)) q),
        cells AS MATERIALIZED (SELECT * FROM geoprof_grid({sample.sql}))
        SELECT e.hit_score, e.error_distance,
               coalesce((SELECT min(hit_score) FROM cells WHERE ST_Intersects(geom, place)), 1),
               ST_Distance(geoprof_peak({sample.sql}), place)
        FROM lines, unnest(ARRAY[line, ST_Points(line), ST_ConvexHull(line),
                                 ST_Buffer(ST_Boundary(ST_ConvexHull(line)), size / 20)]) place,
             geoprof_evaluate({sample.sql}, place) e""")
    for row in rows:
        assert row[:2] == approx(row[2:])


def test_edges_and_missing_places(db):
    surface = Sample([[4, 3], [2, 1]], 0, 2).sql
    corners = points([(0, 2), (1, 2), (0, 1), (1, 1), (2, 2), (-1e-9, 2)])
    assert db.column(f"SELECT geoprof_hit_score({surface}, p) FROM unnest({corners}) p") == [
        0.25, 0.5, 0.75, 1, 0.5, 1]
    assert db.row(f"""SELECT geoprof_hit_score({surface}, NULL), geoprof_gini({surface}, '{{}}'),
                             geoprof_hit_score({surface}, 'POINT EMPTY') AS empty""") == (None,) * 3
    assert db.rows(f"""SELECT ordinal, rank FROM geoprof_rank({surface}, ARRAY[NULL, 'POINT EMPTY',
                       'POINT(9 9)', 'LINESTRING(-9 3, 9 3)', 'POINT(0.5 0.5)']::geometry[])"""
                   ) == [(5, 1), (4, 2), (3, 3)]
    assert db.row(f"SELECT * FROM geoprof_evaluate({Sample([[np.nan]]).sql}, ST_Point(0, 0))") == (
        1, 0, None, False)
    error = db.error(f"SELECT geoprof_rank({surface}, ARRAY[NULL, ST_Point(1, 1, 4326)])")
    assert error.sqlstate == "22023" and "element 2 of places" in error.message_primary


@pytest.mark.parametrize("storage", ["PLAIN", "MAIN", "EXTERNAL", "EXTENDED", None])
def test_surface_may_change_from_row_to_row(own_db, storage):
    """Forty surfaces of one size that differ in one cell, each met twice in a row and again."""
    side = 20 if storage == "PLAIN" else 60
    scores = np.tile(np.arange(side), (side, 1))
    own_db.execute(f"""
        CREATE TABLE surfaces (n int, surface raster);
        ALTER TABLE surfaces ALTER surface SET STORAGE {storage or 'EXTERNAL'};
        INSERT INTO surfaces SELECT n, ST_SetValue({Sample(scores).sql}, {side}, {side}, n - 0.5)
        FROM generate_series(1, 40) n;
        CREATE FUNCTION in_a_loop(surface raster, place geometry) RETURNS float8
        LANGUAGE plpgsql AS 'BEGIN RETURN geoprof_hit_score(surface, place); END'""")
    surface = "surface" if storage else "ST_SetSRID(surface, 0)"
    place = f"ST_Point({side - 0.5}, {0.5 - side})"
    order = [*np.repeat(range(1, 41), 2), *range(40, 0, -1), *[1, 2, 3] * 5]
    for n, *answers in own_db.rows(f"""
            SELECT n, geoprof_hit_score(s, {place}), in_a_loop(s, {place}),
                   (SELECT hit_score FROM geoprof_rank(s, ARRAY[{place}]))
            FROM unnest('{{{",".join(map(str, order))}}}'::int[]) n, LATERAL (
                SELECT {surface} AS s FROM surfaces WHERE surfaces.n = n.n OFFSET 0) q"""):
        assert answers == [(1 + (scores.ravel()[:-1] >= n).sum()) / side**2] * 3


# Over surfaces(n, surface), each query gives rows of n and the hit score on surface n. HIT(s) is
# the call, and ONE(x) a one-row query for surface x.
FIXED_OR_NOT = [
    "WITH p AS (ONE(3)) SELECT n, HIT(s) FROM p, ns",
    "WITH p AS MATERIALIZED (ONE(3)) SELECT p.n, HIT(s) FROM ns, p",
    "SELECT 3, HIT((SELECT surface FROM surfaces WHERE n = 3)) FROM ns",
    "SELECT p.n, HIT(s) FROM ns LEFT JOIN (ONE(3)) p ON i = 2",
    "SELECT i, HIT((SELECT surface FROM surfaces WHERE n = i)) FROM ns",
    "SELECT n, HIT(s) FROM ns, LATERAL (ONE(i)) p",
    "SELECT i, (SELECT HIT(s) FROM (ONE(i)) p) FROM ns",
    "SELECT i, (WITH p AS MATERIALIZED (ONE(i)) SELECT HIT(s) FROM p) FROM ns",
    "SELECT i, (WITH p AS MATERIALIZED (ONE(i)) SELECT HIT((SELECT s FROM p))) FROM ns",
    """SELECT i, (WITH p AS MATERIALIZED (ONE(i))
                  SELECT (SELECT HIT((SELECT s FROM p)) OFFSET 0)) FROM ns""",
    """SELECT i, (WITH p AS MATERIALIZED (ONE(i)), q AS MATERIALIZED (TABLE p)
                  SELECT HIT((SELECT s FROM q))) FROM ns""",
    "SELECT max(i), HIT((SELECT surface FROM surfaces WHERE n = max(i))) FROM ns GROUP BY i",
    "SELECT n, HIT(s) FROM (SELECT n, (array_agg(surface))[1] AS s FROM surfaces GROUP BY n) p",
    """SELECT n, HIT(s) FROM (SELECT unnest(array_agg(n)) AS n, unnest(array_agg(surface)) AS s
                              FROM surfaces) p""",
    "SELECT n, HIT(s) FROM (ONE(1) UNION ALL ONE(2)) p",
    """WITH RECURSIVE r(i, hit) AS (
           SELECT 0, 0::float8 UNION ALL
           SELECT i + 1, HIT(s) FROM r, LATERAL (ONE(i + 1)) p WHERE i < 5)
       SELECT * FROM r WHERE i > 0""",
    """SELECT i, (6 - i) / 5::float8 FROM (ONE(1)) p, ns
       WHERE i = 0 OR EXISTS (SELECT FROM surfaces WHERE HIT(surface) = (6 - i) / 5::float8)"""]


def test_each_row_is_scored_on_its_own_surface_in_any_plan(own_db):
    own_db.execute(f"""
        CREATE TABLE ns AS SELECT generate_series(1, 5) AS i;
        CREATE TABLE surfaces AS
        SELECT ST_SetValue({Sample(np.arange(5)[np.newaxis]).sql}, 1, 1, i - 0.5) AS surface, i AS n
        FROM ns""")
    one = r"SELECT (array_agg(surface))[1] AS s, max(n) AS n FROM surfaces WHERE n = \1"
    for query in FIXED_OR_NOT:
        rows = own_db.rows(re.sub(r"ONE\((.*?)\)", one, query).replace(
            "HIT(", "geoprof_hit_score(place => 'POINT(0.5 -0.5)', surface => "))
        assert len(rows) in (2, 5) and all(hit == (n and (6 - n) / 5) for n, hit in rows), query


def test_a_subquery_that_is_run_again_may_give_another_surface(own_db):
    own_db.execute("""
        CREATE TABLE incidents AS
        SELECT series, unnest(geoprof_simulate(ST_Point(series * 700, 0), 12, 800, series)) AS geom
        FROM generate_series(1, 3) AS series;
        SET enable_material = off; SET app.series = 1""")
    cached, afresh = zip(*own_db.rows("""
        SELECT geoprof_hit_score(surface, ST_Point(700, 0)),
               (SELECT hit_score FROM geoprof_rank(surface, ARRAY[ST_Point(700, 0)]))
        FROM (SELECT i, set_config('app.series', i::text, true)
              FROM generate_series(1, 3) AS i OFFSET 0) AS o
        LEFT JOIN (SELECT geoprof_surface(geom) AS surface FROM incidents
                   WHERE series = current_setting('app.series')::int) AS p ON i > 0"""))
    assert cached == afresh and len(set(cached)) == 3


def plain_peaks(scores):
    """Spreads "has a higher neighbour", and the least index, through each patch of equal cells."""
    def neighbours(values, fill):
        padded = np.pad(values, 1, constant_values=fill)
        return np.lib.stride_tricks.sliding_window_view(padded, scores.shape).reshape(
            9, *scores.shape)

    around = neighbours(scores, np.nan)
    own = np.arange(scores.size).reshape(scores.shape)
    first, before = np.where((around > scores).any(0) | np.isnan(scores), -1, own), None
    while not np.array_equal(first, before):
        before = first
        first = np.where(around == scores, neighbours(first, 0), first).min(0)
    return sorted(own[first == own], key=lambda cell: -scores.flat[cell])


@pytest.mark.parametrize("seed", range(22))
def test_peaks(db, seed):
    sample = random_sample(seed)
    hit_scores, (xs, ys) = sample.hit_scores, sample.centers
    peaks = db.rows(f"""SELECT rank, score, hit_score, ST_X(geom) x, ST_Y(geom) y
                        FROM geoprof_peaks({sample.sql}, 1000)""")
    assert peaks == [
        approx((rank, *(values.flat[cell] for values in (sample.scores, hit_scores, xs, ys))), 1e-9)
        for rank, cell in enumerate(plain_peaks(sample.scores), 1)]
    assert db.row(f"SELECT ST_X(p), ST_Y(p) FROM geoprof_peak({sample.sql}) p") == peaks[0][3:]
    assert db.value(f"SELECT count(*) FROM geoprof_peaks({sample.sql})") == min(5, len(peaks))


@pytest.mark.parametrize("city, home, hit_score, square_km", [
    ("boston", (-71.07357, 42.41322), 0.14, 190), ("atlanta", (-84.4466, 33.7553), 0.02, 35)])
def test_solved_cases(own_db, real_data, city, home, hit_score, square_km):
    load_series(own_db, city)
    found = own_db.row(f"""
        SELECT e.*, ST_Distance(geoprof_peak(s)::geography, home::geography) AS geodesic
        FROM (SELECT geoprof_surface(geom) s FROM {city}) q, ST_Point(%s, %s, 4326) home,
             geoprof_evaluate(s, home) e""", *home)
    print(found)
    assert found.hit_score == approx(hit_score, abs=0.01)
    assert found.search_area == approx(square_km * 1e6, rel=0.15)
    assert found.error_distance == approx(found.geodesic, rel=0.001)


def test_broad_street_pump_ranks_first(own_db, real_data):
    for table in ("snow_deaths", "snow_pumps"):
        load_series(own_db, table, "x::float8, y::float8", 0)
    pumps = own_db.rows("""
        SELECT * FROM geoprof_rank((SELECT geoprof_surface(geom) FROM snow_deaths),
                                   ARRAY(SELECT geom FROM snow_pumps ORDER BY id::int))""")
    print(pumps[:2])
    assert len(pumps) == 13 and (pumps[0].ordinal, pumps[1].rank) == (7, 2)
    assert pumps[0].hit_score == approx(0.01, abs=0.005)

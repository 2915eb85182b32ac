"""Weighting by counts at places, against GEOS's intersections and NumPy's kernels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rasters import Sample, load_series

FLAT = Sample(np.ones((12, 18)), 0, 12)
STAR = ("ST_Difference(ST_Buffer('MULTIPOINT(3 4, 6.2 5.1, -2 13)', 3.3), "
        "ST_Buffer(ST_Point(4, 4), 1.1))")


def places(*pairs):
    return "ARRAY[" + ", ".join(f"geoprof_place(({shape})::geometry, weight => {count})"
                                for shape, count in pairs) + "]"


def weighted(db, sample, array):
    return db.raster(f"geoprof_weight({sample.sql}, {array})").scores


def exact_density(db, sample, table, area="ST_Area({})"):
    """From a query's rows of geom and count."""
    cell = "ST_Segmentize(c.geom, %s)" % (sample.width / 20)
    return np.reshape(db.column(f"""
        WITH p(geom, count) AS MATERIALIZED ({table})
        SELECT coalesce(sum(count * {area.format(f"ST_Intersection(p.geom, {cell})")}
                            / {area.format("p.geom")} / {area.format(cell)}), 0)
        FROM ST_PixelAsPolygons({sample.sql}) AS c LEFT JOIN p ON ST_Intersects(p.geom, c.geom)
        GROUP BY y, x ORDER BY y, x"""), sample.scores.shape)


@pytest.mark.parametrize("shape", [
    STAR, f"ST_Reverse({STAR})", "ST_MakeEnvelope(2, 3, 7, 9)",
    "ST_MakeEnvelope(-50, -50, 9.5, 50)",
    "ST_Buffer(ST_Point(3.3, 3.3), 0.001)", "ST_Buffer(ST_Point(18, 0), 0.2)",
    "'POLYGON((-9 1, 30 11, 30 11.01, -9 1))'", "'POLYGON((1 1, 9 9, 9 1, 1 9, 1 1))'",
    "ST_Collect(ST_MakeEnvelope(1, 1, 5, 5), ST_MakeEnvelope(3, 3, 8, 8))"])
def test_a_count_is_spread_over_its_polygon_and_overlaps_add(db, shape):
    other = "ST_Buffer(ST_Point(8, 6), 2.5)"
    valid = f"ST_MakeValid(({shape})::geometry, 'method=structure')"
    exact = exact_density(db, FLAT, f"VALUES ({valid}, 700), ({other}, 40)")
    assert_allclose(weighted(db, FLAT, places((shape, 700), (other, 40))), exact, 1e-6, 1e-6)


@pytest.mark.parametrize("left", [10, 176])
def test_counts_are_spread_over_ground_and_not_over_degrees(db, left):
    sample = Sample(np.ones((8, 8)), left, 70, 1, 2, 4326)
    ward = f"ST_Segmentize(ST_Buffer(ST_Point({left + 4}, 58, 4326), 5.5), 0.05)"
    exact = exact_density(db, sample, f"VALUES ({ward}, 1e12)", "ST_Area({}::geography)")
    wrapped = f"ST_WrapX({ward}, 180, -360)"
    # Within a cell, the share that is covered is measured in degrees.
    assert_allclose(weighted(db, sample, places((wrapped, 1e12))), exact, 0, 0.01 * exact.max())


def test_places_are_reprojected(db):
    sample = Sample(np.ones((10, 10)), 740000, 4280000, 100, 100, 32615)
    here = [("ST_Buffer(ST_Point(740300, 4279500, 32615), 420)", 900),
            ("ST_Point(740800, 4279200, 32615)", 50)]
    failed_geocode = "ST_Point(0, 0, 4326)", 0  # outside this zone's domain
    moved = [(f"ST_Transform({shape}, {srid})", count)
             for (shape, count), srid in zip(here, (4326, 102696))]
    assert_allclose(weighted(db, sample, places(*moved, failed_geocode)),
                    weighted(db, sample, places(*here)), 1e-3, 1e-8)


def test_ground_with_no_count_is_searched_last_and_in_order(db):
    scores = np.random.default_rng(0).lognormal(0, 6, (12, 18)).astype("f4")
    sample = Sample(scores, 0, 12, pixel_type="32BF")
    result = weighted(db, sample, places(("ST_MakeEnvelope(0, 0, 6, 12)", 1e-3),
                                         ("ST_MakeEnvelope(6, 0, 9, 12)", 0)))
    assert 0 < result[:, 6:].min() < result[:, 6:].max() < result[:, :6].min()
    assert_array_equal(result[:, 6:].ravel().argsort(), scores[:, 6:].ravel().argsort())


def test_points_are_smoothed_by_their_spacing(db):
    random = np.random.default_rng(2)
    sample = Sample(np.ones((60, 80)), 0, 60, 1, 1)
    at, counts = random.normal(35, 12, (200, 2)), random.integers(0, 90, 200)
    widths = np.maximum(np.sort(np.linalg.norm(at - at[:, None], axis=2))[:, 6] / 2, 1)
    exact = sum(count / (2 * np.pi * width**2) * np.exp(
        -((sample.centers[0] - x)**2 + (sample.centers[1] - y)**2) / (2 * width**2))
        for (x, y), count, width in zip(at, counts, widths))
    array = places(*((f"ST_Point({x}, {y})", count) for (x, y), count in zip(at, counts)))
    assert_allclose(weighted(db, sample, array), exact, 1e-4, 1e-5 * exact.max())


def test_lines_and_multipoints_keep_their_counts(db):
    sample = Sample(np.ones((100, 100)), 0, 100)
    for shape in "'LINESTRING(30 30, 70 30, 70 60)'", "'MULTIPOINT(48 50, 52 50)'":
        assert weighted(db, sample, places((shape, 500))).sum() == pytest.approx(500, 1e-4)


def test_the_order_of_places_does_not_matter(db):
    first, second = (weighted(db, FLAT, f"""ARRAY(
        SELECT geoprof_place(CASE WHEN mod(i, 2) = 0 THEN ST_Buffer(p, 5) ELSE p END, weight => i)
        FROM generate_series(1, 60) AS i, ST_Point(9 + 7 * sin(i), 6 + 5 * cos(i * i)) AS p
        ORDER BY {order})""") for order in ("i", "sin(7 * i)"))
    assert_array_equal(first, second)


@pytest.mark.parametrize("array, code, words", [
    (places(("ST_MakeEnvelope(50, 50, 60, 60)", 5)), "22000", "no place with a count"),
    (places((STAR, 0)), "22000", "no place with a count"),
    ("'{}'::geoprof_place[]", "22000", "no place with a count"),
    (places((STAR, -1)), "22023", "element 1 of places is negative"),
    (places(("ST_Point(1, 1, 4326)", 1)), "22023", "mixed SRIDs")])
def test_errors(db, array, code, words):
    error = db.error(f"SELECT geoprof_weight({FLAT.sql}, {array})")
    assert error.sqlstate == code and words in error.message_primary and error.message_hint


@pytest.mark.parametrize("shape", ["geom", "ST_Buffer(geom, sqrt(km2::float8 * 1e6 / pi()))"])
def test_dwellings_shorten_the_search_in_the_hague(own_db, real_data, shape):
    for table in "hague_zones", "hague_events", "hague_anchors":
        load_series(own_db, table, "x::float8, y::float8", 28992)
    ratio, count = own_db.row(f"""
        WITH zones AS (SELECT array_agg(geoprof_place({shape}, weight => dwellings::float8)) AS p,
                              ST_Expand(ST_Envelope(ST_Collect(geom)), 1500) AS city
                       FROM hague_zones),
        series AS (SELECT series, array_agg(geom) AS events FROM hague_events GROUP BY series)
        SELECT exp(avg(ln(geoprof_hit_score(geoprof_weight(s, p), home.geom)
                          / geoprof_hit_score(s, home.geom)))), count(*)
        FROM zones, series JOIN hague_anchors AS home USING (series),
             geoprof_surface(events, 300, area => city, cell_size => 150) AS s""")
    print(ratio)
    assert count == 203 and ratio < 0.9

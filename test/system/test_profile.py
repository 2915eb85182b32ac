"""geoprof_surface and its defaults, against NumPy and published figures."""

import numpy as np
import pytest

from support import plane_distances, points, read_csv, rossmo_curve, rossmo_exact

EVENTS = np.random.default_rng(1).uniform(0, 5000, (9, 2)) + (400000, 4500000)
SERIES = points(EVENTS, 32618)
METRICS = ["manhattan", "euclidean", "chebyshev"]


def nearest_distances(events, metric):
    distances = np.array([np.diag(plane_distances(event, *events.T, metric)) for event in events])
    return np.sort(distances, axis=1)[:, 1]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("combine", ["sum", "product", "geometric_mean"])
def test_every_cell_matches_the_formula(db, metric, combine):
    weights = np.linspace(0.5, 2, len(EVENTS))
    raster = db.raster(f"geoprof_surface({SERIES}, 300, 0.8, 2, %s, %s, %s, scale => 'raw')",
                       weights.tolist(), metric.upper(), combine)
    curves = np.array([rossmo_curve(plane_distances(event, raster.xs, raster.ys, metric), 300,
                                    0.8, 2) for event in EVENTS])
    product = np.prod(curves ** weights[:, None, None], axis=0)
    expected = {"sum": np.tensordot(weights, curves, 1), "product": product,
                "geometric_mean": product ** (1 / weights.sum())}[combine]
    np.testing.assert_allclose(raster.scores, expected, rtol=1e-5)


@pytest.mark.parametrize("metric", METRICS)
def test_defaults_follow_their_rules(db, metric):
    b = nearest_distances(EVENTS, metric).mean() / 2
    margin = np.maximum(np.ptp(EVENTS, axis=0) / (2 * (len(EVENTS) - 1)), 1.25 * b)
    box = [*(EVENTS.min(axis=0) - margin), *(EVENTS.max(axis=0) + margin)]
    assert db.value(f"SELECT geoprof_buffer({SERIES}, %s)", metric) == pytest.approx(b)
    assert db.row(f"""SELECT ST_XMin(a), ST_YMin(a), ST_XMax(a), ST_YMax(a)
                      FROM geoprof_area({SERIES}, metric => %s) AS a""", metric) \
        == pytest.approx(box, abs=1e-6)

    raster = db.raster(f"geoprof_surface({SERIES}, metric => %s)", metric)
    cell = raster.cell_width
    expected = rossmo_exact(EVENTS, raster.xs, raster.ys, b, metric=metric)
    np.testing.assert_allclose(raster.scores, expected / expected.max(), rtol=1e-5)
    assert (raster.scores.max(), raster.wide, raster.srid) == (1, False, 32618)
    assert 40000 <= raster.scores.size < 41000 and raster.cell_height == cell
    assert (raster.xs[0] - cell / 2, raster.ys[0] + cell / 2) == pytest.approx((box[0], box[3]))
    assert abs(raster.xs[-1] - box[2]) <= cell / 2 and abs(raster.ys[-1] - box[1]) <= cell / 2


def test_cells_are_refined_until_they_sample_the_buffer(db):
    assert db.raster(f"geoprof_surface({SERIES}, b => 20)").cell_width == pytest.approx(10)
    db.notices.clear()
    assert 990000 < db.raster(f"geoprof_surface({SERIES}, b => 2)").scores.size <= 1000000
    assert [notice[:7] for notice in db.notices] == ["WARNING"]
    assert "metres" in db.error(f"SELECT geoprof_surface({SERIES}, b => 0.01)").message_hint


def test_a_derived_buffer_is_raised_to_two_cells(db):
    foci = np.concatenate([EVENTS, EVENTS + 2e6])
    db.notices.clear()
    raster = db.raster(f"geoprof_surface({points(foci)}, scale => 'raw')")
    assert [notice[:6] for notice in db.notices] == ["NOTICE"]
    np.testing.assert_allclose(
        raster.scores, rossmo_exact(foci, raster.xs, raster.ys, 2 * raster.cell_width), rtol=1e-5)


def test_cells_outside_the_area_have_no_data(db):
    area = "ST_Difference(ST_Buffer(p, 3000), ST_Buffer(p, 700))"
    wrong, inside = db.row(f"""
        SELECT count(*) FILTER (WHERE ST_Contains({area}, geom) = (val IS NULL OR val = -1)) AS bad,
               count(*) FILTER (WHERE val > 0)
        FROM ST_Point(402000, 4502000, 32618) AS p,
             ST_PixelAsCentroids(geoprof_surface({SERIES}, area => {area}, cells => 2500), 1, false)
        """)
    assert wrong == 0 and 1700 < inside < 2000


def test_a_wide_range_of_scores_gets_wide_pixels_or_an_error(db):
    raster = db.raster(f"geoprof_surface({SERIES}, 100, 50, 50, scale => 'raw')")
    assert raster.wide
    np.testing.assert_allclose(
        raster.scores, rossmo_exact(EVENTS, raster.xs, raster.ys, 100, 50, 50), rtol=1e-5)
    error = db.error(f"SELECT geoprof_surface({SERIES}, 100, 50, 50, combine => 'product', "
                     "scale => 'raw')")
    assert error.sqlstate == "22003" and "geometric_mean" in error.message_hint


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("curve, levels", [
    ("b => 300, f => 0, g => 0", 1),
    ("""decay => '{"kind": "table", "distances": [0, 4321], "values": [1, 1]}'""",
     len(EVENTS) + 1)])
def test_cells_on_a_plateau_tie(db, metric, curve, levels):
    raster = db.raster(f"geoprof_surface({SERIES}, {curve}, metric => %s)", metric)
    assert len(np.unique(raster.scores)) <= levels


def test_order_and_threads_do_not_change_a_bit(db):
    events = np.random.default_rng(2).normal(0, 3000, (400, 2)).round(-1)
    for metric in METRICS:
        results = set()
        for threads, order in (1, events), (2, events[::-1]), (8, np.roll(events, 57, axis=0)):
            db.execute("SET geoprof.max_threads = %s", threads)
            results.add(db.value(f"""SELECT md5(ST_AsBinary(geoprof_surface(
                {points(order)}, metric => %s, cells => 300000)))""", metric))
        assert len(results) == 1


def test_atlanta_as_published(db, real_data):
    table = read_csv("atlanta.csv")
    degrees = np.column_stack([table["lon"], table["lat"]])
    scaled = points(100 * (degrees - degrees.min(axis=0)) / np.ptp(degrees, axis=0))
    assert db.value(f"SELECT mnnd({points(69 * degrees)})") == pytest.approx(2.874, abs=5e-4)
    for f, g, peak in (0.33, 0.666666, 8.410), (1.2, 1.2, 0.698):
        raster = db.raster(f"""geoprof_surface({scaled}, 5.30, {f}, {g}, scale => 'raw',
            area => ST_MakeEnvelope(-0.5, -0.5, 99.5, 99.5), cell_size => 1)""")
        assert raster.xs.tolist() == list(range(100))
        assert raster.scores.max() == pytest.approx(peak, abs=1e-3)

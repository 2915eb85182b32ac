"""The Monte Carlo test: its statistics, its scatter, its error rates and its power."""

import os
import time
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from support import points, read_csv, rossmo_curve, rossmo_exact

SQUARE = "area => ST_MakeEnvelope(0, 0, 20, 20)"
PLACES = np.random.default_rng(0).uniform(0, 20, (9, 2))
# The manual's rates come from a larger number than a routine run can afford.
SERIES = int(os.environ.get("GEOPROF_SERIES", 600))
SCIPY_NAMES = {"manhattan": "cityblock", "euclidean": "euclidean", "chebyshev": "chebyshev"}


def significance(db, *arguments):
    rows = db.rows(f"SELECT * FROM geoprof_significance({', '.join(arguments)})")
    return {row.statistic: row for row in rows}


def numpy_statistics(places, anchor, weights, metric, b=None):
    distances = cdist(places, places, SCIPY_NAMES[metric])
    mnnd = np.sort(distances)[:, 1].mean()
    centers = np.arange(40) / 2 + 0.25
    b = b or mnnd / 2
    mean = np.average(places, axis=0, weights=weights)
    median = np.median(np.repeat(places, weights, axis=0), axis=0)
    to_anchor = cdist([anchor], [mean, median, *places], SCIPY_NAMES[metric])[0]
    result = {"anchor_score": weights @ rossmo_curve(to_anchor[2:], b), "mnnd": mnnd,
              "peak_score": rossmo_exact(places, centers, centers, b, metric=metric,
                                         weights=weights).max(),
              "mean_center_distance": to_anchor[0]}
    return result | ({"cmd_distance": to_anchor[1]} if metric == "manhattan" else {})


@pytest.mark.parametrize("metric, b", [("manhattan", None), ("manhattan", 3), ("euclidean", None),
                                       ("chebyshev", None)])
def test_observed_values_and_null_distributions_match_numpy(db, metric, b):
    weights = np.array([6, 1, 1, 1, 1, 1, 2, 1, 1])
    result = significance(db, points(np.repeat(PLACES, weights, axis=0)), "'POINT(8 11)'", SQUARE,
                          f"metric => '{metric}', b => {b or 'NULL'}, cell_size => 0.5")
    random = np.random.default_rng(1)
    runs = [numpy_statistics(random.uniform(0, 20, (9, 2)), (8, 11), weights, metric, b)
            for _ in range(500)]
    for name, observed in numpy_statistics(PLACES, (8, 11), weights, metric, b).items():
        assert result[name].observed == pytest.approx(observed, 1e-5), name
        assert stats.ks_2samp(result[name].samples, [run[name] for run in runs]).pvalue > 1e-3, name


def test_the_columns_follow_from_the_samples(db):
    result = significance(db, points(PLACES), "'POINT(8 11)'", "runs => 199")
    assert list(result) == ["anchor_score", "peak_score", "mnnd", "mean_center_distance",
                            "cmd_distance"]
    for name, row in result.items():
        samples = np.array(row.samples)
        low, high = ((1 + np.sum(side)) / 200
                     for side in (samples <= row.observed, samples >= row.observed))
        assert len(samples) == 199
        assert (row.null_mean, row.null_sd) == pytest.approx((samples.mean(), samples.std(ddof=1)))
        assert row.z == pytest.approx((row.observed - row.null_mean) / row.null_sd)
        assert row.percentile == pytest.approx(np.mean(samples < row.observed))
        assert row.p_value == pytest.approx(
            min(2 * low, 2 * high, 1) if name == "mnnd" else high if "score" in name else low)
    assert result["peak_score"].observed == pytest.approx(
        db.raster(f"geoprof_surface({points(PLACES)}, scale => 'raw')").scores.max(), 1e-6)


@pytest.mark.parametrize("model", ["rossmo", "bayes"])
def test_a_far_site_does_not_make_a_series_look_clustered(db, model):
    places = 100 * PLACES + (400000, 4500000)
    options = f"""model => '{{"kind": "{model}"}}', runs => 199, cells => 900"""
    alone, beside = (significance(db, points(events, 32618), options)
                     for events in (places, [*places, (440000, 4500000)]))
    assert beside["mnnd"].observed == alone["mnnd"].observed
    assert beside["mnnd"].samples == pytest.approx(alone["mnnd"].samples)
    assert beside["peak_score"].p_value == pytest.approx(alone["peak_score"].p_value, abs=0.1)


def rejection_rates(db, draw, options):
    rejected = Counter()
    for seed in range(SERIES):
        places, anchor = draw(np.random.default_rng([1, seed]))
        rejected.update(db.column(
            f"SELECT statistic FROM geoprof_significance({points(places)}, "
            f"ST_Point({anchor[0]}, {anchor[1]}), seed => {seed}, runs => 39, {options}) "
            "WHERE p_value <= 0.05"))
    return {name: rejected[name] / SERIES for name in
            ["anchor_score", "peak_score", "mnnd", "mean_center_distance", "cmd_distance"]}


@pytest.mark.parametrize("sites", [5, 10, 26])
@pytest.mark.parametrize("area", [SQUARE, "area => NULL"])
@pytest.mark.parametrize("repeats", [False, True])
def test_chance_is_rejected_one_time_in_twenty(db, sites, area, repeats):
    def draw(random):
        counts = random.geometric(0.4 if repeats else 1, sites)
        places = np.repeat(random.uniform(0, 20, (sites, 2)), counts, axis=0)
        return places, random.uniform(0, 20, 2)

    rates = rejection_rates(db, draw, f"{area}, cells => 1600")
    print(sites, area, repeats, rates)
    # 3.4 standard errors, since there are sixty of these rates.
    assert all(0.02 <= rate <= 0.08 for rate in rates.values()), rates


def around_an_anchor(sites):
    def draw(random):
        radii = random.pareto(3, sites) + 1
        bearings = random.uniform(0, 2 * np.pi, sites)
        anchor = random.uniform(5, 15, 2)
        offsets = np.column_stack([radii * np.sin(bearings), radii * np.cos(bearings)])
        return np.clip(anchor + offsets, 0, 20), anchor
    return draw


@pytest.mark.parametrize("sites", [5, 10, 26])
def test_power_is_high_in_an_area_and_low_without(db, sites):
    inside, without = (rejection_rates(db, around_an_anchor(sites), f"{area}, cells => 1600")
                       for area in (SQUARE, "area => NULL"))
    print(sites, inside, without)
    for name in "anchor_score", "mean_center_distance", "cmd_distance":
        assert inside[name] > 0.6 and without[name] < inside[name] - 0.1


@pytest.mark.parametrize("srid, polygon", [
    (0, "POLYGON((0 0, 10 0, 10 10, 8 10, 7 1, 3 2, 2 10, 0 10, 0 0))"),
    (0, "POLYGON((0 0, 9 1, 10 9, 1 10, 0 0), (2 2, 2 8, 5 7, 2 2), (6 2, 8 2, 8 8, 6 2))"),
    (0, "MULTIPOLYGON(((0 0, 1 0, 0 1, 0 0)), ((5 0, 9 0, 9 3, 5 0)), ((2 5, 4 5, 3 9, 2 5)))"),
    (0, "POLYGON((0 0, 10 10, 10 10.000001, 0 0.000003, 0 0))"),
    (0, "POLYGON((0 0, 10 10, 10 0, 0 8, 0 0))"),
    (4326, "POLYGON((0 -10, 60 5, 50 85, 30 30, 0 80, 0 -10))"),
    (3857, "POLYGON((0 0, 6e6 1e6, 5e6 16e6, 3e6 4e6, 0 15e6, 0 0))"),
])
def test_the_scatter_is_uniform_on_the_ground(db, srid, polygon):
    """One site's Manhattan distances to the area's corners give its place in every run."""
    area = f"'SRID={srid};{polygon}'::geometry"
    left, bottom, right, top = db.row(
        f"SELECT ST_XMin(a), ST_YMin(a), ST_XMax(a), ST_YMax(a) FROM (SELECT {area}) AS q(a)")
    options = f"area => {area}, b => {1e7 if srid else 1}, cell_size => {1e6 if srid else 1}"

    def distances(site, corner, runs):
        return significance(db, points([site], srid), f"ST_Point({corner[0]}, {corner[1]}, {srid})",
                            options, f"runs => {runs}")["cmd_distance"]

    def shares_toward(corner):
        """From 0 at the lower left corner to 1 at this one."""
        site = ((left + 3 * right) / 4, (bottom + 3 * top) / 4)
        near, far = (distances(site, anchor, 20000) for anchor in [(left, bottom), corner])
        return 0.5 + 0.25 * np.subtract(near.samples, far.samples) / (near.observed - far.observed)

    counts, *_ = np.histogram2d(shares_toward((right, bottom)), shares_toward((left, top)), 12,
                                [[0, 1], [0, 1]])
    ground = f"ST_Transform(ST_Segmentize(piece, {right - left} / 1e3), 6933)" if srid else "piece"
    areas = np.array(db.column(f"""
        SELECT ST_Area({ground})
        FROM generate_series(0, 11) AS i, generate_series(0, 11) AS j,
             ST_Intersection(ST_MakeValid({area}), ST_Affine(
                 ST_MakeEnvelope(i, j, i + 1, j + 1, {srid}), {(right - left) / 12}, 0, 0,
                 {(top - bottom) / 12}, {left}, {bottom})) AS piece
        ORDER BY i, j"""))
    expected, counts = 20000 * areas / areas.sum(), counts.ravel()
    enough = expected >= 5
    assert counts.sum() == 20000 and not counts[expected == 0].any()
    assert stats.chi2.sf(np.sum((counts - expected)[enough] ** 2 / expected[enough]),
                         enough.sum() - 1) > 1e-3


def test_an_area_across_the_antimeridian_gives_the_same_test(db):
    def around(meridian):
        places = PLACES / 100 + (meridian - 0.1, -17)
        west, east = ((meridian + side + 180) % 360 - 180 for side in (-0.1, 0.1))
        places[:, 0] = (places[:, 0] + 180) % 360 - 180
        return significance(db, points(places, 4326), f"ST_Point({east}, -16.9, 4326)",
                            f"area => ST_MakeEnvelope({west}, -17, {east}, -16.8, 4326)",
                            "metric => 'euclidean', cells => 2500, runs => 50")

    usual, across = around(10), around(180)
    for name in usual:
        assert across[name].samples == pytest.approx(usual[name].samples, 1e-5)


def test_atlanta_as_published(db, real_data):
    atlanta = read_csv("atlanta.csv")
    places = np.column_stack([atlanta["lon"], atlanta["lat"]])
    home = np.array([-84.4466, 33.7553])
    low, high = places.min(axis=0), places.max(axis=0)
    scaled = [points(100 * (places - low) / (high - low)),
              "ST_Point(%r, %r)" % tuple(100 * (home - low) / (high - low)),
              "area => ST_MakeEnvelope(-0.5, -0.5, 99.5, 99.5), cell_size => 1"]
    gentle = significance(db, *scaled, "f => 0.33, g => 0.666666")
    steep = significance(db, *scaled)
    miles = significance(db, points(69 * places), "ST_Point(%r, %r)" % tuple(69 * home),
                         "area => ST_MakeEnvelope(%r, %r, %r, %r)" % (*69 * low, *69 * high))
    assert gentle["peak_score"].observed == pytest.approx(8.410, abs=1e-3)
    assert steep["peak_score"].observed == pytest.approx(0.698, abs=1e-3)
    assert gentle["anchor_score"].observed == pytest.approx(8.104, 0.01)
    assert steep["anchor_score"].observed == pytest.approx(0.506, 0.03)
    assert gentle["anchor_score"].null_mean == pytest.approx(7.45, 0.01)
    assert gentle["anchor_score"].null_sd == pytest.approx(0.285, 0.15)
    assert gentle["peak_score"].null_mean == pytest.approx(7.92, 0.01)
    assert gentle["peak_score"].null_sd == pytest.approx(0.26, 0.1)
    assert steep["anchor_score"].null_mean == pytest.approx(0.34, 0.03)
    assert steep["peak_score"].null_mean == pytest.approx(0.54, 0.02)
    assert steep["peak_score"].null_sd == pytest.approx(0.068, 0.15)
    assert miles["mnnd"].observed == pytest.approx(2.874, abs=1e-3)
    assert (miles["mnnd"].null_mean, miles["mnnd"].null_sd) == pytest.approx((3.48, 0.39), abs=0.04)
    assert (miles["cmd_distance"].null_mean, miles["cmd_distance"].null_sd) == pytest.approx(
        (6.65, 3.5), abs=0.3)
    assert all(miles[name].p_value > 0.05
               for name in ["mnnd", "cmd_distance", "mean_center_distance"])


def test_results_depend_on_the_seed_alone(own_db):
    def result(places, threads, seed):
        own_db.execute(f"SET geoprof.max_threads = {threads}")
        return significance(own_db, points(places), "'POINT(8 11)'", f"runs => 99, seed => {seed}")

    assert result(PLACES, 1, 0) == result(PLACES[::-1], 4, 0) != result(PLACES, 4, 1)


def test_a_series_that_cannot_differ_from_chance_is_not_significant(db):
    pair = significance(db, points([(0.1, 0.2), (7.3, 3.9)]), "'POINT(1 1)'", "runs => 99")
    for name in "mnnd", "mean_center_distance", "cmd_distance":
        assert (pair[name].p_value, pair[name].z, pair[name].percentile) == (1, None, 0.5)
    assert list(significance(db, points([(1, 1)]), "b => 1, runs => 9")) == ["peak_score"]
    assert significance(db, points([(1, 1)])) == significance(db, "NULL::geometry[]") == {}
    assert significance(db, points(PLACES), "runs => 1")["mnnd"].null_sd is None


def test_a_long_run_is_cancelled_and_its_memory_stays_flat(own_db):
    def peak_kilobytes():
        status = own_db.value("SELECT pg_read_file('/proc/self/status', 0, 9999)")
        return int(status.split("VmHWM:")[1].split()[0])

    call = f"SELECT count(*) FROM geoprof_significance({points(PLACES)}, runs => %s, cells => %s)"
    own_db.value(call, 100, 2500)
    before = peak_kilobytes()
    own_db.value(call, 20000, 2500)
    assert peak_kilobytes() - before < 3000
    own_db.execute("SET statement_timeout = 100")
    start = time.monotonic()
    assert own_db.error(call, 1000000, 500000).sqlstate == "57014"
    assert time.monotonic() - start < 5
    own_db.execute("RESET statement_timeout")
    assert own_db.error(call, 1000001, 2500).sqlstate == "54000"
    assert own_db.error(call, 1000000, 2000000).sqlstate == "54000"


@pytest.mark.parametrize("metric", list(SCIPY_NAMES))
def test_score_at_is_the_formula(db, metric):
    weights = np.arange(1, 10) / 4
    values = rossmo_curve(cdist([(8, 11)], PLACES, SCIPY_NAMES[metric])[0], 6, 0.8, 2)
    product = np.prod(values ** weights)
    for combine, expected in [("sum", weights @ values), ("PRODUCT", product),
                              ("geometric_mean", product ** (1 / weights.sum()))]:
        assert db.value(
            f"SELECT geoprof_score_at({points(PLACES)}, 'POINT(8 11)', 6, 0.8, 2, %s, %s, %s)",
            weights.tolist(), metric, combine) == pytest.approx(expected, rel=1e-7, abs=0)


def test_score_at_with_odd_places(db):
    call = f"SELECT geoprof_score_at({points(PLACES)}, %s)"
    assert db.value(call, None) is None and db.value(call, "POINT EMPTY") is None
    assert db.value(f"SELECT geoprof_score_at({points([(1, 1)])}, 'POINT(0 0)')") is None
    assert "mixed SRIDs" in db.error(call, "SRID=4326;POINT(1 1)").message_primary
    assert "ST_PointOnSurface" in db.error(call, "LINESTRING(0 0, 1 1)").message_hint

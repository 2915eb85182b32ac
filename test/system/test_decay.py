"""Decay curves against their formulas, and fits against simulated journeys."""

import json

import numpy as np
import psycopg2
import pytest

from support import plane_distances, points, rossmo_curve

CURVES = [
    {"kind": "rossmo", "b": 700, "f": 3.5, "g": 2},
    {"kind": "linear", "scale": 6000},
    {"kind": "exponential", "scale": 1500},
    {"kind": "normal", "peak": 2000, "scale": 900},
    {"kind": "lognormal", "peak": 800, "shape": 0.7},
    {"kind": "truncated_exponential", "peak": 1200, "scale": 800},
    {"kind": "table", "distances": [0, 500, 2000, 5000], "values": [2, 8, 3, 0]},
]
each_curve = pytest.mark.parametrize("decay", CURVES, ids=lambda decay: decay["kind"])


def formula(decay, d):
    peak, scale = decay.get("peak"), decay.get("scale")
    return {
        "rossmo": lambda: rossmo_curve(d, decay["b"], decay["f"], decay["g"]),
        "linear": lambda: np.maximum(1 - d / scale, 0),
        "exponential": lambda: np.exp(-d / scale),
        "normal": lambda: np.exp(-((d - peak) / scale) ** 2 / 2),
        "lognormal": lambda: np.exp(-(np.log(d / peak) / decay["shape"]) ** 2 / 2),
        "truncated_exponential": lambda: np.where(d < peak, d / peak, np.exp((peak - d) / scale)),
        "table": lambda: np.interp(d, decay["distances"], decay["values"], right=0),
    }[decay["kind"]]()


RADII = np.geomspace(0.01, 1e9, 400000)


def within(decay):
    """The integral of r K(r) up to each of RADII."""
    return np.cumsum(RADII * formula(decay, RADII) * np.gradient(RADII))


def journeys(decay, count=20000):
    shares = within(decay)
    return np.interp(np.random.default_rng(5).uniform(size=count), shares / shares[-1], RADII)


def fit(db, distances, kind=None):
    return db.value("SELECT geoprof_fit_decay(%s::float8[], %s)", list(distances), kind)


@each_curve
def test_values_follow_the_formula(db, decay):
    distances = np.array([1, 300, 700, 1200, 2500, 4999, 7000.0])
    values = db.column("SELECT geoprof_decay_at(%s, d) FROM unnest(%s::float8[]) AS d",
                       json.dumps(decay), list(distances))
    np.testing.assert_allclose(values, formula(decay, distances), rtol=1e-10)


@each_curve
@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
def test_surface_sums_the_curve(db, decay, metric):
    events = np.random.default_rng(1).uniform(0, 6000, (9, 2))
    raster = db.raster(f"geoprof_surface({points(events)}, decay => %s, metric => %s, "
                       "scale => 'raw', cells => 5000)", json.dumps(decay), metric)
    exact = sum(formula(decay, plane_distances(event, raster.xs, raster.ys, metric))
                for event in events)
    np.testing.assert_allclose(raster.scores, exact, rtol=1e-5, atol=1e-9 * exact.max())


LOGARITHMS = {
    '{"kind": "exponential", "scale": 600}': lambda d: -d / 600,
    '{"kind": "exponential", "scale": 5}': lambda d: -d / 5,
    '{"kind": "exponential", "scale": 1e9}': lambda d: -d / 1e9,
    '{"kind": "normal", "scale": 600}': lambda d: -(d / 600)**2 / 2,
    '{"kind": "normal", "scale": 40, "peak": 300}': lambda d: -((d - 300) / 40)**2 / 2,
    '{"kind": "lognormal", "peak": 500, "shape": 0.05}': lambda d: -200 * np.log(d / 500)**2,
    '{"kind": "truncated_exponential", "peak": 300, "scale": 50}':
        lambda d: np.where(d < 300, np.log(d / 300), (300 - d) / 50),
    '{"kind": "linear", "scale": 9000}': lambda d: np.log(np.maximum(1 - d / 9000, 0)),
    '{"kind": "table", "distances": [0, 900, 9000], "values": [1, 1e-60, 0]}':
        lambda d: np.log(np.interp(d, [0, 900, 9000], [1, 1e-60, 0]))}


@pytest.mark.parametrize("decay", LOGARITHMS)
@pytest.mark.parametrize("combine", ["sum", "product", "geometric_mean"])
@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
def test_far_tails_keep_their_order(db, decay, combine, metric):
    events = np.random.default_rng(2).normal(0, 800, (26, 2))
    raster = db.raster(f"""geoprof_surface({points(events)}, decay => %s, combine => %s,
        metric => %s, area => ST_MakeEnvelope(-1e4, -1e4, 1e4, 1e4), cells => 6000)""",
                       decay, combine, metric)
    with np.errstate(divide="ignore"):
        terms = [LOGARITHMS[decay](plane_distances(event, raster.xs, raster.ys, metric))
                 for event in events]
    logs = {"sum": np.logaddexp.reduce(terms), "product": np.sum(terms, 0),
            "geometric_mean": np.mean(terms, 0)}[combine]
    inside = ~np.isnan(raster.scores)
    logs, scores = logs[inside] - logs[inside].max(), raster.scores[inside]
    assert np.array_equal(scores == 0, np.isinf(logs))
    logs, scores = logs[scores > 0], scores[scores > 0]
    np.testing.assert_allclose(scores[logs > -670], np.exp(logs[logs > -670]), rtol=3e-5)
    # No cell ties with, or beats, one that is clearly better.
    ordered = np.sort(logs)
    margin = 1e-4 * min(np.ptp(logs), 1) - 1e-9 * logs
    worse = np.searchsorted(ordered, logs - margin)
    best_so_far = np.maximum.accumulate(np.append(0, scores[np.argsort(logs)]))
    assert (best_so_far[worse] < scores).all()


@pytest.mark.parametrize("decay", CURVES[:-1], ids=lambda decay: decay["kind"])
def test_the_best_fit_recovers_kind_and_parameters(db, decay):
    fitted = fit(db, journeys(decay))
    del fitted["fit"]
    assert fitted == pytest.approx(decay, rel=0.06)


@each_curve
def test_the_reported_likelihood_is_that_of_the_distances(db, decay):
    distances = journeys(decay, 300)
    fitted = fit(db, distances, decay["kind"].upper())

    def likelihood(curve):
        return np.log(distances * formula(curve, distances) / within(curve)[-1]).sum()

    assert fitted["fit"]["log_likelihood"] == pytest.approx(likelihood(fitted), abs=0.02)
    assert decay["kind"] == "table" or likelihood(fitted) > likelihood(decay)
    assert db.value("SELECT geoprof_decay_at(%s, 900)", json.dumps(fitted)) > 0
    assert fit(db, distances[::-1], decay["kind"]) == fitted


def test_a_fitted_curve_is_used_with_the_metric_of_its_journeys(db):
    fitted = fit(db, journeys(CURVES[2], 300))
    plain = {key: value for key, value in fitted.items() if key != "fit"}

    def surface(decay, metric):
        return db.value(f"SELECT geoprof_surface({points([(0, 0), (900, 500)])}, decay => %s, "
                        "metric => %s, cells => 400)", json.dumps(decay), metric)

    assert surface(fitted, None) == surface(plain, "euclidean") != surface(plain, None)
    assert surface(fitted, "manhattan") == surface(plain | {"fit": 1}, None)


def test_a_curve_in_degrees_is_refused(db):
    error = db.error(f"""SELECT geoprof_surface({points([(10, 50), (10.02, 50.01)], 4326)},
                                                decay => geoprof_fit_decay('{{0.01,0.03,0.02}}',
                                                                           'exponential'))""")
    assert "look like degrees" in error.message_primary


def test_far_tails_keep_their_order_along_streets(db):
    raster = db.raster("""geoprof_network_surface(ARRAY[ST_Point(0, 0), ST_Point(50, 0)],
        $$SELECT 'LINESTRING(0 0, 10000 0)'::geometry AS geom$$, cell_size => 100,
        decay => '{"kind": "normal", "scale": 100}', area => ST_MakeEnvelope(0, -50, 1e4, 50))""")
    logs = np.logaddexp(-(raster.xs / 100)**2 / 2, -((raster.xs - 50) / 100)**2 / 2)
    (scores,) = raster.scores
    assert (np.diff(scores) < 0).all() and scores[-1] > 0
    np.testing.assert_allclose(scores[:35], np.exp(logs - logs[0])[:35], rtol=1e-5)


def test_a_fitted_table_follows_the_journeys(db):
    truth, fitted = within(CURVES[3]), within(fit(db, journeys(CURVES[3]), "table"))
    assert np.abs(fitted / fitted[-1] - truth / truth[-1]).max() < 0.015


@pytest.mark.parametrize("distances", [[1e-100, 1e100], [1e-100, 2e-100], [9e99, 1e100],
                                       [5, 5, 5, 5.001], [1] * 50 + [1e9]])
@pytest.mark.parametrize("kind", [None] + [decay["kind"] for decay in CURVES])
def test_any_fit_can_be_read_back(db, distances, kind):
    try:
        decay = fit(db, distances, kind)
    except psycopg2.errors.NumericValueOutOfRange as error:
        assert max(distances) == 1e100 and "too extreme" in error.pgerror  # at the limit on lengths
        return
    assert decay["kind"] == (kind or decay["kind"])
    for distance in set(distances):
        query = "SELECT geoprof_decay_at(%s, %s)", json.dumps(decay), distance
        if decay["kind"] == "rossmo":  # the one kind whose values may be past a float8's range
            b, f, g = (float(decay[key]) for key in "bfg")
            log = -f * np.log(distance) if distance > b else (
                (g - f) * np.log(b) - g * np.log(2 * b - distance))
            if abs(log) > 707:
                assert db.error(*query).sqlstate == "22003"
                continue
        with np.errstate(all="ignore"):
            exact = np.exp(log) if decay["kind"] == "rossmo" else formula(decay, np.array(distance))
        assert db.value(*query) == pytest.approx(float(exact), rel=1e-6, abs=1e-290)


@pytest.mark.parametrize("decay, complaint", [
    ('[]', "must be a JSON object"),
    ('{"scale": 1}', 'lacks the key "kind"'),
    ('{"kind": 3}', "must be a string"),
    ('{"kind": "linear", "scale": "9"}', '"scale" in decay takes only numbers'),
    ('{"kind": "linear", "scale": 1e999}', '"scale" in decay takes only numbers'),
    ('{"kind": "linear", "scale": 9, "peak": 1}', 'unknown key "peak"'),
    ('{"kind": "table", "distances": [1, 2], "values": [1]}', "2 distances but 1 values"),
    ('{"kind": "table", "distances": [2, 2], "values": [1, 1]}', "not above the one before"),
    ('{"kind": "table", "distances": [1, 2], "values": [0, 0]}', "every value"),
    ('{"kind": "table", "distances": [1, [2]], "values": [1, 1]}', "takes only numbers"),
    ('{"kind": "table", "distances": [], "values": []}', "at least two"),
    ('{"kind": "table", "distances": {}, "values": []}', "must be an array"),
])
def test_a_bad_decay_is_named(db, decay, complaint):
    error = db.error("SELECT geoprof_decay_at(%s, 1)", decay)
    assert error.sqlstate == "22023" and complaint in error.message_primary and error.message_hint

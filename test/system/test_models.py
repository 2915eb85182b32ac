"""A model given as a value: each study equals separate calls of that model on the same grid."""

import json

import numpy as np
import pytest

from support import best_ground, peak_of, points

GRID = "area => ST_Expand(ST_Point(0, 0), 6000), cell_size => 60"
DECAY = {"kind": "lognormal", "peak": 500, "shape": 0.8}
CALIBRATED = """(SELECT geoprof_calibrate(geoprof_simulate(home, 6, 400, seed), home)
                 FROM generate_series(1, 12) AS seed, ST_Point(0, 0) AS home)"""
MODELS = {
    "rossmo": ({"kind": "ROSSMO", "b": 400, "g": 2, "metric": "chebyshev"},
               "geoprof_surface({}, 400, g => 2, metric => 'chebyshev', {})"),
    "product": ({"kind": "rossmo", "b": 400, "combine": "product"},
                "geoprof_surface({}, 400, combine => 'product', {})"),
    "decay": ({"kind": "decay", "decay": DECAY},
              "geoprof_surface({}, decay => '{decay}', {})"),
    "bayes": ({"kind": "bayes"}, "geoprof_bayes({}, {})"),
    "calibrated": (None, "geoprof_bayes({}, '{model}', {})"),
    "forecast": ({"kind": "forecast"}, "geoprof_forecast({}, {})"),
    "mixture": ({"kind": "mixture", "sigma": 600, "seed": 2},
                "geoprof_mixture({}, 600, seed => 2, {})")}
SITES = np.random.default_rng(1).normal(0, 800, (8, 2))[[*range(8), 0]]


def series(left_out=None):
    return f"""ARRAY(SELECT geoprof_event(p, i, date '2024-01-01' + 9 * i::int)
                     FROM unnest({points(SITES)}) WITH ORDINALITY AS e(p, i)
                     WHERE i - 1 IS DISTINCT FROM {json.dumps(left_out)})"""


@pytest.fixture(params=MODELS)
def model(request, db):
    """Its JSON, and a function that gives its surface with an event left out."""
    value, call = MODELS[request.param]
    text = json.dumps(value or db.value(f"SELECT {CALIBRATED}"))
    return text, lambda left_out=None: db.raster(
        call.format(series(left_out), GRID, decay=json.dumps(DECAY), model=text))


def test_jackknife_and_stability_equal_separate_calls(db, model):
    text, surface = model
    full, parts = surface(), [surface(i) for i in range(len(SITES))]
    size = 0.05 * db.value(f"SELECT ST_Area(geoprof_area({series()}, (%s::jsonb -> 'b')::float8, "
                           "%s::jsonb ->> 'metric'))", text, text)
    best, zones = best_ground(full, size), [best_ground(part, size) for part in parts]
    rows = db.rows(f"""SELECT id::int, peak_shift, overlap
                       FROM geoprof_jackknife({series()}, model => %s, {GRID})""", text)
    assert np.array(rows) == pytest.approx(np.array([
        (i + 1, np.hypot(*(peak_of(part) - peak_of(full))),
         (zone & best).sum() / (zone | best).sum())
        for i, (part, zone) in enumerate(zip(parts, zones))]), abs=1e-9)
    shares = db.raster(f"geoprof_stability({series()}, model => %s, {GRID})", text).scores
    np.testing.assert_allclose(shares, np.mean(zones, axis=0), atol=1e-7)


def test_scores_at_places_and_the_tests_against_chance_are_the_surface_s(db, model):
    text, surface = model
    full = surface()
    peak = peak_of(full)
    cells = [(100, 100), (90, 112), (120, 80)]
    scores = np.array(db.column(
        f"SELECT geoprof_score_at({series()}, p, model => %s) FROM unnest("
        f"{points([peak, *((full.xs[j], full.ys[i]) for i, j in cells)])}) AS p", text))
    assert scores[1:] / scores[0] == pytest.approx([full.scores[cell] for cell in cells], rel=0.02)
    tests = {row.statistic: row for row in db.rows(
        f"SELECT * FROM geoprof_significance({series()}, ST_Point(%s, %s), model => %s, {GRID}, "
        "runs => 19)", *peak, text)}
    assert tests["anchor_score"].observed == pytest.approx(scores[0])
    assert tests["peak_score"].observed == pytest.approx(scores[0], rel=0.02)
    assert tests["peak_score"].p_value == 0.05


@pytest.mark.parametrize("kind", ["bayes", "forecast", "mixture"])
def test_a_probability_model_scores_a_density_per_square_metre(db, kind):
    """Summed over rings that widen outward."""
    assert db.value(f"""
        SELECT sum(geoprof_score_at(e, ST_Point(r * cos(a), r * sin(a)), model => %s) * r * r)
               * 0.2 * pi() / 12
        FROM (SELECT {series()} OFFSET 0) AS s(e), generate_series(0, 50) i,
             exp(3 + 0.2 * i::float8) r, generate_series(0, 23) j,
             LATERAL (SELECT (j + i / 2.0) * pi() / 12) AS turn(a)""",
                    json.dumps({"kind": kind})) == pytest.approx(1, abs=0.06)


def test_what_is_too_thin_without_an_event_has_no_influence_to_show(db):
    assert db.column("""SELECT overlap IS NULL FROM geoprof_jackknife(
        ARRAY[ST_Point(0, 0), ST_Point(0, 0), ST_Point(900, 0)], model => '{"kind": "bayes"}')
        """) == [False, False, True]


@pytest.mark.parametrize("text", ["NULL", """'{"kind": "bayes"}'"""])
def test_empty_ground_does_not_make_a_series_look_steady(db, text):
    query = f"SELECT avg(overlap) FROM geoprof_jackknife({series()}, model => {text}, area => %s)"
    own, wide = (db.value(query % area) for area in ("NULL", "ST_Expand(ST_Point(0, 0), 15000)"))
    assert wide == pytest.approx(own, abs=0.07)

"""The probability surfaces against closed forms, brute force and known anchors."""

import copy
import json

import numpy as np
import pytest

import backtest
from backtest import geometric_mean, level, search_area, surface
from support import manual_block, plane_distances, points

EVENTS = np.random.default_rng(3).standard_t(3, (11, 2)) * 1500
AREA = "ST_MakeEnvelope(-9000, -9000, 9000, 9000)"

# A model as release 1 stored it. Every later release must give it the same meaning.
VERSION_1 = {
    "version": 1, "series": 40, "usual_spread": 3000,
    "center": {"share": 0.4, "events": 5, "tails": 3, "least_scale": 0.2},
    "anchor": {"width": 0.3, "locality": 0.5, "tails": 1.5, "wide_share": 0.2, "wide_width": 2,
               "pull": 0.6},
    "next_event": {"width": 0.5, "locality": 0.8, "tails": 4, "wide_share": 0.3, "wide_width": 1,
                   "pull": 0.1},
}


def changed(part, **values):
    model = copy.deepcopy(VERSION_1)
    (model[part] if part else model).update(values)
    return model


def mapped(db, function, model, weights=""):
    return db.raster(f"{function}({points(EVENTS)}, %s, {weights} area => {AREA}, cells => 10000)",
                     json.dumps(model))


class Manual:
    """The model as docs/bayes.md defines it, in metres and by brute force."""

    def __init__(self, model, weights, events=EVENTS):
        self.model, self.events, self.shares = model, events, weights / weights.sum()
        self.center = events.mean(axis=0)
        for _ in range(2000):
            pulls = weights / np.maximum(np.linalg.norm(events - self.center, axis=1), 1e-9)
            self.center = pulls @ events / pulls.sum()
        self.spread = np.sqrt(np.linalg.norm(events - self.center, axis=1)).mean() ** 2

    def kernels(self, part, xs, ys):
        own = self.model[part]
        unit = self.spread ** (1 - own["pull"]) * self.model["usual_spread"] ** own["pull"]
        gaps = np.linalg.norm(self.events[:, np.newaxis] - self.events, axis=2)
        spacings = np.sort(gaps)[:, 1:3].mean(1)
        widths = own["width"] * unit * ((spacings + self.spread / 1000) / unit) ** own["locality"]
        return sum(
            mass * own["tails"] / (2 * np.pi * width ** 2)
            / np.hypot(1, plane_distances(at, xs, ys, "euclidean") / width) ** (own["tails"] + 2)
            for at, width, mass in zip([*self.events, self.center],
                                       [*widths, own["wide_width"] * unit],
                                       [*(1 - own["wide_share"]) * self.shares, own["wide_share"]]))

    def likelihood(self, xs, ys):
        own = self.model["center"]
        squares = np.array([plane_distances(at, xs, ys, "euclidean") ** 2
                            for at in self.events])
        squares /= own["tails"] * self.spread ** 2
        return sum(np.exp(
            -own["events"] * (own["tails"] / 2 + 1)
            * np.tensordot(self.shares, np.log1p(squares / s ** 2), 1)
            - 2 * own["events"] * np.log(s) - (own["least_scale"] / s) ** 2)
            for s in np.geomspace(0.02, 100, 60))

    def anchor(self, xs, ys):
        wide = np.arange(-30000, 30000, 300.0)
        center = self.likelihood(xs, ys) / (self.likelihood(wide, wide).sum() * 300 ** 2)
        share = self.model["center"]["share"]
        return share * center + (1 - share) * self.kernels("anchor", xs, ys)


def assert_proportional(raster, expected, tolerance):
    np.testing.assert_allclose(raster.scores, expected / expected.max(), rtol=tolerance)


def test_the_normal_model_has_olearys_closed_form(db):
    raster = mapped(db, "geoprof_bayes",
                    changed("center", share=1, events=100, tails=10000, least_scale=0.01))
    n, mean = len(EVENTS), EVENTS.mean(axis=0)
    squares = plane_distances(mean, raster.xs, raster.ys, "euclidean") ** 2
    exact = (1 + n * squares / ((EVENTS - mean) ** 2).sum()) ** -n
    np.testing.assert_allclose(raster.scores, exact / exact.max(), rtol=0.02, atol=1e-6)


@pytest.mark.parametrize("gap", [0, 8000])
def test_a_long_series_has_the_centre_of_its_single_sites(db, gap):
    events = np.random.default_rng(8).standard_t(3, (2400, 2)) * 1000
    events[::3, 0] += gap
    model = changed("center", share=1)
    raster = db.raster(f"geoprof_bayes({points(events)}, %s, cell_size => 100, "
                       "area => ST_MakeEnvelope(-1500, -100, 9000, 100))", json.dumps(model))
    exact = Manual(model, np.ones(len(events)), events).likelihood(raster.xs, raster.ys)
    np.testing.assert_allclose(raster.scores, exact / exact.max(), rtol=0.01, atol=1e-3)


def test_a_version_1_model_keeps_its_meaning(db):
    weights = np.linspace(1, 2, len(EVENTS))
    raster = mapped(db, "geoprof_bayes", VERSION_1, f"weights => ARRAY{list(weights)},")
    assert_proportional(raster, Manual(VERSION_1, weights).anchor(raster.xs, raster.ys), 0.005)
    raster = mapped(db, "geoprof_forecast", VERSION_1)
    manual = Manual(VERSION_1, np.ones(len(EVENTS)))
    assert_proportional(raster, manual.kernels("next_event", raster.xs, raster.ys), 1e-4)


@pytest.mark.parametrize("function", ["geoprof_bayes", "geoprof_forecast"])
def test_the_manual_shows_the_default_model(db, function):
    shown = json.loads(manual_block("bayes", '"series": 0'))
    assert (mapped(db, function, shown).scores == db.raster(
        f"{function}({points(EVENTS)}, area => {AREA}, cells => 10000)").scores).all()


def test_the_default_area_holds_nearly_all_the_probability(db):
    raster = db.raster(f"geoprof_bayes({points(EVENTS)}, %s, cells => 20000)",
                       json.dumps(VERSION_1))
    density = Manual(VERSION_1, np.ones(len(EVENTS))).anchor(raster.xs, raster.ys)
    assert 0.975 < density.sum() * raster.cell_width ** 2 < 1


@pytest.mark.parametrize("function", ["geoprof_bayes", "geoprof_forecast", "geoprof_mixture"])
def test_order_threads_and_srid_do_not_matter(own_db, function):
    places = EVENTS + (696000, 6000000)  # astride the antimeridian in UTM zone 60

    def scores(events):
        return own_db.raster(f"{function}({events}, cells => 3000)").scores

    first = scores(points(places, 32660))
    own_db.execute("SET geoprof.max_threads = 1")
    assert (scores(points(places[::-1], 32660)) == first).all()

    def zone_area(srid):
        return own_db.value(f"""
            SELECT area FROM geoprof_zones({function}(ARRAY(
                SELECT ST_Transform(g, {srid}) FROM unnest({points(places, 32660)}) AS g)),
                '{{0.75}}', 'mass')""")

    assert [zone_area(4326), zone_area(3832)] == pytest.approx([zone_area(32660)] * 2, rel=0.08)


@pytest.mark.parametrize("function", ["geoprof_bayes", "geoprof_forecast", "geoprof_mixture"])
def test_a_stray_is_refused_unless_the_area_is_given(db, function):
    places = EVENTS + (500000, 4000000)
    with_stray = points([*places, (4000000, 500000)], 32618)
    assert "element 12" in db.error(f"SELECT {function}({with_stray})").message_primary
    area = "area => ST_MakeEnvelope(490000, 3990000, 510000, 4010000, 32618)"
    assert db.value(f"SELECT ST_Distance(geoprof_peak({function}({with_stray}, {area})),"
                    f"geoprof_peak({function}({points(places, 32618)}, {area})))") < 1000


@pytest.mark.parametrize("model, complaint", [
    ([], "must be a JSON object"),
    ({"kind": "linear", "scale": 5}, 'lacks the key "version"'),
    (changed(None, version=2, novelty=1), "has version 2"),
    (changed(None, center=None), 'lacks the key "center"'),
    (changed(None, anchor=[1]), "must be an object"),
    (changed("anchor", widht=1), 'model.anchor has the unknown key "widht"'),
    (changed("center", share=1.5), '"share" in model.center takes only numbers from 0 to 1'),
])
def test_a_damaged_model_is_named(db, model, complaint):
    error = db.error(f"SELECT geoprof_bayes({points(EVENTS)}, %s)", json.dumps(model))
    assert error.sqlstate == "22023" and complaint in error.message_primary and error.message_hint


@pytest.mark.parametrize("shape", backtest.SHAPES)
def test_the_default_90_percent_zone_holds_most_anchors(db, shape):
    levels = [level(db, "geoprof_bayes", case) for case in backtest.simulated(shape, 60, seed=1)]
    assert np.mean(np.less(levels, 0.9)) >= 0.8


def test_calibration_makes_the_zones_honest(db):
    model = backtest.calibrated(db, backtest.simulated("normal", 200, seed=2))
    levels = np.array([level(db, "geoprof_bayes", case, model)
                       for case in backtest.simulated("normal", 300, seed=3)])
    assert 0.43 <= np.mean(levels < 0.5) <= 0.57 and 0.84 <= np.mean(levels < 0.9) <= 0.96


def test_calibration_ignores_order_and_unusable_rows(db):
    cases = backtest.simulated("haunts", 30, seed=4)
    model = backtest.calibrated(db, cases)
    for case in cases:
        case.events = case.events[::-1]
    backtest.load_solved(db, cases[::-1])
    db.execute(f"""INSERT INTO solved VALUES (0, NULL, 'POINT(1 1)'), (0, {cases[0].array}, NULL),
                   (0, {points([(1, 1), (1, 1)])}, 'POINT(2 2)'),
                   (0, {points(EVENTS + (5e5, 4e6), 32618)}, 'SRID=32618;POINT(0 0)')""")
    assert db.column("SELECT quote_literal(geoprof_calibrate(events, anchor) OVER ()) FROM solved"
                     )[-1] == model
    assert "anchor is at (0, 0)" in db.notices[-1]


def test_calibration_can_be_cancelled(own_db):
    backtest.load_solved(own_db, backtest.simulated("normal", 300, seed=5))
    own_db.execute("SET statement_timeout = 200")
    assert own_db.error("SELECT geoprof_calibrate(events, anchor) FROM solved, "
                        "generate_series(1, 50)").sqlstate == "57014"


def test_calibrated_bayes_beats_its_rivals_on_trips(db, real_data):
    cases = backtest.trips()
    model_of = backtest.cross_validated(db, cases)
    ours = geometric_mean([search_area(surface(db, "geoprof_bayes", case, model_of(case)),
                                       case.answer) for case in cases])
    rivals = [backtest.rival_areas(db, case) for case in cases]
    assert ours <= 0.55 * geometric_mean([areas["Rossmo"] for areas in rivals])
    assert ours < geometric_mean([areas["ring search"] for areas in rivals])
    levels = np.array([level(db, "geoprof_bayes", case, model_of(case)) for case in cases])
    assert 0.43 <= np.mean(levels < 0.5) <= 0.57 and 0.84 <= np.mean(levels < 0.9) <= 0.96
    assert np.mean([level(db, "geoprof_bayes", case) < 0.9 for case in cases]) >= 0.8


def test_the_default_model_finds_both_murderers(db, real_data):
    for case in backtest.murders(db).values():
        assert level(db, "geoprof_bayes", case) < 0.9
        assert (search_area(surface(db, "geoprof_bayes", case), case.answer)
                < 1.5 * backtest.rival_areas(db, case)["Rossmo"])


def test_the_forecast_beats_scotts_kernel_density_on_trips(db, real_data):
    cases = backtest.trips(next_event=True)[::2]
    rasters = [surface(db, "geoprof_forecast", case) for case in cases]
    assert geometric_mean([search_area(raster, case.answer) / backtest.scott_area(raster, case)
                           for raster, case in zip(rasters, cases)]) < 1

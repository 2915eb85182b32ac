"""The probability surfaces against closed forms, brute force and known anchors."""

import copy
import dataclasses
import json

import numpy as np
import pytest
import scipy.stats

import backtest
import solved_series
from backtest import geometric_mean, level, search_area, surface
from model_trials import cross_validated
from solved_series import DatedCase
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

VERSION_2 = {
    "version": 2, "series": 40, "usual_spread": 3000, "usual_journey": 2000,
    "cluster": {"share": 0.4, "width": 1.2, "sharpness": 3, "growth": 0.4, "pull": 0.3,
                "repeats": 0.8, "crowding": -0.6, "recency": -0.4},
    "anchor": {**VERSION_1["anchor"], "wide_sites": 2, "drift": 0.3, "repeats": 0.4,
               "crowding": 0.9, "recency": 0.5},
    "next_event": {**VERSION_1["next_event"], "wide_sites": 4, "drift": 0.8, "repeats": 1.3,
                   "crowding": -0.3, "recency": 1.2},
    "one_site": {"width": 0.4, "tails": 3, "wide_share": 0.3, "wide_width": 2},
}

# Of EVENTS, with a tie and two unknown.
DAYS = np.array([4, 0, 30, np.nan, 12, 12, 400, 7, np.nan, 29, 2])


def dated(events, days, answer=None, series=0):
    return DatedCase(series, events, answer, 0,
                     np.datetime64("2020-01-01") + np.array(days).astype("timedelta64[D]"))


def changed(part, original=VERSION_1, **values):
    model = copy.deepcopy(original)
    (model[part] if part else model).update(values)
    return model


def mapped(db, function, model, weights=""):
    return db.raster(f"{function}({points(EVENTS)}, %s, {weights} area => {AREA}, cells => 10000)",
                     json.dumps(model))


def student(at, width, tails, xs, ys):
    return (tails / (2 * np.pi * width ** 2)
            / np.hypot(1, plane_distances(at, xs, ys, "euclidean") / width) ** (tails + 2))


class Manual:
    """The model as docs/bayes.md defines it, in metres and by brute force."""

    def __init__(self, model, weights, events=EVENTS, days=None):
        self.model, self.events, self.shares = model, events, weights / weights.sum()
        self.days = np.zeros(len(events)) if days is None else days
        self.center = events.mean(axis=0)
        for _ in range(2000):
            pulls = weights / np.maximum(np.linalg.norm(events - self.center, axis=1), 1e-9)
            self.center = pulls @ events / pulls.sum()
        self.spread = np.sqrt(np.linalg.norm(events - self.center, axis=1)).mean() ** 2

    def unit(self, own):
        return self.spread ** (1 - own["pull"]) * self.model["usual_spread"] ** own["pull"]

    def gaps(self):
        return np.linalg.norm(self.events[:, np.newaxis] - self.events, axis=2)

    def emphasis(self, own):
        crowding = ((1 + (2 * self.gaps() / self.spread) ** 2) ** -2).sum(axis=1)
        recency = (1.0 + (self.days[:, np.newaxis] < self.days).sum(axis=1)) ** -own["recency"]
        recency[np.isnan(self.days)] = recency[~np.isnan(self.days)].mean()
        counts = self.shares ** own["repeats"] * crowding ** own["crowding"] * recency
        return counts / counts.sum()

    def kernels(self, part, xs, ys):
        own = {"wide_sites": 0, "drift": 0, "repeats": 1, "crowding": 0, "recency": 0,
               **self.model[part]}
        unit, shares, n = self.unit(own), self.emphasis(own), len(self.events)
        spacings = np.sort(self.gaps())[:, 1:3].mean(1)
        widths = own["width"] * unit * ((spacings + self.spread / 1000) / unit) ** own["locality"]
        near = (1 - own["wide_share"]) * n / (n + own["wide_sites"])
        middle = self.center + own["drift"] * (shares @ self.events - self.center)
        return sum(mass * student(at, width, own["tails"], xs, ys) for at, width, mass in zip(
            [*self.events, middle], [*widths, own["wide_width"] * unit],
            [*near * shares, 1 - near]))

    def cluster(self, xs, ys):
        own = self.model["cluster"]
        density = sum(share * student(at, own["width"] * self.unit(own), 2, xs, ys)
                      for at, share in zip(self.events, self.emphasis(own)))
        return density ** (
            1 + own["sharpness"] * (min(len(self.events), 50) / 10) ** own["growth"])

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
        name, part = (("center", self.likelihood) if self.model["version"] == 1
                      else ("cluster", self.cluster))
        share = self.model[name]["share"]
        return (share * part(xs, ys) / (part(wide, wide).sum() * 300 ** 2)
                + (1 - share) * self.kernels("anchor", xs, ys))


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


def test_a_version_1_model_keeps_far_sites_and_near_duplicates_as_they_are(db):
    events = np.vstack([EVENTS, EVENTS[:3] + 0.5, (90000, 0)])
    raster = db.raster(f"geoprof_forecast({dated(events, np.arange(15)).array}, %s, "
                       "cell_size => 20, area => ST_MakeEnvelope(-3000, -3000, 3000, 3000))",
                       json.dumps(changed("next_event", locality=0.3)))
    manual = Manual(changed("next_event", locality=0.3), np.ones(15), events)
    assert_proportional(raster, manual.kernels("next_event", raster.xs, raster.ys), 1e-4)


def test_a_version_2_model_is_the_manuals_formula(db):
    repeats = np.array([1, 3, 1, 1, 2, 1, 1, 1, 1, 5, 1])
    events = dated(EVENTS.repeat(repeats, axis=0), DAYS.repeat(repeats)).array
    manual = Manual(VERSION_2, repeats, days=DAYS)
    call = f"({events}, %s, area => {AREA}, cells => 10000)", json.dumps(VERSION_2)
    raster = db.raster("geoprof_bayes" + call[0], call[1])
    assert_proportional(raster, manual.anchor(raster.xs, raster.ys), 0.003)
    raster = db.raster("geoprof_forecast" + call[0], call[1])
    assert_proportional(raster, manual.kernels("next_event", raster.xs, raster.ys), 1e-4)
    for x, y in (300, -700), (25000, 9000):
        assert db.value(f"SELECT geoprof_score_at({events}, ST_Point({x}, {y}), model => %s)",
                        call[1]) == pytest.approx(
            manual.anchor(np.array([x]), np.array([y])).item(), rel=0.003)


def test_a_long_series_has_the_cluster_of_its_single_sites(db):
    events = np.random.default_rng(8).standard_t(5, (2400, 2)) * 1000
    events[::3, 0] += 6000
    model = changed("cluster", VERSION_2, share=1)
    raster = db.raster(f"geoprof_bayes({points(events)}, %s, cell_size => 100, "
                       "area => ST_MakeEnvelope(-1500, -100, 9000, 100))", json.dumps(model))
    exact = Manual(model, np.ones(len(events)), events).cluster(raster.xs, raster.ys)
    np.testing.assert_allclose(raster.scores, exact / exact.max(), rtol=0.01, atol=2e-3)


def test_one_site_needs_a_calibrated_model_and_has_its_two_kernels(db):
    site = points([(100, 200)] * 2)
    assert db.raster(f"geoprof_bayes({site})") is None
    assert db.raster(f"geoprof_bayes({site}, %s)", json.dumps(VERSION_1)) is None
    raster = db.raster(f"geoprof_bayes({site}, %s)", json.dumps(VERSION_2))
    exact = sum(mass * student((100, 200), width, 3, raster.xs, raster.ys)
                for mass, width in ((0.7, 800), (0.3, 4000)))
    assert_proportional(raster, exact, 1e-4)
    assert 0.98 < exact.sum() * raster.cell_width ** 2 < 1


@pytest.mark.parametrize("count", [6, 12, 40])
def test_the_anchor_of_a_ring_of_sites_is_likeliest_in_its_middle(db, count):
    ring = backtest.steps(None, np.full(count, 1000), np.arange(count) * 2 * np.pi / count)
    assert db.value(f"SELECT ST_Distance(geoprof_peak(geoprof_bayes({points(ring)})), "
                    "'POINT(0 0)')") < 200


def test_the_main_cluster_of_a_long_series_is_searched_before_its_lone_sites(db):
    random = np.random.default_rng(9)
    lone = backtest.steps(random, random.uniform(8000, 20000, 15))
    raster = db.raster(f"geoprof_bayes({points([*random.normal(0, 2000, (30, 2)), *lone])})")
    assert search_area(raster, (1500, 1500)) < min(search_area(raster, site) for site in lone)


@pytest.mark.parametrize("function", ["geoprof_bayes", "geoprof_forecast"])
def test_times_that_put_nothing_in_order_change_nothing(db, function):
    def scores(events):
        return db.raster(f"{function}({events}, %s, cells => 2000)", json.dumps(VERSION_2)).scores

    for days in [np.nan] * 11, [5] * 11, [5] + [np.nan] * 10:
        assert (scores(dated(EVENTS, days).array) == scores(points(EVENTS))).all()


@pytest.mark.parametrize("function", ["geoprof_bayes", "geoprof_forecast"])
def test_the_manual_shows_the_default_model(db, function):
    shown = json.loads(manual_block("bayes", '"series": 0'))
    assert (mapped(db, function, shown).scores == db.raster(
        f"{function}({points(EVENTS)}, area => {AREA}, cells => 10000)").scores).all()


@pytest.mark.parametrize("model", [
    VERSION_1, VERSION_2, changed("cluster", VERSION_2, share=1),
    changed("cluster", VERSION_2, share=1, width=6, sharpness=16)])
def test_the_default_area_holds_nearly_all_the_probability(db, model):
    raster = db.raster(f"geoprof_bayes({points(EVENTS)}, %s, cells => 90000)", json.dumps(model))
    density = Manual(model, np.ones(len(EVENTS))).anchor(raster.xs, raster.ys)
    assert 0.975 < density.sum() * raster.cell_width ** 2 < 1.001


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
    ({"kind": "linear", "scale": 5}, 'of the kind "linear"'),
    (changed(None, version=3, novelty=1), "has version 3"),
    (changed(None, version=2), 'has the unknown key "center"'),
    (changed("anchor", recency=1), 'model.anchor has the unknown key "recency"'),
    (changed(None, VERSION_2, one_site=None), 'lacks the key "one_site"'),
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
    model = solved_series.calibrated(db, backtest.simulated("normal", 200, seed=2))
    levels = np.array([level(db, "geoprof_bayes", case, model)
                       for case in backtest.simulated("normal", 300, seed=3)])
    assert 0.43 <= np.mean(levels < 0.5) <= 0.57 and 0.84 <= np.mean(levels < 0.9) <= 0.96


def test_calibration_ignores_order_and_unusable_rows(db):
    cases = backtest.simulated("haunts", 30, seed=4)
    model = solved_series.calibrated(db, cases)
    for case in cases:
        case.events = case.events[::-1]
    backtest.load_solved(db, cases[::-1])
    db.execute(f"""INSERT INTO solved VALUES (0, NULL, 'POINT(1 1)'), (0, {cases[0].array}, NULL),
                   (0, {points(EVENTS + (5e5, 4e6), 32618)}, 'SRID=32618;POINT(0 0)')""")
    assert db.column("SELECT quote_literal(geoprof_calibrate(events, anchor) OVER ()) FROM solved"
                     )[-1] == model
    assert "anchor is at (0, 0)" in db.notices[-1]


def test_single_crimes_calibrate_honest_zones_for_one_site(db):
    random = np.random.default_rng(6)
    model = solved_series.calibrated(db, [
        backtest.Case(0, site[np.newaxis], np.zeros(2))
        for site in backtest.steps(random, random.lognormal(7, 1, 2000))])
    assert json.loads(model[1:-1])["series"] == 2000
    areas = db.column(f"SELECT area FROM geoprof_zones(geoprof_bayes({points([(0, 0)])}, {model}), "
                      "'{0.5, 0.9}', 'mass', nested => true) ORDER BY area")
    held = scipy.stats.norm.cdf(np.log(np.sqrt(np.divide(areas, np.pi))), 7)
    assert held == pytest.approx([0.5, 0.9], abs=0.03)


def walks(count, seed, drifting):
    """Dated series of eight sites in a random order, with the ninth for an answer."""
    random = np.random.default_rng(seed)
    cases = []
    for series in range(count):
        places, order = random.normal(0, 500, (9, 2)), random.permutation(8)
        places = places.cumsum(axis=0) if drifting else places
        cases.append(dated(places[order], 3 * order, places[8], series))
    return cases


def forecast_ratio(db, cases, model, rival_model):
    return geometric_mean([
        search_area(surface(db, "geoprof_forecast", case, model), case.answer)
        / search_area(surface(db, "geoprof_forecast", case.undated, rival_model), case.answer)
        for case in cases])


@pytest.mark.parametrize("drifting", [True, False])
def test_calibration_learns_how_much_recent_events_count_without_anchors(db, drifting):
    model = solved_series.calibrated(
        db, [dataclasses.replace(case, answer=None) for case in walks(100, 7, drifting)])
    recency = json.loads(model[1:-1])["next_event"]["recency"]
    assert recency > 1.5 if drifting else abs(recency) < 0.3
    assert forecast_ratio(db, walks(60, 8, drifting), model, model) < (0.6 if drifting else 1.1)


def test_dated_calibration_ignores_order(db):
    cases = walks(20, 9, True)
    assert solved_series.calibrated(db, cases) == solved_series.calibrated(db, [
        dataclasses.replace(case, events=case.events[::-1], times=case.times[::-1])
        for case in cases[::-1]])


def test_a_partly_dated_series_is_forecast_no_worse_than_an_undated_one(db):
    cases = walks(100, 10, True)
    for case in cases:
        case.times[::2] = np.datetime64("NaT")
    assert forecast_ratio(db, cases, "NULL", "NULL") < 1


def test_times_shrink_the_search_for_the_next_burglary(db, real_data):
    assert forecast_ratio(db, solved_series.israel()[1], "NULL", "NULL") < 0.9


def test_calibration_can_be_cancelled(own_db):
    backtest.load_solved(own_db, backtest.simulated("normal", 300, seed=5))
    own_db.execute("SET statement_timeout = 200")
    assert own_db.error("SELECT geoprof_calibrate(events, anchor) FROM solved, "
                        "generate_series(1, 50)").sqlstate == "57014"


def test_calibrated_bayes_beats_its_rivals_on_trips(db, real_data):
    cases = backtest.trips()
    model_of = cross_validated(db, cases)
    ours = geometric_mean([search_area(surface(db, "geoprof_bayes", case, model_of(case)),
                                       case.answer) for case in cases])
    rivals = [backtest.rival_areas(db, case) for case in cases]
    assert ours <= 0.55 * geometric_mean([areas["Rossmo"] for areas in rivals])
    assert ours < geometric_mean([areas["ring search"] for areas in rivals])
    levels = np.array([level(db, "geoprof_bayes", case, model_of(case)) for case in cases])
    assert 0.43 <= np.mean(levels < 0.5) <= 0.57 and 0.84 <= np.mean(levels < 0.9) <= 0.96
    assert np.mean([level(db, "geoprof_bayes", case) < 0.9 for case in cases]) >= 0.8


def test_the_default_model_finds_the_murderers(db, real_data):
    cases = solved_series.murders(db)
    assert all(level(db, "geoprof_bayes", case) < 0.9 for case in cases)
    assert geometric_mean([search_area(surface(db, "geoprof_bayes", case), case.answer)
                           / backtest.rival_areas(db, case)["Rossmo"] for case in cases]) < 1.5


def test_the_forecast_beats_scotts_kernel_density_on_trips(db, real_data):
    cases = backtest.trips(next_event=True)[::2]
    rasters = [surface(db, "geoprof_forecast", case) for case in cases]
    assert geometric_mean([search_area(raster, case.answer) / backtest.scott_area(raster, case)
                           for raster, case in zip(rasters, cases)]) < 1

"""Offender types, against scikit-learn and on Rengert's four patterns."""

import json

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

import backtest
from support import points

AREA = "area => ST_MakeEnvelope(-9000, -9000, 9000, 9000), cells => 2500"


def statistics(sites):
    """As docs/solved-cases.md defines them."""
    median = minimize(lambda center: np.hypot(*(sites - center).T).sum(), sites.mean(axis=0),
                      method="Nelder-Mead", options={"xatol": 1e-5, "fatol": 1e-9}).x
    distances = np.hypot(*(sites - median).T)
    nearest = np.sort(cdist(sites, sites))[:, 1]
    variances, axes = np.linalg.eigh(np.cov(sites.T, bias=True))
    along = (sites - sites.mean(axis=0)) @ axes[:, 1]
    return [np.log(len(sites)), np.log(nearest.mean()), np.log(distances.mean()),
            -np.log(0.05 + np.sqrt(variances[0] / variances[1])),
            np.log(nearest.mean()) - np.log(nearest).mean(),
            np.log(0.1 + distances / distances.mean()).mean(),
            np.hypot(*(median - sites.mean(axis=0))) / distances.mean(),
            np.log(np.mean(along ** 4) / variances[1] ** 2)]


def shifted(random, kind):
    """Two types that differ in their means alone."""
    return random.normal(size=(random.integers(7, 16), 2)) * 500 * random.lognormal(kind * 0.8, 0.4)


def widened(random, kind):
    """Two types that differ in how much they vary."""
    return random.normal(size=(random.integers(7, 16), 2)) * 500 * random.lognormal(0, kind * 1.5)


def calibrated(db, series, labels):
    rows = ", ".join(f"({points(sites)}, %s)" for sites in series)
    return db.value(f"SELECT geoprof_calibrate(events, ST_Point(0, 0), type::text) "
                    f"FROM (VALUES {rows}) AS solved(events, type)", *labels)


def classified(db, sites, model):
    return dict(db.rows(f"SELECT * FROM geoprof_classify({points(sites)}, %s)", json.dumps(model)))


@pytest.fixture(scope="module")
def solved():
    random = np.random.default_rng(1)
    return [shifted(random, i % 2) for i in range(40)], ["near", "far"] * 20


@pytest.fixture(scope="module")
def model(db, solved):
    return calibrated(db, *solved)


@pytest.mark.parametrize("draw, form", [(shifted, "lda"), (widened, "qda")])
def test_the_better_discriminant_is_chosen_and_equals_scikit_learn(db, draw, form):
    random = np.random.default_rng(2)
    kinds = (np.arange(120) % 3 == 0).astype(int)
    series = [draw(random, kind) for kind in kinds]
    model = calibrated(db, series, kinds.tolist())
    chosen = model["discriminant"]
    assert chosen["form"] == form

    features = np.array([statistics(sites) for sites in series])
    residuals = features - np.array([features[kinds == k].mean(axis=0) for k in (0, 1)])[kinds]
    assert residuals.std(axis=0).min() > 0.05  # the least that counts
    scaled = features / residuals.std(axis=0)
    if form == "qda":
        oracle = QuadraticDiscriminantAnalysis(reg_param=chosen["shrinkage"])
    else:
        oracle = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=chosen["shrinkage"])
    oracle.fit(scaled, kinds)
    for sites in (draw(random, i % 2) for i in range(15)):
        kept = np.clip(statistics(sites), features.min(axis=0), features.max(axis=0))
        odds = np.exp(oracle.decision_function([kept / residuals.std(axis=0)])[0].clip(-500, 500))
        odds = (2 * odds) ** chosen["power"] / 2
        assert classified(db, sites, model)["1"] == pytest.approx(
            (120 * odds / (1 + odds) + 1 / 3) / 121, abs=2e-3)


def test_rengerts_patterns_are_told_apart_with_honest_probabilities(db):
    db.execute(f"CREATE TABLE patterns AS {backtest.rengert(400)}")
    right, claimed = backtest.classify_patterns(db, 100)
    assert right.mean() > 0.8
    for band in (claimed < 0.8, (claimed >= 0.8) & (claimed < 0.95), claimed >= 0.95):
        assert right[band].mean() == pytest.approx(claimed[band].mean(), abs=0.07)


@pytest.mark.parametrize("count", [4, 12, 40])
def test_labels_that_mean_nothing_give_no_confidence(db, count):
    random = np.random.default_rng(count)
    gaps = []
    for _ in range(4):
        series = [shifted(random, 0) for _ in range(count)]
        model = calibrated(db, series, ["a", "b"] * (count // 2))
        gaps += [abs(classified(db, shifted(random, 0), model)["a"] - 0.5) for _ in range(10)]
    assert np.mean(gaps) < 0.1


def test_the_surface_mixes_the_types_by_their_probabilities(db, model):
    sites = np.random.default_rng(3).normal(size=(9, 2)) * 560
    shares = classified(db, sites, model)
    assert sum(shares.values()) == pytest.approx(1) and min(shares.values()) > 0.1

    def density(model, place):
        return db.value(f"SELECT geoprof_score_at({points(sites)}, ST_Point{place}, model => %s)",
                        json.dumps(model))

    mixed = db.raster(f"geoprof_bayes({points(sites)}, %s, area => ST_MakeEnvelope(-2e3, -2e3, "
                      "2e3, 2e3), cell_size => 20)", json.dumps(model))
    places = [(10, 10), (-1510, 310), (1890, -1990)]
    expected = np.array([sum(share * density(model["types"][name]["model"], place)
                             for name, share in shares.items()) for place in places])
    assert [density(model, place) for place in places] == pytest.approx(expected)
    scores = np.array([backtest.score_at(mixed, mixed.scores, place) for place in places])
    assert scores / scores[0] == pytest.approx(expected / expected[0], rel=0.01)


def test_order_letter_case_spaces_and_position_do_not_matter(db, solved, model):
    series, labels = solved
    assert calibrated(db, series[::-1], [" FAR", "Near "] + labels[::-1][2:]) == model
    moved = ", ".join(f"({points(sites + 2 ** 20)}, '{label}')" for sites, label in zip(*solved))
    elsewhere = db.value(f"SELECT geoprof_calibrate(events, ST_Point(2 ^ 20, 2 ^ 20), type) "
                         f"FROM (VALUES {moved}) AS solved(events, type)")
    assert elsewhere["types"]["far"]["mean"] == pytest.approx(model["types"]["far"]["mean"], 1e-4)


def test_series_of_unknown_type_count_only_without_types(db, solved):
    series, labels = solved
    model = calibrated(db, series, labels[:30] + [None] * 5 + [" "] * 5)
    assert model["series"] == 40
    assert [kind["longer_series"] for kind in model["types"].values()] == [15, 15]
    assert "types" not in calibrated(db, series, [None] * 40)


def test_one_site_gets_the_shares_among_single_crimes(db, solved):
    series, labels = solved
    model = calibrated(db, series + [sites[:1] for sites in series[:9]],
                       labels + ["near"] * 8 + ["far"])
    assert classified(db, [(5, 5)], model)["far"] == pytest.approx((1 + 21 / 49) / 10)


def test_a_type_of_one_series_and_odd_names_survive(db, solved):
    names = ['say "é" \\', "x" * 300]
    model = calibrated(db, solved[0][:5], names[:1] * 4 + names[1:])
    assert sorted(classified(db, solved[0][7], model)) == names
    assert db.raster(f"geoprof_bayes({points(solved[0][7])}, %s, {AREA})", json.dumps(model))


@pytest.mark.parametrize("path, value, message", [
    ("{types,far,covariance,0}", "-1", "not positive definite"),
    ("{types,far,mean}", "[1]", "must hold 8 numbers"),
    ("{types}", "{}", "from 1 to 50 types"),
    ("{discriminant}", "null", 'lacks the key "discriminant"')])
def test_a_spoiled_model_is_refused(db, model, path, value, message):
    assert message in db.error(
        f"SELECT geoprof_classify({points([(0, 0), (1, 1)])}, jsonb_set(%s, %s, %s))",
        json.dumps(model), path, value).message_primary


def test_limits(db):
    pair = points([(0, 0), (1, 1)])
    assert db.error(f"SELECT geoprof_calibrate({pair}, ST_Point(0, 1), n::text) "
                    "FROM generate_series(0, 50) AS n").sqlstate == "54000"
    assert db.error(f"""SELECT geoprof_classify({pair}, '{{"kind": "bayes"}}')"""
                    ).message_primary == "model has no types"

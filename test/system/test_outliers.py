"""The isolation forest against scikit-learn's, and on series whose truth is known."""

import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import IsolationForest

from support import points, read_csv


def outliers(db, events, options="", srid=0):
    rows = db.rows(f"SELECT * FROM geoprof_outliers({points(events, srid)}{options})")
    assert [row.ordinal for row in rows] == list(range(1, len(events) + 1))
    return np.array([row.score for row in rows]), np.array([row.is_outlier for row in rows])


def assert_like_scikit_learn(db, events):
    theirs = -IsolationForest(n_estimators=600, random_state=0).fit(events).score_samples(events)
    ours, _ = outliers(db, events, ", trees => 2000")
    correlation = stats.spearmanr(ours, theirs)[0]
    print(f"{len(events)} events: rank correlation {correlation:.4f}")
    assert correlation > 0.97
    assert abs(ours - theirs).max() < 0.03


@pytest.mark.parametrize("count, rounding", [(26, 3), (200, -3), (1500, 3)])
def test_scores_are_scikit_learns(db, count, rounding):
    events = np.random.default_rng(count).normal(0, [3000, 1000], (count, 2))
    assert_like_scikit_learn(db, events.round(rounding))


def test_scores_of_the_cholera_deaths_are_scikit_learns(db, real_data):
    deaths = read_csv("snow_deaths.csv")
    assert_like_scikit_learn(db, np.column_stack([deaths["x"], deaths["y"]]))


@pytest.mark.parametrize("count, planted", [(10, 1), (26, 2), (100, 3), (1000, 5)])
def test_planted_outliers_are_found(db, count, planted):
    random = np.random.default_rng(count)
    found = []
    for _ in range(40):
        bearings = random.uniform(0, 2 * np.pi, planted)
        far = 10000 * np.column_stack([np.sin(bearings), np.cos(bearings)])
        _, flags = outliers(db, np.vstack([far, random.normal(0, 1000, (count, 2))]))
        found.extend(flags[:planted])
    print(f"{planted} among {count}: {np.mean(found):.3f} found")
    assert np.mean(found) >= 0.95


@pytest.mark.parametrize("law", ["normal", "uniform"])
@pytest.mark.parametrize("count, most", [(10, 0.015), (26, 0.003), (200, 0.001)])
def test_clean_series_have_next_to_none(db, law, count, most):
    draw = getattr(np.random.default_rng(count), law)
    flags = [outliers(db, draw(0, 1000, (count, 2)))[1] for _ in range(10000 // count)]
    print(f"{law} {count}: {np.mean(flags):.4f} flagged")
    assert np.mean(flags) <= most


def test_scores_do_not_depend_on_order(db):
    random = np.random.default_rng(0)
    events = random.normal(0, 30, (700, 2)).round()
    order = random.permutation(700)
    assert (outliers(db, events)[0][order] == outliers(db, events[order])[0]).all()
    assert (outliers(db, events)[0] != outliers(db, events, ", seed => 1")[0]).any()


def test_the_antimeridian_splits_nothing_and_a_stray_is_flagged(db):
    events = np.random.default_rng(0).normal([180, -17], 0.01, (30, 2))
    events[:, 0] = (events[:, 0] + 180) % 360 - 180
    events[4, 1] *= -1
    assert list(np.flatnonzero(outliers(db, events, srid=4326)[1])) == [4]

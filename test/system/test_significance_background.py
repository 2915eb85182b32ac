"""The Monte Carlo test with a background: its draws, its error rates and its power."""

import os
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from mixtures import lattice, weighted
from support import points

# The manual's rates come from a larger number than a routine run can afford.
SERIES = int(os.environ.get("GEOPROF_SERIES", 120))
PLACES = np.random.default_rng(0).uniform(0, 2000, (7, 2))


def significance(db, *arguments):
    rows = db.rows(f"SELECT * FROM geoprof_significance({', '.join(arguments)})")
    return {row.statistic: row for row in rows}


def mnnd(places):
    return np.sort(cdist(places, places, "cityblock"))[:, 1].mean()


def test_cases_and_controls_are_pooled_and_every_labelling_is_as_likely(db):
    samples = significance(db, points(PLACES[:3]), f"background => {points(PLACES[3:])}",
                           "runs => 3500, cells => 100")["mnnd"].samples
    expected = Counter(round(mnnd(np.array(three)), 6) for three in combinations(PLACES, 3))
    found = Counter(round(sample, 6) for sample in samples)
    assert found.keys() == expected.keys()
    assert stats.chisquare([found[key] for key in expected],
                           [100 * count for count in expected.values()]).pvalue > 1e-3


def test_places_are_drawn_by_their_weight_and_only_inside_an_area(db):
    places, weights = [(0, 0), (100, 0), (300, 0), (5000, 0)], np.array([1, 3, 6, 10])
    for area, drawn in ("NULL", 4), ("ST_MakeEnvelope(-500, -500, 500, 500)", 3):
        samples = significance(db, points(places[:1]), "'POINT(0 0)'", f"b => 50, area => {area}",
                               f"background => {weighted(places, weights)}, cells => 400",
                               "runs => 2000")["cmd_distance"].samples
        counts = np.unique(samples, return_counts=True)[1]
        assert stats.chisquare(counts, 2000 * weights[:drawn] / weights[:drawn].sum()).pvalue > 1e-3


@pytest.mark.parametrize("model", ['{"kind": "rossmo"}', '{"kind": "bayes"}',
                                   '{"kind": "mixture", "sigma": 500, "seed": 1}'])
def test_a_run_scores_as_a_call_of_its_own_would(db, model):
    def peak(places, background):
        return significance(db, points(places), f"background => {points(background)}",
                            f"model => '{model}', runs => 19, cells => 900")["peak_score"]

    alone = [peak(four, four).observed for four in combinations(PLACES[:5], 4)]
    for sample in peak(PLACES[:4], PLACES[:5]).samples:
        assert min(abs(sample / value - 1) for value in alone) < 1e-6


def assert_rates_near_5_percent(rejected):
    print({name: round(count / SERIES, 4) for name, count in rejected.items()})
    assert len(rejected) == 5
    for count in rejected.values():
        assert stats.binomtest(count, SERIES, 0.05).pvalue > 1e-3


def test_counts_by_district_are_judged_against_their_populations(db):
    random = np.random.default_rng(0)
    districts = lattice(6, 1000)
    people = random.uniform(500, 1500, 36) * np.exp(districts[:, 0] / 2500)

    def p_values(risk, seed):
        counts = random.multinomial(600, people * risk / (people * risk).sum())
        return {name: row.p_value for name, row in significance(
            db, weighted(districts, counts), "'POINT(1200 1700)'", f"seed => {seed}",
            f"background => {weighted(districts, people)}, runs => 39, cells => 400").items()}

    rejected = sum(p_values(1, seed)["anchor_score"] <= 0.05 for seed in range(SERIES))
    assert stats.binomtest(rejected, SERIES, 0.05).pvalue > 1e-3
    near_the_well = 1 + 2 * (np.linalg.norm(districts - (1200, 1700), axis=1) < 1200)
    assert p_values(near_the_well, 0)["anchor_score"] == 1 / 40


@pytest.fixture(scope="module")
def city(db, real_data):
    """St. Louis's incidents in metres, each with a made-up weight."""
    db.load_csv("reports", "st_louis.csv")
    db.execute("""
        CREATE TABLE incidents AS
        SELECT ST_Point(0.3048 * x::float8, 0.3048 * y::float8) AS geom,
               1 + 9 * (district::int % 2) AS weight
        FROM reports WHERE x <> '0' ORDER BY id::int;
        CREATE TABLE backgrounds (plain geoprof_event[], weighted geoprof_event[]);
        ALTER TABLE backgrounds ALTER plain SET STORAGE EXTERNAL,
                                ALTER weighted SET STORAGE EXTERNAL;
        INSERT INTO backgrounds
        SELECT array_agg(geoprof_event(geom)), array_agg(geoprof_event(geom, weight => weight))
        FROM incidents""")
    return np.array(db.rows("SELECT ST_X(geom), ST_Y(geom), weight FROM incidents"))


@pytest.mark.parametrize("kind, size", [("plain", 10), ("plain", 150), ("repeats", 10),
                                        ("weights", 10), ("weighted background", 26)])
def test_unrelated_incidents_are_rejected_5_percent_of_the_time(db, city, kind, size):
    random = np.random.default_rng(size)
    chances = city[:, 2] / city[:, 2].sum() if kind == "weighted background" else None
    column = "plain" if chances is None else "weighted"
    rejected = Counter()
    for seed in range(SERIES):
        places = city[random.choice(len(city), size, False, chances), :2]
        anchor = city[random.integers(len(city)), :2] + random.normal(0, 200, 2)
        if kind == "repeats":
            places = np.repeat(places, random.geometric(0.5, size), axis=0)
        events = weighted(places, random.uniform(0.2, 5, size) if kind == "weights" else None)
        for name, row in significance(
                db, events, f"ST_Point({anchor[0]}, {anchor[1]})", f"runs => 39, seed => {seed}",
                f"background => (SELECT {column} FROM backgrounds), cells => 1600").items():
            rejected[name] += row.p_value <= 0.05
    assert_rates_near_5_percent(rejected)


def test_a_series_planted_among_them_is_found(db, city):
    random = np.random.default_rng(0)
    found = Counter()
    for _ in range(SERIES // 4):
        home = city[random.integers(len(city)), :2] + random.normal(0, 50, 2)
        chances = np.exp(-np.linalg.norm(city[:, :2] - home, axis=1) / 500)
        places = city[random.choice(len(city), 10, False, chances / chances.sum()), :2]
        for name, row in significance(db, points(places), f"ST_Point({home[0]}, {home[1]})",
                                      "background => (SELECT plain FROM backgrounds)",
                                      "runs => 39").items():
            found[name] += (row.p_value <= 0.05) / (SERIES // 4)
    print(found)
    assert min(found.values()) > 0.75

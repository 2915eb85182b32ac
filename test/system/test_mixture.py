"""The mixture against exact enumeration, simulated sources and Snow's map."""

import numpy as np
import pytest

from backtest import score_at
from mixtures import best_cells, groupings, misplaced, overlap
from support import plane_distances, points, read_csv

FEW = np.array([(0, 0), (400, 250), (-150, 600), (1900, 900), (2500, 300), (1100, -500)], float)
SOURCES = np.array([(0, 0), (7000, 1000), (2500, 6500)], float)


def exact_surface(events, sigma, xs, ys):
    """Sums over every grouping, with each group's likelihood from its full covariance matrix."""
    n, middle = len(events), events.mean(axis=0)
    tau = 3 * max(np.linalg.norm(events - middle, axis=1).max(), sigma or 0)
    spacing = np.median(np.sort(np.linalg.norm(events[:, np.newaxis] - events, axis=2))[:, 1])
    alphas = np.geomspace(1e-6, 1e8, 3000)
    alpha_prior = alphas / (1 + alphas) ** 2 / np.prod([alphas + i for i in range(n)], axis=0)
    masses = {}
    for s in [sigma] if sigma else np.geomspace(100, 20000, 30):
        for grouping in groupings(list(range(n))):
            chance = (alpha_prior * alphas ** len(grouping)).sum()
            chance *= np.exp(-(2 * spacing / s) ** 2) / s ** 2
            for group in grouping:
                covariance = s ** 2 * np.eye(len(group)) + tau ** 2
                offsets = events[group] - middle
                chance *= (np.prod(np.arange(1, len(group))) / np.linalg.det(covariance)
                           * np.exp(-(offsets * np.linalg.solve(covariance, offsets)).sum() / 2))
            for group in map(tuple, grouping):
                masses[s, group] = masses.get((s, group), 0) + chance * len(group)
    total = 0
    for (s, group), mass in masses.items():
        variance = 1 / (len(group) / s ** 2 + 1 / tau ** 2)
        mean = middle + variance * (events[list(group)] - middle).sum(axis=0) / s ** 2
        total += mass / variance * np.exp(
            -plane_distances(mean, xs, ys, "euclidean") ** 2 / (2 * variance))
    return total


def scattered(sources, seed, each=12):
    around = np.repeat(SOURCES[:sources], each, axis=0)
    return around + np.random.default_rng(seed).normal(0, 600, around.shape)


def sources_of(db, events, sigma=None):
    return db.rows(f"""SELECT ordinal, source, probability, ST_X(geom) AS x, ST_Y(geom) AS y
                       FROM geoprof_sources({points(events)}, %s)""", sigma)


@pytest.mark.parametrize("sigma", [300, 700, None])
def test_the_surface_agrees_with_enumeration(db, sigma):
    raster = db.raster(f"geoprof_mixture({points(FEW)}, %s, cells => 6000)", sigma)
    exact = exact_surface(FEW, sigma, raster.xs, raster.ys)
    assert misplaced(raster.scores, exact) < 0.02


@pytest.mark.parametrize("sources", [1, 2, 3])
@pytest.mark.parametrize("sigma", [600, None])
def test_simulated_sources_are_recovered(db, sources, sigma):
    right = 0
    for seed in range(10):
        rows = sources_of(db, scattered(sources, seed), sigma)
        found = np.array([(row.x, row.y) for row in rows])
        misses = np.linalg.norm(found - np.repeat(SOURCES[:sources], 12, axis=0), axis=1)
        right += max(row.source for row in rows) == sources and misses.max() < 600
    assert right == 10


def test_an_event_between_two_sources_is_unsure(db):
    arm = np.random.default_rng(1).normal(0, 300, (20, 2)) + (900, 0)
    rows = sources_of(db, [*arm, *-arm, (0, 0)], 300)
    assert 0.25 < rows[-1].probability < 0.55
    assert np.median([row.probability for row in rows]) > 0.9


def test_repeats_weigh_a_source_but_do_not_shrink_sigma(db):
    events = scattered(2, 0)
    repeated = [*events, *events[12:], *events[12:]]
    assert [row.source for row in sources_of(db, repeated)] == [2] * 12 + [1] * 36
    raster = db.raster(f"geoprof_mixture({points(repeated)})")
    eastern = raster.scores[:, raster.xs > 3500].sum() / raster.scores.sum()
    assert eastern == pytest.approx(0.75, 0.01)


def test_repeats_draw_their_source_toward_them(db):
    events = [(0, 0)] * 9 + [(100, 0)]
    assert [row.x for row in sources_of(db, events, 100)] == pytest.approx([10] * 10, abs=3)
    assert db.value(f"SELECT ST_X(geoprof_peak(geoprof_mixture({points(events)}, 100)))") < 20
    once, twice = (db.raster(f"geoprof_mixture({points([*FEW] * copies)}, cells => 2000)").scores
                   for copies in (1, 2))
    np.testing.assert_allclose(once, twice, rtol=1e-5)


def test_seeds_give_nearly_the_same_zones(db):
    first, *others = (db.raster(
        f"geoprof_mixture({points(scattered(3, 1, each=8))}, seed => {seed}, "
        "area => ST_MakeEnvelope(-4000, -4000, 11000, 11000))").scores for seed in range(4))
    for other in others:
        assert (other != first).any()
        assert min(overlap(best_cells(first, share), best_cells(other, share))
                   for share in (0.5, 0.9)) > 0.95


@pytest.mark.parametrize("sigma", [50, 100])
def test_broad_street_comes_first(db, real_data, sigma):
    deaths, pumps = read_csv("snow_deaths.csv"), read_csv("snow_pumps.csv")
    assert db.value(f"""
        SELECT ordinal FROM geoprof_rank(
            geoprof_mixture({points(zip(deaths["x"], deaths["y"]))}, %s, cells => 40000),
            {points(zip(pumps["x"], pumps["y"]))}) WHERE rank = 1""", sigma) == 7


def test_seeds_agree_on_snows_map_and_on_broad_street(db, real_data):
    """With sigma inferred, the first run's chains disagree, so this needs the longer one."""
    deaths, pumps = read_csv("snow_deaths.csv"), read_csv("snow_pumps.csv")
    first, second = (db.raster(
        f"geoprof_mixture({points(zip(deaths['x'], deaths['y']))}, seed => {seed}, "
        "area => ST_MakeEnvelope(300, 200, 1100, 1050), cell_size => 5)") for seed in (0, 3))
    for share in 0.5, 0.9:
        assert overlap(best_cells(first.scores, share), best_cells(second.scores, share)) > 0.85
    assert np.argmax([score_at(first, first.scores, pump)
                      for pump in zip(pumps["x"], pumps["y"])]) == 6


@pytest.mark.parametrize("count, sigma, complaint", [(20001, None, "20001 sites"),
                                                     (1500, 1e-6, "1000 sources")])
def test_limits(db, count, sigma, complaint):
    error = db.error("SELECT geoprof_mixture(array_agg(ST_Point(n, n %% 37)), %s) "
                     "FROM generate_series(1, %s) AS n", sigma, count)
    assert error.sqlstate == "54000" and complaint in error.message_primary

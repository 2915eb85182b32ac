"""The mixture on counts: traps, lattices, controls, and the zeros and effort of a background."""

import math
import os

import numpy as np
import pytest

from backtest import score_at
from mixtures import (SENTINEL_MAP, best_cells, catches, groupings, lattice, misplaced,
                      sentinel_survey, weighted)
from support import points

# The manual's rates come from a larger number than a routine run can afford.
SURVEYS = int(os.environ.get("GEOPROF_SURVEYS", 30))
TRAPS = lattice(10, 1000)


def sources_of(db, *arguments):
    """Each source's place, the one with the most events first."""
    return np.array(db.rows(f"""SELECT DISTINCT ON (source) ST_X(geom), ST_Y(geom)
                                FROM geoprof_sources({', '.join(arguments)}) ORDER BY source"""))


def survey(traps, counts, efforts=None):
    return f"{weighted(traps, counts)}, background => {weighted(traps, efforts)}"


def mass_above(raster, place):
    """The level of the smallest mass zone that holds the place."""
    return raster.scores[raster.scores > score_at(raster, raster.scores, place)].sum() \
        / raster.scores.sum()


def exact_surface(traps, counts, efforts, sigma, xs, ys):
    """Sums the manual's model over every number of sources and grouping of the events, with each
    source's population integrated out in closed form and its place over the cells."""
    events, sites = np.repeat(np.arange(len(traps)), counts), traps[counts > 0]
    n, middle = len(events), sites.mean(axis=0)
    between = np.linalg.norm(sites[:, np.newaxis] - traps, axis=2)
    spacing = np.median(np.sort(between)[:, 1])
    tau = max(1.5 * np.linalg.norm(sites - middle, axis=1).max(), 3 * (sigma or spacing))
    cells = np.stack(np.meshgrid(xs, ys), axis=-1)
    squares = ((cells - traps[:, np.newaxis, np.newaxis]) ** 2).sum(axis=-1)
    prior = np.exp(-((cells - middle) ** 2).sum(axis=-1) / (2 * tau ** 2)) \
        * (xs[1] - xs[0]) ** 2 / (2 * np.pi * tau ** 2)
    partitions = [[tuple(sorted(events[group])) for group in grouping]
                  for grouping in groupings(list(range(n)))]
    blocks = {(), *(block for partition in partitions for block in partition)}
    total = 0
    for s in [sigma] if sigma else np.geomspace(spacing / 8, 2 * tau, 16):
        kernels = np.exp(-squares / (2 * s ** 2))
        seen = np.tensordot(efforts, kernels, 1) + 1e-50
        reference = (np.exp(-between ** 2 / (2 * s ** 2)) @ efforts).min()
        surveyed = 1 - 0.8 / (1 + (seen / (0.7 * reference)) ** 4)
        fits = {block: prior * surveyed * np.prod(kernels[list(block)] / seen, axis=0)
                for block in blocks}
        for k in range(1, 9):
            odds = 1 / (1 + k / n * (1 + 0.1 * reference / seen))
            density = {block: fit * k / n * math.factorial(len(block)) * odds ** (len(block) + 1)
                       for block, fit in fits.items()}
            mass = {block: values.sum() for block, values in density.items()}
            shares = dict.fromkeys(blocks, 0)
            for partition in partitions:
                chance = (math.perm(k, len(partition)) * mass[()] ** (k - len(partition))
                          * math.prod(mass[block] for block in partition) / (k * (k + 1))
                          * np.exp(-(spacing / 2 / s) ** 2) / s ** 2)
                weights = np.array([len(block) / (len(block) + 2) for block in partition])
                for block, weight in zip(partition, weights / weights.sum()):
                    shares[block] += chance * weight / mass[block]
            total += sum(share * density[block] for block, share in shares.items())
    return total


@pytest.mark.parametrize("counts", [(3, 1, 0, 0, 0, 0), (2, 0, 0, 0, 1, 2), (4, 0, 0, 0, 0, 0)])
@pytest.mark.parametrize("sigma", [400, None])
def test_the_surface_agrees_with_exact_integration(db, counts, sigma):
    traps = np.array([(0, 0), (800, 100), (100, 900), (900, 800), (1700, 0), (1800, 900)], float)
    counts, efforts = np.array(counts), np.array([1, 2, 1, 3, 1.5, 0.8])
    raster = db.raster(f"geoprof_mixture({survey(traps, counts, efforts)}, sigma => %s, "
                       "area => ST_MakeEnvelope(-4000, -4000, 5600, 4800), cell_size => 50)", sigma)
    share = misplaced(raster.scores,
                      exact_surface(traps, counts, efforts, sigma, raster.xs, raster.ys))
    print(f"misplaced {share:.3f}")
    assert share < 0.05


@pytest.mark.parametrize("sigma, count", [(900, 1), (None, 1), (None, 2)])
def test_zones_hold_the_source_as_often_as_they_say(db, sigma, count):
    random = np.random.default_rng(count)
    levels = []
    for _ in range(SURVEYS):
        sources, efforts = random.uniform(-500, 9500, (count, 2)), random.uniform(0.5, 2, 100)
        found = catches(random, TRAPS, efforts, sources, 900, 15)
        raster = db.raster(f"geoprof_mixture({survey(TRAPS, found, efforts)}, "
                           "sigma => %s, area => ST_MakeEnvelope(-3000, -3000, 12000, 12000))",
                           sigma)
        levels.append(mass_above(raster, sources[0]))
    for level in 0.5, 0.9:
        held = np.mean(np.array(levels) < level)
        print(f"the {level} zone holds {held:.3f}")
        assert held == pytest.approx(level, abs=0.03 + 3 * np.sqrt(level * (1 - level) / SURVEYS))


@pytest.mark.parametrize("gap", [700, 1500, 3000])
def test_ground_beside_an_empty_trap_ranks_below_unsurveyed_ground(db, gap):
    traps = np.array([(0, 0), (0, 500), (0, -500), (gap, 0)], float)
    raster = db.raster(f"geoprof_mixture({survey(traps, [4, 2, 2, 0])}, sigma => 500, "
                       "area => ST_MakeEnvelope(-4000, -4000, 4000, 4000))")
    surveyed, unsurveyed = (score_at(raster, raster.scores, (x, 1)) for x in (gap + 1, -gap - 1))
    assert surveyed < 0.8 * unsurveyed


@pytest.mark.parametrize("sigma", ["1000", "NULL"])
def test_a_source_outside_the_survey_is_found(db, sigma):
    source = np.array([(-1200, 4300)])
    counts = catches(np.random.default_rng(0), TRAPS, 1, source, 1000, 300)
    (found,) = sources_of(db, survey(TRAPS, counts), f"sigma => {sigma}")
    assert np.linalg.norm(found - source) < 600


@pytest.mark.parametrize("sigma", ["700", "NULL"])
@pytest.mark.parametrize("caught", [1, 20, 5000])
def test_catches_in_one_edge_trap_keep_the_source_on_the_map(db, sigma, caught):
    arguments = f"{survey(TRAPS, caught * (TRAPS == (0, 4000)).all(axis=1))}, sigma => {sigma}"
    scores = db.raster(f"geoprof_mixture({arguments})").scores
    assert np.linalg.norm(sources_of(db, arguments) - (0, 4000)) < 2500
    assert caught > 20 or scores[:, 0].max() < 0.5


def test_effort_explains_a_large_catch(db):
    efforts = np.where(TRAPS[:, 0] > 5500, 20, 1)
    counts = catches(np.random.default_rng(0), TRAPS, efforts, np.array([(4500, 4500)]), 1200, 100)
    assert np.linalg.norm(sources_of(db, survey(TRAPS, counts, efforts)) - 4500) < 300
    assert np.linalg.norm(sources_of(db, survey(TRAPS, counts))[0] - 4500) > 1000


@pytest.mark.parametrize("controls", [300, 30000])
def test_controls_show_the_source_and_not_the_town(db, controls):
    random = np.random.default_rng(0)
    people = random.normal(0, 1000, (200000, 2))
    risk = np.exp(-((people - (2000, 0)) ** 2).sum(axis=1) / (2 * 1000 ** 2))
    cases = people[random.choice(len(people), 200, False, risk / risk.sum())]
    (found,) = sources_of(db, points(cases), f"background => {points(people[:controls])}",
                          "sigma => 1000")
    assert cases[:, 0].mean() < 1100
    assert np.linalg.norm(found - (2000, 0)) < (250 if controls > 300 else 700)


@pytest.mark.parametrize("number, most", [(1, 0.01), (2, 0.003)])
@pytest.mark.parametrize("seed", [0, 1])
def test_silverblazes_sources_are_found_without_their_number(db, real_data, number, most, seed):
    arguments, sources = sentinel_survey(number)
    raster = db.raster(f"geoprof_mixture({arguments}, area => {SENTINEL_MAP}, seed => {seed})")
    hit_scores = [np.mean(raster.scores >= score_at(raster, raster.scores, source))
                  for source in sources]
    print(hit_scores)
    assert np.mean(hit_scores) <= most


@pytest.mark.parametrize("sigma", ["700", "NULL"])
def test_counts_at_traps_have_one_source_as_rows_or_as_weights(db, sigma):
    traps = lattice(9, 700) - 2800
    counts = np.round(100 * np.exp(-(traps ** 2).sum(axis=1) / (2 * 700 ** 2))).astype(int)
    rows, weights = (db.raster(f"geoprof_mixture({events}, {sigma})") for events in
                     (points(np.repeat(traps, counts, axis=0)), weighted(traps, counts)))
    assert (rows.scores == weights.scores).all()
    assert mass_above(rows, (0, 0)) < 0.5
    assert np.linalg.norm(sources_of(db, weighted(traps, counts), sigma)) < 10


@pytest.mark.parametrize("step", [(150, 150), (600, 600), (1200, 1200), (500, 800)])
@pytest.mark.parametrize("sigma", ["600", "NULL"])
def test_snapped_events_give_what_they_gave_unsnapped(db, step, sigma):
    sources = np.array([(130, 210), (5000, 1700)])
    events = np.random.default_rng(0).normal(np.repeat(sources, (200, 100), axis=0), 600)
    snapped = np.round(events / step) * step
    assert np.abs(sources_of(db, points(snapped), sigma) - sources).max() < 150
    before, after = (best_cells(db.raster(
        f"geoprof_mixture({points(places)}, {sigma}, ST_MakeEnvelope(-1000, -1000, 6000, 3000), 10)"
    ).scores, 0.9).sum() for places in (events, snapped))
    assert 0.6 < after / before < 1.9


@pytest.mark.parametrize("sigma", ["1000", "NULL"])
def test_counts_at_irregular_traps_have_one_source(db, sigma):
    random = np.random.default_rng(0)
    traps = random.uniform(0, 9000, (150, 2))
    counts = catches(random, traps, 1, np.array([(4000, 5000)]), 1000, 500)
    (found,) = sources_of(db, weighted(traps, counts), sigma)
    assert np.linalg.norm(found - (4000, 5000)) < 200


@pytest.mark.parametrize("repeats, homes", [
    ("one address", 0), ("one address", 400), ("one address", 5000), ("every address", 0),
    ("every address", 200), ("every address", 400), ("every address", 5000)])
def test_repeats_at_addresses_do_not_multiply_sources(db, repeats, homes):
    for seed in range(5):
        random = np.random.default_rng(seed)
        sites = random.normal(np.repeat([(0, 0), (8000, 0)], 12, axis=0), 600)
        counts = random.integers(1, 12, 24) if repeats == "every address" else [60] + [1] * 23
        others = random.uniform((-3000, -3000), (11000, 3000), (homes, 2))
        background = [f"background => {points([*sites, *others])}"] if homes else []
        assert len(sources_of(db, weighted(sites, counts), *background)) == 2


def test_repeats_at_one_point_of_a_lattice_do_not_multiply_sources(db):
    places = np.round(np.random.default_rng(0).normal(0, 600, (80, 2)) / 300) * 300
    assert len(sources_of(db, points([*places, *[(300, 600)] * 200]))) == 1


@pytest.mark.parametrize("background", ["NULL", points(TRAPS, 32618)], ids=["without", "with"])
def test_a_far_site_has_its_own_source_and_leaves_the_others_alone(db, background):
    events = np.random.default_rng(0).normal(np.repeat([(3000, 4000), (5500, 4000)], 6, 0), 400)
    alone, beside = (sources_of(db, points(places, 32618), f"background => {background}")
                     for places in (events, [(-30000, 0), *events]))
    np.testing.assert_allclose(beside, [*alone, (-30000, 0)], atol=1e-6)


def test_single_places_score_as_the_map_does(db):
    events = points(np.random.default_rng(0).normal(np.repeat([(0, 0), (3000, 0)], 8, 0), 500))
    raster = db.raster(f"geoprof_mixture({events}, 500, cell_size => 20, seed => 1)")
    row = np.abs(raster.ys).argmin()
    scores = db.column(f"""
        SELECT geoprof_score_at({events}, place, model => %s)
        FROM unnest({points((x, raster.ys[row]) for x in raster.xs[::30])}) AS place""",
                       '{"kind": "mixture", "sigma": 500, "seed": 1}')
    np.testing.assert_allclose(scores, raster.scores[row, ::30] / raster.scores.sum() / 400, 0.05)


def test_a_catch_written_at_another_precision_is_at_its_trap(db):
    counts = catches(np.random.default_rng(0), TRAPS, 1, np.array([(4000, 5000)]), 1000, 200)
    exact, rounded = (sources_of(db, weighted(TRAPS + offset, counts),
                                 f"background => {weighted(TRAPS)}") for offset in (0, 3))
    np.testing.assert_allclose(exact, rounded, atol=20)


def test_neither_order_nor_threads_nor_the_unit_of_effort_matter(db):
    counts = catches(np.random.default_rng(0), TRAPS, 1, np.array([(4000, 5000)]), 1000, 30)
    first = db.raster(f"geoprof_mixture({survey(TRAPS, counts)}, cells => 900)")
    db.execute("SET geoprof.max_threads = 1")
    second = db.raster(
        f"geoprof_mixture({survey(TRAPS[::-1], counts[::-1], [64] * 100)}, cells => 900)")
    db.execute("RESET geoprof.max_threads")
    assert (first.scores == second.scores).all()


@pytest.mark.parametrize("function", ["mixture", "sources", "significance"])
@pytest.mark.parametrize("background, state, complaint", [
    (points(TRAPS + (40000, 0)), "22000", "background is far from the events"),
    (points(TRAPS, 32618), "22023", "background"),
    ("'{}'::geoprof_event[]", "22023", "background has no usable place"),
    ("ARRAY['LINESTRING(0 0, 1 1)'::geometry]", "22000", "element 1 of background is a line"),
    ("array_fill(NULL::geoprof_event, '{1000001}')", "54000", "limit of 1000000")],
    ids=["far", "SRID", "empty", "line", "large"])
def test_a_bad_background_is_named(db, function, background, state, complaint):
    error = db.error(f"SELECT geoprof_{function}({points(TRAPS[:15])}, background => {background})")
    assert (error.sqlstate, complaint in error.message_primary) == (state, True)

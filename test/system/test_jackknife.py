"""Jackknife rows and stability maps against separate profiles, one for each event left out."""

import numpy as np
import pytest

from support import best_ground, peak_of, points

GRID = "b => 200, area => ST_Buffer(ST_Point(0, 0), 2500), cell_size => 50"


def series(count, heaviest):
    """With repeats of equal and of unequal weight, and one weight that may drown the rest."""
    random = np.random.default_rng(count)
    events, weights = random.normal(0, 700, (count, 2)), random.uniform(1, 3, count)
    events[1:4] = events[0]
    weights[1] = weights[0]
    weights[3] = heaviest
    return events, weights


def call(function, events, weights, options):
    return f"{function}({points(events)}, weights => ARRAY{weights.tolist()}::float8[], {options})"


@pytest.mark.parametrize("count", [9, 45])
@pytest.mark.parametrize("curve, heaviest", [
    ("metric => 'manhattan'", 2), ("metric => 'euclidean'", 2), ("metric => 'chebyshev'", 1e30),
    ("metric => 'euclidean', f => 50, g => 50", 2), ("f => 50, g => 3", 1e200)])
def test_rows_and_stability_equal_separate_profiles(db, count, curve, heaviest):
    events, weights = series(count, heaviest)
    options = f"{curve}, {GRID}"
    full = db.raster(call("geoprof_surface", events, weights, options))
    parts = [db.raster(call("geoprof_surface", np.delete(events, i, 0), np.delete(weights, i),
                            options)) for i in range(count)]
    size = 0.05 * db.value(f"SELECT ST_Area(geoprof_area({points(events)}, 200))")
    best, zones = best_ground(full, size), [best_ground(part, size) for part in parts]

    rows = db.rows("SELECT * FROM " + call("geoprof_jackknife", events, weights, options))
    assert np.array(rows) == pytest.approx(np.array([
        (i + 1, np.hypot(*(peak_of(part) - peak_of(full))),
         (zone & best).sum() / (zone | best).sum())
        for i, (part, zone) in enumerate(zip(parts, zones))]), abs=1e-9)

    shares = db.raster(call("geoprof_stability", events, weights, options)).scores
    np.testing.assert_allclose(
        shares, np.where(np.isnan(full.scores), np.nan, np.mean(zones, axis=0)), atol=1e-7)


@pytest.mark.parametrize("rule, level", [("MinMax", 0.8), ("mass", 0.3), ("area", 0.2)])
def test_stability_follows_each_zone_rule_over_the_earth(db, rule, level):
    """The mean area of the zones is the integral of the map."""
    ours, theirs = db.row("""
        WITH p AS (SELECT geoprof_simulate(ST_Point(180, 65, 4326), 36, 900) AS events,
                          ST_MakeEnvelope(179.9, 64.96, 180.1, 65.04, 4326) AS area)
        SELECT (SELECT sum(score * ST_Area(geom::geography))
                FROM geoprof_grid(geoprof_stability(events, 900, metric => 'euclidean',
                    area => area, cells => 2500, level => %s, rule => %s))),
               (SELECT avg(z.area) FROM generate_series(1, 36) i,
                    geoprof_zones(geoprof_surface(events[:i - 1] || events[i + 1:], 900,
                        metric => 'euclidean', area => p.area, cells => 2500),
                        ARRAY[%s], %s) z)
        FROM p""", level, rule, level, rule)
    assert ours == pytest.approx(theirs, rel=2e-3)


def test_rows_do_not_depend_on_order(db):
    events, weights = series(60, 2)
    order = np.random.default_rng(0).permutation(60)
    calls = (call("geoprof_jackknife", events[at], weights[at], "metric => 'euclidean'")
             for at in (np.arange(60), order))
    first, second = (np.array(db.rows(f"SELECT peak_shift, overlap FROM {sql}")) for sql in calls)
    assert (first[order] == second).all()


def test_the_only_event_that_a_float8_can_feel_may_be_left_out(db):
    events, weights = series(40, 2)
    events[5] = (1e9, 0)
    options = "b => 1, f => 50, area => ST_Expand(ST_Point(1e9, 0), 1), cell_size => 0.1"
    rows = db.rows("SELECT * FROM " + call("geoprof_jackknife", events, weights, options))
    assert [row.ordinal for row in rows if row.overlap < 1] == [6]

"""Sensitivity rows against separate profiles of the same events on the same grid."""

import os
import subprocess

import numpy as np
import pytest

from support import ROOT, points

GRID = "area => ST_Buffer(ST_Point(0, 0), 2500), cell_size => 40"
LEVELS = {"red": 0.95, "yellow": 0.90, "green": 0.85}
ANCHOR = (130, -210)


def zone_of(raster, level):
    """The cell count and the barycentre."""
    low, high = np.nanmin(raster.scores), np.nanmax(raster.scores)
    inside = ~np.isnan(raster.scores) if low == high else (
        (raster.scores - low) / (high - low) > level)
    rows, columns = np.nonzero(inside)
    return len(rows), np.array([raster.xs[columns].mean(), raster.ys[rows].mean()])


@pytest.mark.parametrize("curve", [
    "metric => 'euclidean'", "metric => 'manhattan'", "metric => 'chebyshev', f => 2, g => 0.5",
    "metric => 'euclidean', f => 50, g => 50", "metric => 'euclidean', f => 0, g => 0"])
@pytest.mark.parametrize("rounding", [6, -2], ids=["scattered", "on a lattice"])
def test_rows_equal_separate_profiles(db, curve, rounding):
    random = np.random.default_rng(1)
    events = random.normal(0, 700, (38, 2)).round(rounding)
    weights = random.integers(1, 4, 38).tolist()
    rows = db.rows(f"""
        SELECT *, ST_X(barycenter) AS x, ST_Y(barycenter) AS y
        FROM geoprof_sensitivity({points(events)}, ST_Point{ANCHOR}, 300, weights => %s, {curve},
                                 {GRID}, factors => '{{1.3, 0.7}}', from_event => 1)""", weights)
    assert [(row.events, row.factor, row.zone) for row in rows] == [
        (count, factor, zone) for count in range(1, 39) for factor in (1.3, 0.7) for zone in LEVELS]
    for row in rows:
        if row.zone == "red":
            raster = db.raster(f"""geoprof_surface({points(events[:row.events])}, %s,
                weights => %s, {curve}, {GRID})""", 300 * row.factor, weights[:row.events])
        cells, center = zone_of(raster, LEVELS[row.zone])
        at_anchor = raster.scores[abs(raster.ys - ANCHOR[1]).argmin(),
                                  abs(raster.xs - ANCHOR[0]).argmin()]
        assert (row.b, row.cells, row.area) == (300 * row.factor, cells, cells * 1600)
        assert [row.x, row.y, row.error_distance] == pytest.approx(
            [*center, np.hypot(*(center - ANCHOR))], abs=1e-6)
        assert row.hit_score == (raster.scores >= at_anchor).sum() / (raster.scores >= 0).sum()


@pytest.mark.parametrize("srid", [32618, 4326, 3857, 2263])
def test_factor_1_is_the_default_map(db, srid):
    rows = db.rows("""
        SELECT s.cells = z.cells AND s.barycenter = z.barycenter
               AND s.b = geoprof_buffer(series) AND abs(s.area / z.area - 1) < 1e-9
               AND abs(s.hit_score - geoprof_hit_score(surface, home)) < 1e-9 AS same,
               s.error_distance,
               ST_Distance(ST_Transform(home, 4326)::geography, ST_Transform(z.barycenter, 4326))
        FROM ST_Transform(ST_Point(-74, 40.7, 4326), %s) home,
             geoprof_simulate(home, 15, 800) series, geoprof_surface(series) surface,
             geoprof_sensitivity(series, home, from_event => 13) s
        JOIN geoprof_zones(surface, rule => 'minmax', nested => true) z ON z.name = s.zone
        WHERE s.factor = 1 AND s.events = 15""", srid)
    assert len(rows) == 3
    for same, error, on_the_spheroid in rows:
        assert same and error == pytest.approx(on_the_spheroid, rel=1e-3)


def test_without_an_anchor_errors_run_to_the_whole_series_at_factor_1(db):
    series = "geoprof_simulate(ST_Point(0, 0), 12, 400)"
    errors = np.array(db.rows(f"""
        SELECT s.error_distance, ST_Distance(s.barycenter, whole.barycenter)
        FROM geoprof_sensitivity({series}, factors => '{{0.8, 1.2}}', from_event => 5) s
        JOIN geoprof_sensitivity({series}, factors => '{{1}}') whole USING (zone)
        WHERE s.hit_score IS NULL"""))
    assert len(errors) == 48 and errors[:, 0] == pytest.approx(errors[:, 1])


def test_a_large_factor_keeps_its_ring_on_the_map(db):
    """Around one event the red zone is an annulus; the least score is at the centre, about 1/2."""
    area = db.value(f"""SELECT area FROM geoprof_sensitivity({points([(0, 0)])}, b => 100, f => 1,
        g => 1, metric => 'euclidean', factors => '{{5}}') WHERE zone = 'red'""")
    half_width = 1 / (0.5 + 0.95 * 0.5) - 1
    assert area == pytest.approx(4 * np.pi * 500 ** 2 * half_width, rel=0.05)


def test_the_study_is_plotted(db, tmp_path):
    plot = tmp_path / "study.svg"
    subprocess.run([ROOT / "scripts/plot-study", "--output", plot], check=True,
                   env={**os.environ, "PGDATABASE": db.name})
    assert plot.read_text().count("Simulated, shape") == 3
    assert db.value("SELECT to_regclass('curves')") is None

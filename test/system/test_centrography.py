"""Centrography against NumPy, SciPy and PostGIS."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from support import points, read_csv


def describe(db, events, options="", *parameters):
    return db.row(f"""
        SELECT *, ARRAY[ST_X(mean_center), ST_Y(mean_center)] AS mean,
               ARRAY[ST_X(median_center), ST_Y(median_center)] AS median,
               ARRAY[ST_X(cmd), ST_Y(cmd)] AS least_distance,
               ST_IsValid(ellipse) AND ST_IsValid(circle) AS valid
        FROM geoprof_centrography({events} {options})""", *parameters)


def vertices(db, polygon):
    return np.array(db.rows("SELECT ST_X(geom), ST_Y(geom) FROM ST_DumpPoints(%s)", polygon))


def tilted(azimuth, count=41):
    turn = np.radians(azimuth)
    axes = np.array([[np.sin(turn), np.cos(turn)], [np.cos(turn), -np.sin(turn)]])
    return np.random.default_rng(azimuth).normal(0, (3000, 600), (count, 2)) @ axes + (5e5, 4e6)


@pytest.mark.parametrize("azimuth", [30, 60, 120, 150])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_column_agrees_with_an_independent_calculation(db, azimuth, weighted):
    places = tilted(azimuth)
    weights = np.random.default_rng(1).integers(1, 6 if weighted else 2, len(places))
    repeated = np.repeat(places, weights, axis=0)
    result = describe(db, points(places), ", %s", weights.tolist())
    covariance = np.cov(repeated.T, bias=True)
    variances, directions = np.linalg.eigh(covariance)
    distances = squareform(pdist(places))
    farthest = places[list(np.unravel_index(distances.argmax(), distances.shape))]
    assert result.valid and result.events == result.sites == len(places)
    assert result.mean == pytest.approx(repeated.mean(axis=0), abs=1e-6)
    assert result.median == pytest.approx(np.median(repeated, axis=0), abs=1e-6)
    assert result.least_distance == pytest.approx(db.row(
        "SELECT ST_X(m), ST_Y(m) FROM ST_GeometricMedian(ST_Collect("
        f"{points(repeated)}), 1e-10) AS m"), abs=1e-2)
    assert result.standard_distance == pytest.approx(np.sqrt(covariance.trace()))
    assert [result.semi_minor, result.semi_major] == pytest.approx(np.sqrt(2 * variances))
    assert result.azimuth == pytest.approx(np.degrees(np.arctan2(*directions[:, 1])) % 180)
    assert result.azimuth == pytest.approx(azimuth, abs=10)
    offsets = vertices(db, result.ellipse) - repeated.mean(axis=0)
    assert (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1) == pytest.approx(2)
    assert result.radius == pytest.approx(distances.max() / 2)
    assert np.hypot(*(vertices(db, result.circle) - farthest.mean(axis=0)).T) == pytest.approx(
        result.radius)
    assert db.value(f"SELECT ST_Covers(%s, ST_Collect({points(farthest)}))", result.circle)
    assert result.mnnd == pytest.approx(np.sort(distances)[:, 1].mean())
    assert result.nn_index is None and result.nn_z is None


@pytest.mark.parametrize("step, azimuth", [((1, 0), 90), ((0, 1), 0), ((1, 1), 45), ((1, -1), 135)])
def test_events_in_a_line(db, step, azimuth):
    along = np.array([0, 0, 0, 10, 20])
    result = describe(db, points(np.outer(along, step) + 4e6))
    assert result.valid and (result.events, result.sites) == (5, 3)
    assert result.least_distance == result.median == [4e6, 4e6]
    assert result.azimuth == pytest.approx(azimuth)
    assert result.semi_minor == pytest.approx(0, abs=1e-6)
    assert result.semi_major == pytest.approx(np.sqrt(2) * along.std() * np.hypot(*step))


def test_one_site_and_none(db):
    result = describe(db, points([(3, 4), (3, 4)]), ", area => ST_MakeEnvelope(0, 0, 9, 9)")
    assert result.mean == result.median == result.least_distance == [3, 4]
    assert result.standard_distance == result.radius == result.mnnd == 0
    assert {result.ellipse, result.circle, result.azimuth, result.nn_index, result.nn_z} == {None}
    assert db.value("SELECT geoprof_centrography(ARRAY[NULL::geometry]) IS NULL")


@pytest.mark.parametrize("srid", [4326, 3857, 2249])
def test_boston_is_the_same_in_any_system(db, real_data, srid):
    boston = read_csv("boston.csv")
    sites = points(zip(boston["lon"], boston["lat"]), 4326)
    area = "ST_Segmentize(ST_MakeEnvelope(-71.3, 42.2, -70.8, 42.8, 4326), 0.01)"
    true, other = (describe(db, f"ARRAY(SELECT ST_Transform(g, {to}) FROM unnest({sites}) AS g)",
                            f", area => ST_Transform({area}, {to})") for to in (26986, srid))
    for name in "standard_distance semi_major semi_minor radius mnnd nn_index nn_z".split():
        assert getattr(other, name) == pytest.approx(getattr(true, name), 1e-3), name
    for name in "mean_center", "cmd", "ellipse", "circle":
        assert db.value("SELECT ST_HausdorffDistance(%s, ST_Transform(%s::geometry, 26986))",
                        getattr(true, name), getattr(other, name)) < 5, name


@pytest.mark.parametrize("places", [
    [(179.95, -17), (-179.9, -17.1), (-179.97, -16.9), (179.99, -17.2)],
    [(0, 88), (100, 88.5), (-130, 87), (170, 89)],
    [(-120, 35), (-75, 42), (-95, 28), (-100, 48)]])
def test_antimeridian_pole_and_continent(db, places):
    events = points(places, 4326)
    result = describe(db, events)
    sql = f"""
        SELECT sqrt(avg(ST_Distance(a::geography, %s::geometry::geography) ^ 2)),
               max(ST_Distance(a::geography, b::geography)),
               ST_Intersects(%s::geometry, ST_Collect(%s::geometry, ST_Collect(
                   ST_Translate(%s::geometry, 360, 0), ST_Translate(%s::geometry, -360, 0))))
        FROM unnest({events}) AS a, unnest({events}) AS b"""
    spread, longest, holds_center = db.row(
        sql, result.mean_center, result.ellipse, *[result.mean_center] * 3)
    assert result.valid and holds_center and abs(result.mean[0]) <= 180
    assert result.standard_distance == pytest.approx(spread, 5e-3)
    assert result.radius == pytest.approx(longest / 2, 5e-3)


@pytest.mark.parametrize("sites", [5, 10, 26])
def test_nn_z_is_standard_under_chance(db, sites):
    random = np.random.default_rng(sites)
    index, z = np.array([db.row(
        "SELECT nn_index, nn_z FROM geoprof_centrography("
        f"{points(random.uniform(0, (30, 20), (sites, 2)))}, NULL, ST_MakeEnvelope(0, 0, 30, 20))")
        for _ in range(1000)]).T
    assert index.mean() == pytest.approx(1, abs=0.03)
    assert z.std() == pytest.approx(1, abs=0.08)
    assert 0.025 < np.mean(np.abs(z) > 1.96) < 0.075


@pytest.mark.parametrize("area", [
    "ST_Collect(ST_MakeEnvelope(0, 0, 10, 20), ST_MakeEnvelope(10, 0, 30, 20))",
    "ST_Collect(ST_MakeEnvelope(0, 0, 20, 20), ST_MakeEnvelope(5, 0, 30, 20))",
    "ST_Reverse(ST_MakeEnvelope(0, 0, 30, 20))"])
def test_nn_index_is_between_sites_in_the_united_area(db, area):
    places = [(3, 4), (3, 4), (9, 12), (12, 16), (25, 16)]
    result = describe(db, points(places), f", area => {area}")
    observed = (10 + 5 + 5 + 13) / 4
    expected = 0.5 * np.sqrt(600 / 4) + (0.0514 + 0.041 / 2) * 100 / 4
    variance = 0.0703 * 600 / 4 ** 2 + 0.037 * 100 * np.sqrt(600 / 4 ** 5)
    assert result.mnnd == pytest.approx((5 + 5 + 13) / 5)
    assert result.nn_index == pytest.approx(observed / expected)
    assert result.nn_z == pytest.approx((observed - expected) / np.sqrt(variance))


def test_a_bad_area_is_named(db):
    events = points([(1, 1), (2, 5), (20, 3)])
    db.notices.clear()
    describe(db, events, ", area => ST_MakeEnvelope(0, 0, 9, 9)")
    assert "1 of 3 sites lies outside area, the first being element 3" in db.notices[0]
    error = db.error(f"SELECT geoprof_centrography({events}, area => ST_MakeEnvelope(0, 0, 9, 0))")
    assert (error.sqlstate, error.message_primary) == ("22023", "area covers no ground")


def test_order_does_not_matter_and_the_aggregate_agrees(db):
    places = tilted(30) / 1e5
    assert describe(db, points(places, 4326)) == describe(db, points(places[::-1], 4326))
    assert db.value(f"SELECT geoprof_mean_center(g) FROM unnest({points(places, 4326)}) AS g"
                    ) == describe(db, points(places, 4326)).mean_center

"""Simulated series against their laws, measured by PostGIS on the spheroid."""

import numpy as np
import pytest
from scipy import stats

B = 500
SECOND = "ST_Point(5000, 0)"


def offsets(db, options, n=4000):
    """East and north of each event from an anchor at the origin."""
    return np.array(db.rows(f"""SELECT ST_X(e), ST_Y(e)
        FROM unnest(geoprof_simulate(ST_Point(0, 0), {n}, {B}, {options})) e""")).T


def fits(sample, law):
    return stats.kstest(sample, law.cdf).pvalue > 0.001


@pytest.mark.parametrize("srid, lon, lat, shape", [
    (4326, -71.07, 42.41, 3), (4326, 179.999, -16.8, 1.5), (4326, 20, 89.995, 3),
    (4171, 2.35, 48.85, 0.8), (3857, 10.75, 59.9, 3), (2249, -71.07, 42.41, 6),
    (32618, -74, 40.7, 3), (3035, -21.9, 64.1, 3), (3413, -50, 62, 3), (4087, 24.9, 60.2, 3),
])
def test_distances_and_bearings_follow_their_laws_on_the_ground(db, srid, lon, lat, shape):
    distances, bearings = np.array(db.rows("""
        SELECT ST_Distance(home::geography, place), ST_Azimuth(home::geography, place)
        FROM ST_Point(%s, %s, 4326) home,
             unnest(geoprof_simulate(ST_Transform(home, %s), 3000, %s, %s, %s)) e,
             geography(ST_Transform(e, 4326)) place""", lon, lat, srid, B, srid, shape)).T
    assert fits(distances, stats.pareto(shape, scale=B))
    assert fits(bearings % (2 * np.pi), stats.uniform(0, 2 * np.pi))
    assert abs(stats.spearmanr(distances, bearings)[0]) < 0.06


def is_bulls_eye(x, y):
    return fits(np.hypot(x, y), stats.pareto(3, scale=B))


def is_uniform(x, y):
    return fits(x * x + y * y, stats.uniform(0, (3 * B) ** 2))


def is_bimodal(x, y):
    second = x > 2500
    return stats.binomtest(second.sum(), len(x)).pvalue > 0.001 and is_bulls_eye(
        x - 5000 * second, y)


def is_teardrop(x, y):
    """Ever fewer events along the way to the second anchor, and ever nearer the line."""
    stretches = [abs(y[(x > start) & (x <= start + 1000)]) for start in (0, 1000, 2000, 3000)]
    return len(stretches[-1]) > len(x) / 50 and all(
        len(near) > len(far) and np.median(near) > np.median(far)
        for near, far in zip(stretches, stretches[1:]))


SIGNS = {"bulls_eye": is_bulls_eye, "uniform": is_uniform, "bimodal": is_bimodal,
         "teardrop": is_teardrop}


@pytest.mark.parametrize("pattern", SIGNS)
def test_each_pattern_passes_its_own_test_and_no_other(db, pattern):
    x, y = offsets(db, f"pattern => '{pattern}', second_anchor => {SECOND}")
    assert [name for name, sign in SIGNS.items() if sign(x, y)] == [pattern]
    assert stats.binomtest((y > 0).sum(), len(y)).pvalue > 0.001


@pytest.mark.parametrize("pattern", SIGNS)
def test_a_longer_series_starts_as_a_shorter_one(db, pattern):
    options = f"pattern => '{pattern}', second_anchor => {SECOND}, seed => "
    long = offsets(db, options + "5", 30)
    assert (long[:, :7] == offsets(db, options + "5", 7)).all()
    assert not np.isin(long, offsets(db, options + "6", 30)).any()


@pytest.mark.parametrize("pattern, share_across", [("bimodal", 0.5), ("teardrop", 1 / 8)])
def test_anchors_either_side_of_the_antimeridian(db, pattern, share_across):
    longitudes = np.array(db.column("""SELECT ST_X(unnest(geoprof_simulate(
        ST_Point(179.9, -17, 4326), 2000, 200, pattern => %s,
        second_anchor => ST_Point(-179.9, -17, 4326))))""", pattern))
    assert ((abs(longitudes) > 179.7) & (abs(longitudes) <= 180)).all()
    assert (longitudes < 0).mean() == pytest.approx(share_across, abs=0.04)

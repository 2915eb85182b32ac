"""Journeys, in made-up towns where the true posterior of a home is known."""

import struct

import numpy as np
import pytest

import backtest
from backtest import geometric_mean, search_area, zone_level
from support import plane_distances, points

UTM = 32618
MIDDLE = np.array([400000.0, 4500000.0])
MAP = f"area => ST_MakeEnvelope(388000, 4488000, 412000, 4512000, {UTM}), cells => 14400"
ESTATES = MIDDLE + [(-3000, 0), (2500, 2000), (1000, -3000), (-500, 3500), (4000, -1500)]
ESTATE_SHARES, ESTATE_WIDTH, TRIP = [0.4, 0.25, 0.15, 0.1, 0.1], 500, 2000
SERIES = MIDDLE + [(0, 0), (700, 300), (-400, 900), (200, -800)]


def lines(homes, offences, srid=UTM):
    elements = (struct.pack("<BIII4d", 1, 0x20000002, srid, 2, *home, *offence).hex()
                for home, offence in zip(homes, offences))
    return "'{" + ":".join(elements) + "}'::geometry[]"


def town(count, seed):
    """Offenders live on five estates, and take normal steps to their offences."""
    random = np.random.default_rng(seed)
    homes = random.normal(random.choice(ESTATES, count, p=ESTATE_SHARES), ESTATE_WIDTH)
    return homes, random.normal(homes, TRIP)


def normal(center, width, raster):
    return np.exp(-(plane_distances(center, raster.xs, raster.ys, "euclidean") / width) ** 2 / 2)


def store(db, homes, offences):
    db.execute(f"DROP TABLE IF EXISTS known; CREATE TABLE known AS SELECT "
               f"{lines(homes, offences)} AS journeys")


def profile(db, sites, journeys="journeys", grid=MAP, model="NULL"):
    return db.raster(f"geoprof_bayes({points(sites, UTM)}, {model}, journeys => {journeys}, {grid})"
                     " FROM known")


def score(raster, place):
    return backtest.score_at(raster, raster.scores, place)


def test_one_site_is_searched_nearly_as_well_as_by_the_true_posterior(db):
    store(db, *town(2000, seed=1))
    ours, best, outward, levels = [], [], [], []
    for home, site in zip(*town(200, seed=2)):
        raster = profile(db, [site])
        decay = normal(site, TRIP, raster)
        homes = sum(share * normal(estate, ESTATE_WIDTH, raster)
                    for estate, share in zip(ESTATES, ESTATE_SHARES))
        ours.append(search_area(raster, home))
        best.append(search_area(raster, home, decay * homes))
        outward.append(search_area(raster, home, decay))
        levels.append(zone_level(raster, home))
    assert geometric_mean(ours) < 1.2 * geometric_mean(best) < 0.4 * geometric_mean(outward)
    assert 0.42 < np.mean(np.less(levels, 0.5)) < 0.64
    assert 0.85 < np.mean(np.less(levels, 0.9)) < 0.98


def test_zones_stay_honest_where_homes_are_spread_evenly(db):
    random = np.random.default_rng(3)
    homes = MIDDLE + random.uniform(-20000, 20000, (3200, 2))
    offences = homes + backtest.steps(random, random.lognormal(7, 1, len(homes)))
    store(db, homes[200:], offences[200:])
    levels = [zone_level(profile(db, [site], grid="cells => 10000"), home)
              for home, site in zip(homes[:200], offences[:200])]
    assert np.mean(np.less(levels, 0.5)) == pytest.approx(0.5, abs=0.07)
    assert np.mean(np.less(levels, 0.9)) == pytest.approx(0.9, abs=0.045)


@pytest.mark.parametrize("sites", [1, 5])
def test_each_district_leads_to_the_estate_that_its_offenders_come_from(db, sites):
    random = np.random.default_rng(4)
    estates, districts = MIDDLE + [(-4000, 0), (4000, 0)], MIDDLE + [(0, 3000), (0, -3000)]
    which = np.arange(600) % 2
    store(db, random.normal(estates[which], 400), random.normal(districts[which], 600))
    for district, own, other in zip(districts, estates, estates[::-1]):
        raster = profile(db, random.normal(district, 400, (sites, 2)))
        assert score(raster, own) > 5 * score(raster, other)
        assert search_area(raster, own) < 3


def test_ground_where_nobody_has_lived_is_searched_later_but_not_ruled_out(db):
    store(db, *town(5000, seed=5))
    raster = profile(db, [MIDDLE], grid=f"area => ST_Expand(ST_Point(4e5, 45e5, {UTM}), 2e5)")
    assert raster.scores.min() > 0
    raster = profile(db, [MIDDLE])
    assert score(raster, ESTATES[0]) > 5 * score(raster, MIDDLE + (3000, 0))


@pytest.mark.parametrize("count", [1, 3, 10, 30])
def test_a_handful_does_no_harm(db, count):
    random = np.random.default_rng(count)
    ratios = []
    for trial in range(60):
        homes = MIDDLE + random.uniform(-6000, 6000, (count + 1, 2))
        store(db, homes[1:], random.normal(homes[1:], TRIP))
        sites = random.normal(homes[0], TRIP, (6, 2))
        ratios.append(search_area(profile(db, sites), homes[0])
                      / search_area(profile(db, sites, "NULL"), homes[0]))
    assert geometric_mean(ratios) < 1.07


def test_smoothing_follows_the_scale_of_the_journeys(db):
    homes, offences = town(500, seed=6)
    large, small = (db.raster(f"geoprof_bayes({points(SERIES * k)}, cells => 10000, "
                              f"journeys => {lines(homes * k, offences * k, 0)})")
                    for k in (1, 2 ** -7))
    assert small.scores == pytest.approx(large.scores, rel=1e-3)


def wkt(*geometries):
    return "ARRAY[" + ", ".join(f"'SRID={UTM};{text}'::geometry" for text in geometries) + "]"


FAR_TOWN = lines(*(places * 0.1 + (700000, 4400000) for places in town(3000, seed=8)))
DIRTY = {
    "reversed order": "ARRAY(SELECT j FROM unnest(journeys) WITH ORDINALITY AS u(j, n) "
                      "ORDER BY n DESC)",
    "NULL and empty": f"journeys || NULL::geometry || {wkt('LINESTRING EMPTY', 'POINT EMPTY')}",
    "failed geocodes": "journeys || " + wkt("LINESTRING(0 0, 400000 4500000)",
                                            "LINESTRING(400000 4500000, 0 0)"),
    "length 0": "journeys || " + wkt("LINESTRING(400000 4500000, 400000 4500000)"),
    "swapped axes": "journeys || " + wkt("LINESTRING(4500000 400000, 400000 4500000)"),
    "another town": f"journeys || {FAR_TOWN}",
    "routes": "ARRAY(SELECT ST_Force3D(ST_AddPoint(j, ST_Translate(ST_StartPoint(j), 9e3, 0), 1)) "
              "FROM unnest(journeys) AS j)",
    "routes in pieces": "ARRAY(SELECT ST_Collect(ST_MakeLine(ST_StartPoint(j), ST_Centroid(j)), "
                        "ST_MakeLine(ST_Centroid(j), ST_EndPoint(j))) FROM unnest(journeys) AS j)",
    "one multiline": "ARRAY[ST_Collect(journeys)]",
    "one row many times": "journeys || array_fill(journeys[1], '{700}')"}


@pytest.mark.parametrize("name", DIRTY)
def test_dirty_journeys_give_the_map_of_clean_ones(db, name):
    store(db, *town(400, seed=7))
    db.notices.clear()
    assert profile(db, SERIES, DIRTY[name]).scores == pytest.approx(
        profile(db, SERIES).scores, rel=1e-12)
    assert len(db.notices) == (name in ("failed geocodes", "length 0"))


def test_one_busy_offender_counts_as_one(db):
    homes, offences = town(400, seed=9)
    busy = np.tile(MIDDLE + (1500, 0), (2000, 1))
    store(db, homes, offences)
    plain = profile(db, SERIES)
    more = profile(db, SERIES, "journeys || " + lines(
        busy, np.random.default_rng(9).normal(busy, 300)))
    assert abs(more.scores / more.scores.sum() - plain.scores / plain.scores.sum()).sum() < 0.2


def test_journeys_from_another_town_give_only_their_lengths(db):
    store(db, *(places + 400000 for places in town(2000, seed=10)))
    db.notices.clear()
    raster = profile(db, [MIDDLE])
    assert "none of the journeys is near the series" in db.notices[0]
    expected = normal(MIDDLE, TRIP, raster)
    assert abs(raster.scores / raster.scores.sum() - expected / expected.sum()).sum() < 0.2


@pytest.mark.parametrize("srid, shift", [(4326, 0), (3857, 0), (2263, 0), (4326, 256.19)])
def test_any_coordinate_system_gives_the_same_zone(db, srid, shift):
    """The shift puts the town across the antimeridian."""
    store(db, *town(400, seed=11))

    def zone(move):
        return db.value(f"""
            SELECT (geoprof_zones(geoprof_bayes(
                ARRAY(SELECT {move} FROM unnest({points(SERIES, UTM)}) AS g),
                journeys => ARRAY(SELECT {move} FROM known, unnest(journeys) AS g)),
                '{{0.5}}', 'mass')).area""")

    moved = f"ST_Transform(g, {srid})"
    if shift:
        moved = f"ST_ShiftLongitude(ST_Translate({moved}, {shift}, 0))"
    assert zone(moved) == pytest.approx(zone("g"), rel=0.05)


def test_an_area_only_crops_the_map(db):
    store(db, *town(400, seed=12))
    whole, part = (
        profile(db, SERIES, grid=f"area => ST_Expand(ST_Point(4e5, 45e5, {UTM}), {reach}), "
                                 "cell_size => 100").scores for reach in (6000, 2000))
    middle = whole[40:80, 40:80]
    assert part == pytest.approx(middle / middle.max(), rel=1e-3)


def test_no_usable_journey_leaves_the_model_as_it_is(db):
    store(db, *town(1, seed=13))
    assert (profile(db, SERIES, "'{NULL}'").scores == profile(db, SERIES, "NULL").scores).all()
    assert profile(db, SERIES[:1], "'{}'") is None


@pytest.mark.parametrize("journeys, message", [
    (wkt("LINESTRING(1 1, 2 2)", "POINT(1 1)"), "element 2 of journeys is not a line"),
    ("ARRAY['LINESTRING(1 1, 2 2)'::geometry]", "mixed SRIDs: element 1 of journeys"),
    (wkt("LINESTRING(1e200 1, 2 2)"), "element 1 of journeys has impossible coordinates")])
def test_bad_journeys_are_named(db, journeys, message):
    assert message in db.error(
        f"SELECT geoprof_bayes({points(SERIES, UTM)}, journeys => {journeys})").message_primary

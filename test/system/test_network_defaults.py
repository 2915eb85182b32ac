"""No one bad street or event wrecks the default map along streets."""

import numpy as np
import pytest

from streets import lattice
from support import points

EAST, NORTH, SRID = 500000, 5000000, 32633
SERIES = [(800, 1000), (1200, 1000), (1000, 1250), (1000, 700), (1600, 1500)]
CLOSED = ["-1", "'Infinity'", "length * 1e6", "length * 1000", "99999"]
CAR_PARK = "MULTILINESTRING((442 442, 442 560), (442 442, 560 442), (442 560, 560 560, 560 442))"


def town(*extras):
    """A two-way lattice 2 km wide, and more lines as (text, cost, reverse_cost)."""
    rows = [f"SELECT geom, ST_Length(geom) AS cost, ST_Length(geom) AS reverse_cost "
            f"FROM ({lattice(10, 200, whole=False)}) s"]
    rows += [f"SELECT geom, {cost}, {reverse} "
             f"FROM (SELECT '{text}'::geometry AS geom) s, ST_Length(geom) AS length"
             for text, cost, reverse in extras]
    return (f"SELECT ST_SetSRID(ST_Translate(geom, {EAST}, {NORTH}), {SRID}) AS geom, cost, "
            f"reverse_cost FROM ({' UNION ALL '.join(rows)}) t")


def placed(events):
    return points([(EAST + x, NORTH + y) for x, y in events], SRID)


def surface(db, events, streets, options=""):
    return db.raster(f"geoprof_network_surface({placed(events)}, %s{options})", streets)


def assert_same_map(one, other):
    np.testing.assert_allclose(one.xs - EAST, other.xs - EAST, atol=1e-6)
    np.testing.assert_allclose(one.scores, other.scores, rtol=1e-5)


@pytest.mark.parametrize("closed", CLOSED)
@pytest.mark.parametrize("ways", [("length", None), (None, "length"), (None, None)],
                         ids=["in only", "out only", "neither"])
@pytest.mark.parametrize("beyond", [[], [(CAR_PARK, "length", "length")]], ids=["stub", "car park"])
def test_a_dead_end_gives_the_map_without_it(db, closed, ways, beyond):
    events = SERIES + [(442, 442)]
    stub = ("LINESTRING(400 400, 442 442)", *(way or closed for way in ways))
    db.notices.clear()
    assert_same_map(surface(db, events, town(stub, *beyond)), surface(db, events, town()))
    assert not db.notices


def test_a_journey_from_a_dead_end_starts_at_the_nearest_sound_street(db):
    trip = placed([(440, 430)]), placed([(1000, 400)])
    for ways in ("length", "-1"), ("-1", "length"):
        for origin, destination in trip, trip[::-1]:
            assert db.value(
                f"SELECT distance FROM geoprof_network_distances({origin}, {destination}, %s)",
                town(("LINESTRING(400 400, 442 442)", *ways))) == pytest.approx(30 + 560)


def test_one_way_streets_that_lead_back_are_kept(db):
    loop = ("LINESTRING(400 400, 450 450, 550 450, 600 400)", "length", "-1")
    distance = db.value(f"SELECT distance FROM geoprof_network_distances("
                        f"{placed([(500, 450)])}, {placed([(400, 400)])}, %s)", town(loop))
    assert distance == pytest.approx(50 + 50 * 2 ** 0.5 + 200)


def test_a_district_with_one_way_in_keeps_its_streets_and_gets_a_warning(db):
    district = [(f"LINESTRING(2400 {y}, 2400 {y + 1000}, 3400 {y + 1000}, 3400 {y}, 2400 {y})",
                 "length", "length") for y in (0, 1000)]
    streets = town(("LINESTRING(2000 1000, 2400 1000)", "length", "-1"), *district)
    west, east = placed([(1000, 1000)]), placed([(3000, 1000)])
    query = "SELECT distance FROM geoprof_network_distances({}, {}, %s)"
    assert db.column(query.format(west, east), streets) == [pytest.approx(2000)]
    assert db.column(query.format(east, west), streets) == []
    db.notices.clear()
    surface(db, SERIES + [(3000, 1000)], streets)
    assert "different pieces" in "".join(db.notices)


def test_a_site_behind_a_slow_street_does_not_set_b(db):
    """The other sites are 400, 400, 400, 600 and 800 from their nearest."""
    events = [(800, 1000), (1200, 1000), (1000, 1200), (1000, 600), (1600, 1400), (500, 500)]
    streets = town(("LINESTRING(400 400, 400.5 400.5)", "900", "900"),
                   ("LINESTRING(400.5 400.5, 500 500)", "length * 90", "length * 90"))
    b = np.mean([400, 400, 400, 600, 800]) / 2
    assert_same_map(surface(db, events, streets), surface(db, events, streets, f", b => {b}"))


@pytest.mark.parametrize("options", [
    ", b => 1e6",
    """, decay => '{"kind": "table", "distances": [0, 5e4, 1e5], "values": [1, 2, 0]}'"""])
def test_the_default_map_keeps_to_the_network(db, options):
    raster = surface(db, SERIES, town(), options)
    for centers in raster.xs - EAST, raster.ys - NORTH:
        assert -110 < centers.min() < 0 and 2000 < centers.max() < 2110


def test_near_duplicates_give_the_b_of_exact_repeats(db):
    repeats = surface(db, SERIES * 2, town())
    near = surface(db, SERIES + [(x + 3, y + 4) for x, y in SERIES], town())
    assert np.ptp(near.xs) == pytest.approx(np.ptp(repeats.xs), rel=0.02)
    assert np.mean(near.scores) == pytest.approx(np.mean(repeats.scores), rel=0.05)


def test_near_duplicates_are_each_measured_from_their_own_place(db):
    places = SERIES + [(x + 3, y) for x, y in SERIES]
    found = db.column(f"SELECT distance FROM geoprof_network_distances({placed([(0, 1000)])}, "
                      f"{placed(places)}, %s)", town())
    assert (found[0], found[5]) == pytest.approx((800, 803))


@pytest.mark.parametrize("road", [[], [("LINESTRING(2000 1000, 41000 1000)", "length", "length")]],
                         ids=["off the streets", "on them"])
def test_an_event_in_the_wrong_town_counts_but_sets_neither_b_nor_the_map(db, road):
    clean = surface(db, SERIES, town(*road), ", scale => 'raw'")
    db.notices.clear()
    wrong = surface(db, SERIES + [(41000, 1000)], town(*road), ", scale => 'raw'")
    assert "element 6" in "".join(db.notices)
    np.testing.assert_allclose(wrong.xs, clean.xs)
    np.testing.assert_allclose(wrong.scores - clean.scores, 40000 ** -1.2, rtol=0.06)


def test_places_and_events_are_named_by_id(db):
    def named(kind, places):
        return (f"ARRAY(SELECT geoprof_{kind}(geom, 'K' || n) "
                f"FROM unnest({placed(places)}) WITH ORDINALITY AS p(geom, n))")

    assert db.rows(f"""
        SELECT origin, destination, round(distance), origin_id, destination_id
        FROM geoprof_network_distances({named('place', SERIES[:1])}, {named('place', SERIES[:2])},
                                       %s)""", town()) == [
        (1, 1, 0, "K1", "K1"), (1, 2, 400, "K1", "K2")]
    assert_same_map(db.raster(f"geoprof_network_surface({named('event', SERIES)}, %s)", town()),
                    surface(db, SERIES, town()))
    error = db.error(f"SELECT geoprof_network_surface({named('event', [(0, 0), (9000, 0)])}, %s)",
                     town())
    assert "K2" in error.message_primary and "far outside" in error.message_primary

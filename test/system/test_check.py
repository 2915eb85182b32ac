"""geoprof_check: planted faults in real tables, no false alarms, and agreement with the profile."""

import numpy as np
import psycopg2
import pytest

from support import points, read_csv

SQUARE = [(0, 0), (1000, 100), (900, 1100), (-100, 900), (400, 500), (600, -300)]


def findings(db, events, *parameters):
    return db.rows(f"SELECT * FROM geoprof_check({events})", *parameters)


def problems(db, events, *parameters):
    return [(row.severity, row.code, row.ordinal)
            for row in findings(db, events, *parameters) if row.code != "summary"]


@pytest.fixture
def boston(real_data):
    return [f"SRID=4326;POINT({row['lon']} {row['lat']})" for row in read_csv("boston.csv")]


@pytest.mark.parametrize("srid", [4326, 3857, 26986, 2249])
def test_clean_boston_has_only_a_true_summary(db, boston, srid):
    events = f"ARRAY(SELECT ST_Transform(g, {srid}) FROM unnest(%s::geometry[]) AS g)"
    (summary,) = findings(db, events, boston)
    b, area, columns, rows = db.row(
        f"""SELECT geoprof_buffer(e), ST_Area(ST_Transform(geoprof_area(e), 4326)::geography),
                   ST_Width(geoprof_surface(e)), ST_Height(geoprof_surface(e))
            FROM (SELECT {events}) AS q(e)""", boston)
    assert summary[:3] == ("info", "summary", None)
    assert summary.message.startswith(f"13 usable events at 13 sites. By default b is {b:.4g} m")
    assert float(summary.message.split("area is ")[1].split()[0]) == pytest.approx(area / 1e6, 2e-3)
    assert f"({columns} by {rows})" in summary.message


@pytest.mark.parametrize("planted, severity, code, cure", [
    (None, "warning", "missing", "Geocode"),
    ("POINT EMPTY", "warning", "missing", "Geocode"),
    ("SRID=4326;LINESTRING(-71 42, -71.1 42.1)", "error", "not_a_point", "ST_PointOnSurface"),
    ("SRID=4326;CURVEPOLYGON(CIRCULARSTRING(0 0, 1 1, 0 0))", "error", "not_a_point", "polygon"),
    ("SRID=4326;GEOMETRYCOLLECTION(POINT(0 1), LINESTRING(0 0, 1 1))", "error", "not_a_point", ""),
    ("SRID=26986;POINT(236000 900000)", "error", "mixed_srid", "ST_Transform"),
    ("POINT(-71.1 42.35)", "error", "mixed_srid", "ST_SetSRID"),
    ("SRID=4326;POINT(236000 900000)", "error", "bad_coordinate", "SRID"),
    ("SRID=4326;POINT(-71.1 95)", "error", "bad_coordinate", "geoprof_clean"),
    ("SRID=4326;POINT(NaN 42)", "error", "bad_coordinate", "Geocode"),
    ("SRID=4326;POINT(0 0)", "warning", "failed_geocode", "Geocode"),
    ("SRID=4326;POINT(71.1 42.35)", "error", "stray", "geoprof_clean"),
    ("SRID=4326;POINT(42.35 -71.1)", "error", "swapped_axes", "ST_FlipCoordinates"),
    ("SRID=4326;POINT(-71.8 42.26)", "warning", "far_site", "address"),
    ("SRID=4326;POINT(-71.087913 42.342333)", "info", "repeated_site", "as event 1;"),
])
def test_a_planted_fault_is_found_at_its_row(db, boston, planted, severity, code, cure):
    found, summary = findings(db, "%s::geometry[]", boston[:6] + [planted] + boston[6:])
    assert found[:3] == (severity, code, 7)
    assert found.message.startswith("Event 7") and cure in found.message
    assert summary.code == "summary"


def test_the_odd_srid_is_blamed_even_when_it_comes_first(db, boston):
    assert problems(db, "%s::geometry[]", ["SRID=3857;POINT(1 1)"] + boston) == [
        ("error", "mixed_srid", 1)]


@pytest.mark.parametrize("change, severity, code", [
    ("ST_SetSRID(g, 0)", "warning", "no_srid"),
    ("ST_SetSRID(g, 26986)", "error", "wrong_srid"),
    ("ST_SetSRID(g, 123456)", "error", "wrong_srid"),
    ("ST_SetSRID(g, 4978)", "error", "wrong_srid"),
    ("ST_FlipCoordinates(g)", "warning", "swapped_axes"),
    ("ST_Point(cos(1e3 * ST_X(g)) - 71, cos(1e3 * ST_X(g)) + 42, 4326)", "warning", "collinear"),
])
def test_a_fault_of_the_whole_series_is_found(db, boston, change, severity, code):
    events = f"ARRAY(SELECT {change} FROM unnest(%s::geometry[]) AS g)"
    assert problems(db, events, boston) == [(severity, code, None)]


def test_swapped_axes_that_make_impossible_latitudes(db):
    places = np.array(SQUARE) / 1e4 + (-118.3, 34)
    assert problems(db, points([*places, (34, -118.3)], 4326)) == [("error", "swapped_axes", 7)]
    assert ("error", "swapped_axes", None) in problems(db, points(places[:, ::-1], 4326))


def test_a_plane_with_no_srid_is_not_taken_for_degrees(db, real_data):
    deaths = read_csv("snow_deaths.csv")
    assert problems(db, points(SQUARE)) == []
    assert problems(db, points(np.array(SQUARE) / 100 + 20.1)) == []
    assert all(severity == "info" for severity, *_ in problems(
        db, points(zip(deaths["x"], deaths["y"]))))


def test_thin_and_absent_series(db):
    assert findings(db, "NULL::geometry[]") == []
    assert problems(db, "'{}'::geometry[]") == [("warning", "few_sites", None)]
    assert problems(db, points(SQUARE[:4])) == [("warning", "few_sites", None)]
    assert problems(db, points(SQUARE[:5])) == []


def test_what_the_planner_would_say_becomes_a_row(db):
    foci = [(x + shift, y + shift) for x, y in SQUARE for shift in (0, 1e6)]
    continent = [(-100, 20), (-90, 60), (-80, 30), (-110, 50), (-95, 40)]
    db.notices.clear()
    assert ("warning", "raised_buffer", None) in problems(db, points(foci))
    assert problems(db, points(continent, 4326)) == [("info", "too_wide", None)]
    assert ("error", "no_grid", None) in problems(db, points(np.array(SQUARE) + 1e15))
    assert not db.notices


def dated(changes):
    """SQUARE as events R-1 to R-6, a week apart, with some fields replaced by SQL."""
    events = []
    for n, (x, y) in enumerate(SQUARE, 1):
        fields = {"geom": f"ST_Point({4e5 + x}, {45e5 + y}, 32618)", "id": f"'R-{n}'",
                  "occurred": f"date '2024-03-01' + {7 * n}", **changes.get(n, {})}
        events.append("geoprof_event(" + ", ".join(f"{k} => {v}" for k, v in fields.items()) + ")")
    return f"ARRAY[{', '.join(events)}]"


@pytest.mark.parametrize("change, severity, code", [
    ({"id": "'R-2'"}, "warning", "repeated_id"),
    ({"occurred": "NULL::date"}, "warning", "missing_time"),
    ({"occurred": "date 'infinity'"}, "warning", "missing_time"),
    ({"until": "date '2024-03-01'"}, "error", "reversed_time"),
    ({"occurred": "date '2023-03-29'"}, "warning", "far_time"),
    ({"occurred": "date '1900-01-01'"}, "warning", "far_time"),
    ({"until": "date '9999-12-31'"}, "warning", "far_time"),
    ({"weight": "-1"}, "error", "bad_weight"),
    ({"geom": "NULL::geometry"}, "warning", "missing"),
    ({"geom": "ST_Point(0, 0, 32618)"}, "warning", "failed_geocode"),
    ({"geom": "ST_Point(45e5, 4e5, 32618)"}, "error", "swapped_axes"),
    ({"geom": "ST_Point(44e4, 45e5, 32618)"}, "warning", "far_site"),
])
def test_a_fault_in_any_field_is_named_by_its_id(db, change, severity, code):
    found, _ = findings(db, dated({4: change}))
    name = change.get("id", "R-4").strip("'")
    assert found[:4] == (severity, code, 4, name)
    assert f"(id {name})" in found.message


def test_sound_or_absent_ids_and_times_draw_nothing(db):
    assert problems(db, dated({})) == []
    assert problems(db, dated(dict.fromkeys(
        range(1, 7), {"id": "NULL::text", "occurred": "NULL::date"}))) == []
    assert problems(db, dated({n: {"occurred": f"date '20{10 + 2 * n}-01-01'"}
                               for n in range(1, 7)})) == []
    assert problems(db, dated({}) + " || NULL::geoprof_event") == [("warning", "missing", 7)]


def test_clean_keeps_every_field_of_the_sound_events(db):
    more = {"until": "date '2024-06-01'", "weight": "2.5", "traits": """'{"entry": "door"}'"""}
    pair = "'SRID=32618;MULTIPOINT({})'::geometry".format
    dirty = {1: more, 2: {**more, "geom": pair("400100 4500000, 0 0")},
             3: {"geom": "ST_Point(45e5, 4e5, 32618)"}}
    clean = {1: more, 2: {**more, "geom": pair("400100 4500000")}}
    cleaned, wanted = (db.column(f"SELECT e::text FROM (SELECT unnest({events})) AS u(e)")
                       for events in (f"geoprof_clean({dated(dirty)})", dated(clean)))
    assert cleaned == wanted[:2] + [None] + wanted[3:]


def test_st_louis_as_published(db, real_data):
    db.load_csv("st_louis", "st_louis.csv")
    counts = dict(db.rows("""
        SELECT code, count(*) FROM geoprof_check(
            ARRAY(SELECT ST_Point(x::float8, y::float8, 102696) FROM st_louis)) GROUP BY code"""))
    assert counts["failed_geocode"] == 271
    assert counts["repeated_site"] == db.value(
        "SELECT count(*) - count(DISTINCT (x::float8, y::float8)) FROM st_louis "
        "WHERE x::float8 <> 0")


def test_there_is_an_error_row_exactly_when_a_profile_is_refused(db):
    random = np.random.default_rng(0)
    odd = [0, 1e-9, 45, -89.9, 95, 179.99, -180, 5e5, 4.5e6, 1e20, 1e200, np.nan, np.inf]
    refusals = 0
    for _ in range(300):
        srid = int(random.choice([0, 4326, 3857, 32618, 5070]))
        spread = 10.0 ** random.integers(-9, 7)
        places = random.choice(odd[:8], 2) + random.normal(0, spread, (6, 2))
        places[:random.integers(3)] = random.choice(odd, 2)
        events = points(places[:random.integers(1, 7)], srid)
        reported = any(severity == "error" for severity, *_ in problems(db, events))
        try:
            db.value(f"SELECT geoprof_surface({events}) IS NULL")
        except psycopg2.Error:
            refusals += 1
            assert reported, (srid, places)
        else:
            assert not reported, (srid, places)
    assert 50 < refusals < 250


@pytest.mark.parametrize("sites, most", [(5, 0.2), (10, 0.05), (26, 0.01)])
def test_random_series_seldom_draw_a_warning(db, sites, most):
    random = np.random.default_rng(sites)
    share = np.mean([any(severity != "info" for severity, *_ in problems(db, points(places)))
                     for places in random.uniform(0, 1e4, (1000, sites, 2))])
    print(f"{sites} sites: {share:.1%} warned")
    assert share < most

"""People ranked with no grid, against the model's own scores and against large, fine rasters."""

import json

import numpy as np
import pytest

from support import points, rossmo_curve

MODELS = {"rossmo": ({"kind": "rossmo", "b": 300}, "geoprof_surface(events, 300, {})"),
          "euclidean": ({"kind": "rossmo", "metric": "euclidean"},
                        "geoprof_surface(events, metric => 'euclidean', {})"),
          "decay": ({"kind": "decay", "decay": {"kind": "exponential", "scale": 900}},
                    """geoprof_surface(events, decay => '{{"kind": "exponential", "scale": 900}}',
                                       {})"""),
          "bayes": ({"kind": "bayes"}, "geoprof_bayes(events, {})"),
          "forecast": ({"kind": "forecast"}, "geoprof_forecast(events, {})"),
          "mixture": ({"kind": "mixture", "sigma": 700}, "geoprof_mixture(events, 700, {})")}
SITES = np.array([(0, 0), (900, 100), (400, 700), (1200, 900), (100, 1100)], float)
ROSSMO = """'{"kind": "rossmo", "b": 300, "metric": "euclidean"}'"""


def dated(first="date '2024-03-01'"):
    """A series of five days."""
    return f"""ARRAY(SELECT geoprof_event(p, i, {first} + (i - 1) * interval '1 day')
                     FROM unnest({points(SITES)}) WITH ORDINALITY AS e(p, i))"""


def rossmo_at(x, y):
    return rossmo_curve(np.hypot(*(SITES - (x, y)).T), 300).sum()


def suspects(db, places, events=None):
    return db.rows(f"""SELECT *, ST_AsText(geom) AS at
                       FROM geoprof_suspects({events or dated()}, ARRAY[{places}], {ROSSMO})""")


@pytest.mark.parametrize("srid", [32618, 4326])
@pytest.mark.parametrize("name", MODELS)
def test_order_and_search_areas_are_the_model_s_own(db, name, srid):
    model, surface = MODELS[name]
    rows = db.rows(f"""
        WITH s AS (
            SELECT ARRAY(SELECT ST_Transform(p, {srid})
                         FROM unnest(geoprof_simulate(home, 12, 500, 3)) p) AS events,
                   ARRAY(SELECT ST_Transform(ST_Translate(home, 50 * i * cos(i), 50 * i * sin(i)),
                                             {srid}) FROM generate_series(1, 80) i) AS places,
                   ST_Transform(ST_Expand(home, 8000), {srid}) AS area
            FROM ST_Point(500000, 4500000, 32618) AS home)
        SELECT p.rank, p.score, p.search_area, r.search_area AS on_raster,
               geoprof_score_at(events, geom, model => %s) AS own
        FROM s, geoprof_suspects(events, places, %s) WITH ORDINALITY p
        JOIN geoprof_rank({surface.format("area => area, cell_size => 10")}, places) r
        USING (ordinal) ORDER BY ordinality""", json.dumps(model), json.dumps(model))
    ranks, scores, areas, on_raster, own = np.array(rows).T
    assert list(ranks) == list(range(1, 81))
    assert scores == pytest.approx(own / own[0], rel=1e-6)
    assert (np.diff(areas) >= 0).all()
    # A raster knows an address only to its cell, which matters on the very top of a peak.
    wide = on_raster > 3e5
    assert wide.sum() > 50 and areas[wide] == pytest.approx(on_raster[wide], rel=0.1)


def test_search_areas_from_a_doorstep_to_a_continent_are_those_of_circles(db):
    radii = 10.0 ** np.arange(0, 7, 0.5)
    model = {"kind": "decay", "metric": "euclidean", "decay": {"kind": "exponential", "scale": 1e4}}
    places = points([(0.6 * radius, 0.8 * radius) for radius in radii])
    rows = db.rows(f"""SELECT search_area, distance
                       FROM geoprof_suspects(ARRAY[ST_Point(0, 0)], {places}, %s)""",
                   json.dumps(model))
    assert np.array(rows) == pytest.approx(np.transpose([np.pi * radii ** 2, radii]), rel=0.03)


def test_a_person_scores_the_weighted_mean_of_their_addresses(db):
    rows = suspects(db, """
        geoprof_place(ST_Point(5000, 0), 'many', 'work', weight => 3),
        geoprof_place(ST_Point(500, 400), 'one', 'home'),
        geoprof_place(ST_Point(500, 400), 'many', 'home'),
        geoprof_place(ST_Point(500, 400), 'many', 'void', weight => 0),
        geoprof_place(ST_Point(500, 400)), geoprof_place(ST_Point(-90000, 0)), NULL""")
    near = rossmo_at(500, 400)
    assert [(row.id, row.rank, row.label, row.ordinal) for row in rows] == [
        ("one", 1, "home", 2), (None, 1, None, 5), ("many", 3, "home", 3), (None, 4, None, 6)]
    assert [row.score for row in rows] == pytest.approx(
        [1, 1, (3 * rossmo_at(5000, 0) + near) / 4 / near, rossmo_at(-90000, 0) / near])
    assert (rows[2].at, rows[2].distance) == ("POINT(500 400)", pytest.approx(np.hypot(100, 300)))


@pytest.mark.parametrize("first, stay, held", [
    ("date '2024-03-01'", "until => '2024-02-29'", False),
    ("date '2024-03-01'", "until => '2024-03-01'", True),
    ("date '2024-03-01'", "since => '2024-03-05 23:00'", True),
    ("date '2024-03-01'", "since => '2024-03-06'", False),
    ("date '2024-03-01'", "since => '-infinity', until => 'infinity'", True),
    ("timestamp '2024-03-01 21:00'", "until => '2024-03-01'", True),
    ("timestamp '2024-03-01 21:00'", "until => '2024-03-01 20:00'", False),
    ("timestamp '2024-03-01 21:00'", "since => '2024-03-05 21:00'", True),
    ("timestamp '2024-03-01 21:00'", "since => '2024-03-05 21:01'", False),
    ("NULL::date", "until => '1990-01-01'", True)])
def test_an_address_counts_only_if_it_was_held_during_the_series(db, first, stay, held):
    rows = suspects(db, f"""geoprof_place(ST_Point(500, 400), 'near', {stay}),
                            geoprof_place(ST_Point(9000, 0), 'far')""", dated(first))
    assert [(row.id, row.score is None) for row in rows] == (
        [("near", False), ("far", False)] if held else [("far", False), ("near", True)])


def test_a_failed_geocode_neither_lowers_a_score_nor_loses_a_person(db):
    events = f"""ARRAY(SELECT ST_Translate(ST_SetSRID(p, 32618), 500000, 4500000)
                       FROM unnest({points(SITES)}) p)"""
    rows = suspects(db, """
        geoprof_place(NULL::geometry, 'unknown'), geoprof_place(ST_Point(0, 0, 32618), 'lost'),
        geoprof_place(ST_Point(0, 0, 32618), 'two'),
        geoprof_place(ST_Point(500500, 4500400, 32618), 'two'),
        geoprof_place(ST_Expand(ST_Point(500500, 4500400, 32618), 8), 'building')""", events)
    assert [(row.id, row.rank, row.score) for row in rows] == [
        ("two", 1, 1), ("building", 1, 1), ("unknown", 3, None), ("lost", 3, None)]
    assert "(id lost)" in db.notices[-1]


IN_DEGREES = f"""ARRAY(SELECT geoprof_event(ST_Point(-84 + ST_X(p) / 1e5, 33 + ST_Y(p) / 1e5, 4326))
                       FROM unnest({points(SITES)}) p)"""


@pytest.mark.parametrize("x, y, named", [(33, -84, True), (84, 33, True), (0, 33, True),
                                         (-122, 47, False), (-84.1, 33, False)])
def test_a_mistyped_address_is_named_and_a_distant_one_is_not(db, x, y, named):
    db.notices.clear()
    assert len(suspects(db, f"geoprof_place(ST_Point({x}, {y}, 4326), 'A1')", IN_DEGREES)) == 1
    assert any("mistyped" in notice and "(id A1)" in notice for notice in db.notices) == named


def test_addresses_in_degrees_labelled_as_metres_are_refused(db):
    assert "look like degrees" in db.error(f"""SELECT geoprof_suspects(
        ARRAY(SELECT ST_Transform(geom, 32616) FROM unnest({IN_DEGREES})),
        ARRAY(SELECT ST_SetSRID(geom, 32616) FROM unnest({IN_DEGREES})))""").message_primary


@pytest.mark.parametrize("x", [84, -83.4])
@pytest.mark.parametrize("call", [
    "geoprof_suspects(events, ARRAY[home])", "geoprof_targets(events, ARRAY[home])",
    "geoprof_sources(events)", "geoprof_bayes(events, area => ST_Expand(home, 0.1), cells => 99)",
    "geoprof_mixture(events, area => ST_Expand(home, 0.1), cells => 99)"])
def test_a_stray_or_far_event_is_named_once_where_no_area_is_derived(db, call, x):
    db.notices.clear()
    db.execute(f"""SELECT {call} FROM ST_Point(-84, 33, 4326) AS home,
        (SELECT {IN_DEGREES} || geoprof_event(ST_Point({x}, 33, 4326), 'Z9') AS events) AS q""")
    assert sum("(id Z9)" in notice for notice in db.notices) == 1


def test_a_number_in_quotes_gets_a_plain_message(db):
    assert db.error(f"""SELECT geoprof_suspects({dated()}, {points(SITES)},
        '{{"kind": "rossmo", "b": "600"}}')""").message_primary.endswith("quotes")


def test_people_at_one_address_tie_however_long_the_list(db):
    assert db.column(f"""
        SELECT count(DISTINCT rank) FROM unnest(%s::jsonb[]) AS model, geoprof_suspects({dated()},
            ARRAY(SELECT ST_Point(37 * mod(i, 101), 5) FROM generate_series(1, 3073) i), model)
        GROUP BY model""", [json.dumps(model) for model, _ in MODELS.values()]) == [101] * 6


def test_a_crowded_neighbourhood_raises_nobody_s_rank(db):
    """Two addresses lie alike to the series, and ten times as many offenders live round one."""
    random = np.random.default_rng(0)
    homes = np.vstack([random.normal((-1500, 0), 900, (6000, 2)),
                       random.normal((1500, 0), 900, (600, 2))])
    offences = homes + random.normal(0, 1500, homes.shape)
    journeys = f"""ARRAY(SELECT ST_MakeLine(h, o)
                         FROM unnest({points(homes)}, {points(offences)}) AS j(h, o))"""
    events, places = points([(0, -300), (0, 100), (0, 400)]), points([(-1500, 0), (1500, 0)])
    crowded, quiet = db.column(f"""SELECT score FROM geoprof_suspects(
        {events}, {places}, journeys => {journeys}) ORDER BY ordinal""")
    on_map = db.column(f"""SELECT score FROM geoprof_rank(
        geoprof_bayes({events}, journeys => {journeys}), {places}) ORDER BY ordinal""")
    assert on_map[0] / on_map[1] > 4 and crowded / quiet == pytest.approx(1, abs=0.4)

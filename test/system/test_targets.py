"""Places ranked as a series' next target."""

import json

import numpy as np
import pytest

import linking_trials as trials

SITES = [(0, 0), (900, 200), (400, 1100), (-500, 600), (200, -700), (1200, 900)]
KINDS = "(ARRAY['corner shop', 'house', 'flat', 'pawn shop'])[1 + mod(n, 4)]"
TOWN = f"""ARRAY(SELECT geoprof_place(ST_Point(mod(n, 21) * 150 - 1010, n / 21 * 150 - 1010), n,
                                      traits => jsonb_build_object('kind', {KINDS},
                                                                   'alarm', n < 99))
                 FROM generate_series(0, 440) AS n)"""


def series(*traits):
    return "ARRAY[" + ", ".join(
        f"geoprof_event(ST_Point({x}, {y}), occurred => date '2024-01-0{1 + i}', "
        f"traits => '{json.dumps(traits[i % len(traits)])}')"
        for i, (x, y) in enumerate(SITES)) + "]"


def place(wkt="POINT(300 300)", traits=None, more=""):
    return f"geoprof_place('{wkt}'::geometry, traits => '{json.dumps(traits)}' {more})"


def scores(db, events, *places):
    """Those of `places`, once added to the town, over the first one's."""
    found = db.column(f"""
        SELECT score FROM geoprof_targets({events}, ARRAY[{', '.join(places)}] || {TOWN})
        WHERE ordinal <= {len(places)} ORDER BY ordinal""")
    return [score / found[0] for score in found]


def test_without_traits_the_scores_are_the_forecast(db):
    rows = db.rows(f"""
        SELECT rank, score, similarity,
               geoprof_score_at({series(None)}, (({TOWN})[ordinal]).geom,
                                model => '{{"kind": "forecast"}}') AS forecast
        FROM geoprof_targets({series(None)}, {TOWN}) LIMIT 30""")
    assert [row.rank for row in rows] == list(range(1, 31))
    assert [row.score for row in rows] == pytest.approx(
        [row.forecast / rows[0].forecast for row in rows], rel=1e-4)
    assert {row.similarity for row in rows} == {None}


def test_like_places_gain_and_unlike_ones_lose(db):
    unknown, same, kindred, other = scores(db, series({"kind": "Corner Shop"}), *(
        place(traits={"kind": kind}) for kind in (None, "corner shop", "pawn shop", "house")))
    assert same > 2 * unknown and same > kindred > other and other < unknown / 2


def test_traits_that_show_no_preference_change_little(db):
    events = series(*({"kind": kind} for kind in ("corner shop", "house", "flat", "pawn shop")))
    assert scores(db, events, place(), place(traits={"kind": "house"}),
                  place(traits={"kind": "flat"})) == pytest.approx([1, 1, 1], abs=0.35)


def test_a_shared_absence_is_no_match(db):
    places = place(), place(traits={"alarm": False}), place(traits={"alarm": True})
    _, absent, present = scores(db, series({"alarm": False}), *places)
    assert absent == 1 > present
    _, absent, present = scores(db, series({"alarm": True}), *places)
    assert absent < 1 < present


def test_weights_count_and_closed_places_score_nothing(db):
    assert scores(db, series(None), place(), place(more=", weight => 3"),
                  place(more=", until => date '2024-01-05'"),
                  place(more=", until => date '2024-01-06'")) == pytest.approx([1, 3, 0, 1])


def test_lines_and_polygons_take_the_mean_over_them(db):
    steps = np.arange(25, 1000, 50)
    for wkt, points in (("POLYGON((1000 0, 2000 0, 2000 1000, 1000 1000, 1000 0))",
                         [(1000 + x, y) for x in steps for y in steps]),
                        ("LINESTRING(1000 0, 2000 0)", [(1000 + x, 0) for x in steps])):
        relative = scores(db, series(None), place(wkt),
                          *(place(f"POINT({x} {y})") for x, y in points))
        assert np.mean(relative[1:]) == pytest.approx(1, abs=0.03)


def test_categories_move_the_next_real_place_up_its_list(db, real_data):
    trials.load_phoenix(db)
    assert trials.next_place_ratios(db, every=6)[1] < 0.95

"""geoprof_report: what the case file says, against NumPy, PostGIS and the functions behind it."""

import datetime
import re

import numpy as np
import pytest
from pytest import approx

from markup import (
    EVENTS, HOMES, PLACES, SURFACE, XY, amount, event_pixels, hit_scores, labels, of_class, panel,
    panels, report, shown, shown_share, svg, table, words)
from rasters import Sample
from support import points, rossmo_exact

PANELS = ["answers", "map", "zones", "close-up", "people", "times", "events", "growth",
          "influence", "sensitivity", "chance", "method"]
MODELS = ['{"kind": "rossmo"}', '{"kind": "bayes"}', '{"kind": "mixture"}', '{"kind": "forecast"}',
          '{"kind": "decay", "decay": {"kind": "exponential", "scale": 900}}']
CITY = "ST_Expand(ST_Point(400000, 4500000, 32618), 60000)"
CASE = "ARRAY(SELECT event FROM crimes)"
BACKGROUND = "background => " + points(
    np.random.default_rng(6).normal(0, 1500, (300, 2)) + XY.mean(0), 32618)
PEOPLE = "ARRAY(SELECT place FROM people ORDER BY n)"


@pytest.fixture(scope="module", autouse=True)
def case(db):
    """The events out of date order; and five people, of whom Far and Gone come last."""
    db.execute(f"""
        CREATE TABLE crimes AS
        SELECT *, geoprof_event(geom, id, occurred, occurred + interval '2 hours', traits =>
                                jsonb_build_object('entry', '{{"window": "rear"}}'::jsonb, 'taken',
                                                   ARRAY['cash', 'keys'], 'no', null)) AS event
        FROM unnest({EVENTS}) WITH ORDINALITY AS e(geom, n),
             LATERAL (SELECT 'CR/25/' || 100 + n, timestamp '2025-03-03 22:00'
                             + (n * 5 % 14) ^ 1.5 * interval '1 day') AS t(id, occurred);
        CREATE TABLE people AS
        SELECT n, geoprof_place(geom, (ARRAY['Ann', 'Bob', 'Cy'])[1 + n % 3], 'Home ' || n) AS place
        FROM unnest({points(HOMES, 32618)}) WITH ORDINALITY AS h(geom, n)
        UNION ALL VALUES
            (9, geoprof_place(ST_Point(470000, 4500000, 32618), 'Far', 'Farm')),
            (10, geoprof_place(ST_Point(400000, 4500000, 32618), 'Gone', 'Flat', '2019-01-01',
                               '2020-06-30')),
            (11, geoprof_place(NULL::geometry, 'Ann', 'Unknown'))""")


def lonlat(element):
    found = re.search(r"longitude (\S+), latitude (\S+\d)", words(element))
    return float(found[1]), float(found[2])


def day(moment):
    return f"{moment.day} {moment:%b %Y}"


def test_the_heading_holds_the_details(db):
    page = report(db, f"{CASE}, 'Series 7', details => %s", """{
        "unit": ["CID", 4], "Date": "1 May", "author": "A. N.", "reference": 17, "court": null,
        "marking": "SECRET", "notes": "One.\\nTwo."}""")
    assert [[words(part) for part in fact] for fact in page.find(".//dl")] == [
        ["reference", "17"], ["author", "A. N."], ["Date", "1 May"], ["unit", "CID, 4"]]
    assert [words(marking) for marking in of_class(page, "marking")] == ["SECRET"] * 2
    assert list(of_class(page, "notes")[0].itertext()) == ["One.", "Two."]
    assert words(panel(page, "summary")) == "14 events at 14 sites, 3 Mar 2025 to 19 Apr 2025"


@pytest.mark.parametrize("arguments, phrase", [
    ("details => '[1]'", "details"),
    ("details => (SELECT jsonb_object_agg(i, i) FROM generate_series(1, 13) i)", "limit of 12"),
    (f"surface => {SURFACE}, model => '{MODELS[1]}'", "surface and model"),
    (f"surface => {SURFACE}, area => {CITY}", "surface and area"),
    (f"model => '{MODELS[1]}', b => 500", "setting of Rossmo's")])
def test_bad_arguments_are_named(db, arguments, phrase):
    assert phrase in db.error(f"SELECT geoprof_report({CASE}, {arguments})").message_primary


def test_both_forms_give_the_same_page(db):
    assert db.value(f"""
        SELECT geoprof_report({EVENTS}, {PLACES}) = geoprof_report(
            {EVENTS}::geoprof_event[], {PLACES}::geoprof_place[])""")


@pytest.mark.parametrize("model", MODELS)
def test_every_model_has_its_panels_and_keeps_sql_for_the_last(db, model):
    page = report(db, f"{CASE}, model => '{model}', places => {PEOPLE}")
    forecast, probable = "forecast" in model, not re.search("rossmo|decay", model)
    assert panels(page) == [name for name in PANELS if not (forecast and name == "sensitivity")]
    assert all("would take long for" not in words(panel(page, name)) for name in panels(page))
    for name in panels(page)[1:]:
        assert re.search(r"\b(not|no|cannot)\b", words(of_class(panel(page, name), "meaning")[0]),
                         re.I)
    text, method = words(page.find("body")).split("MethodFor the analyst")
    assert not re.search(r"geoprof|SRID|SQL|ST_|NULL|\bb\b", text) and "SRID 32618" in method
    assert "It is not evidence against anyone" in text
    assert ("probab" in text.lower()) == probable
    assert bool(re.search(r"\b(lives?|home|base|guilt|[Pp]eople)\b", text)) != forecast


@pytest.mark.parametrize("model", MODELS[:4])
def test_the_figures_are_those_of_the_functions_behind_them(db, model):
    page = report(db, f"{CASE}, model => '{model}', places => {PEOPLE}")
    kind = re.search(r'"(\w+)"}', model)[1]
    surface = f"geoprof_{kind.replace('rossmo', 'surface')}({CASE})"
    assert lonlat(panel(page, "where")) == approx(db.row(
        f"SELECT ST_X(p), ST_Y(p) FROM ST_Transform(geoprof_peak({surface}), 4326) p"), abs=1e-5)

    levels = "'{.01,.05,.1,.25,.5}'" if kind == "rossmo" else "'{.1,.25,.5,.75,.9}', 'mass'"
    assert [amount(row[0][5:] if kind == "rossmo" else row[1]) for row in table(page, "zones")
            ] == shown(db.column(f"SELECT area FROM geoprof_zones({surface}, {levels}, "
                                 "nested => true)"))

    ranked = db.rows(f"SELECT * FROM geoprof_suspects({CASE}, {PEOPLE}, '{model}')")
    rows = [row for row in table(page, "people") if row[0]]
    assert [(int(rank), name) for rank, name, *_ in rows] == [(p.rank, p.id) for p in ranked]
    assert [(float(score), address, amount(distance), amount(area))
            for _, _, score, address, distance, area in rows[:3]] == [
        (approx(100 * p.score, abs=0.5), p.label, approx(p.distance, rel=0.006, abs=0.5),
         approx(p.search_area, rel=0.03)) for p in ranked[:3]]
    assert words(panel(page, "who")[1]) == f"{ranked[0].id}, {ranked[0].label}"

    influences = {event.id: event for event in db.rows(
        f"SELECT * FROM geoprof_jackknife({CASE}, model => '{model}')")}
    listed = [(name.split()[1], amount(overlap)) for name, _, overlap in table(page, "influence")]
    assert listed == [(name, shown_share(influences[name].overlap)) for name, _ in listed]
    assert listed[0][0] in words(panel(page, "sure"))
    if "were tried" not in words(panel(page, "influence")):
        assert [name for name, _ in listed] == sorted(
            influences, key=lambda name: influences[name].overlap)[:5]


@pytest.mark.parametrize("options", [
    "b => NULL", "b => 600, f => 2, g => 1, metric => 'euclidean', cells => 10000, "
    f"weights => '{{{', '.join('1213' * 3 + '21')}}}'"])
def test_the_histograms_are_those_of_the_test_against_chance(db, options):
    page = report(db, f"{EVENTS}, {options}, area => {CITY}")
    tests = db.rows(f"SELECT * FROM geoprof_significance({EVENTS}, {options})")
    for figure, test in zip(panel(page, "chance").iter("figure"), tests, strict=True):
        counts, _ = np.histogram(test.samples, 32, (min(*test.samples, test.observed),
                                                    max(*test.samples, test.observed)))
        assert [int(bar.text) for bar in figure.iter("title")] == list(counts[counts > 0])
        assert f"p = {test.p_value:.3f}" in words(figure)
        assert ("Chance could well" in words(figure)) == (test.p_value > 0.05)


@pytest.mark.parametrize("model", MODELS[:3])
def test_empty_ground_changes_nothing(db, model):
    own, wide = (db.value(f"SELECT geoprof_report({CASE}, model => '{model}', places => {PEOPLE}, "
                          f"area => {area})") for area in ("NULL", CITY))
    assert own.split("id='method'")[0] == wide.split("id='method'")[0]


def test_a_site_in_another_town_does_not_make_random_sites_look_clustered(db):
    scatter = np.random.default_rng(5).uniform(0, 3000, (15, 2)) + (400000, 4500000)
    clean, dirty = (report(db, points(sites, 32618)) for sites in
                    (scatter, [*scatter, (440000, 4530000)]))
    assert words(panel(dirty, "chance")) == words(panel(clean, "chance"))
    assert "Random sites could give such a pattern" in words(panel(dirty, "sure"))
    assert "Event 16 is far from the others" in words(of_class(dirty, "alert")[0])


def test_random_sites_along_a_shore_seldom_pass_for_a_pattern(db):
    land = "ST_Difference(ST_Buffer(ST_Point(0, 0), 3020), ST_Buffer(ST_Point(0, 0), 2780))"

    def spacing_stands_out(seed, area):
        bearings, radii = np.random.default_rng(seed).uniform((0, 2800), (6.28, 3000), (30, 2)).T
        shore = points(np.c_[radii * np.sin(bearings), radii * np.cos(bearings)])
        page = report(db, f"{shore}, area => {area}, cells => 2500")
        return "could well give this spacing" not in words(panel(page, "chance"))

    assert spacing_stands_out(0, "NULL")
    assert sum(spacing_stands_out(seed, land) for seed in range(30)) <= 5


@pytest.mark.parametrize("left", [401000, 409000])
def test_an_area_that_leaves_out_many_sites_does_not_confine_random_series(db, left):
    east = f"ST_MakeEnvelope({left}, 4400000, 500000, 4600000, 32618)"
    whole, cut = (report(db, f"{CASE}, area => {area}") for area in ("NULL", east))
    spacing = [re.findall(r"p = ([\d.]+)\)", words(panel(page, "chance")))[-1]
               for page in (whole, cut)]
    assert float(spacing[1]) == approx(float(spacing[0]), abs=0.1)
    assert "within the given area" not in words(panel(cut, "chance"))


def test_a_weak_profile_is_not_called_steady(db):
    repeated = points([(0, 0), (900, 0), (0, 700)] * 8)
    assert "steady" not in words(panel(report(db, repeated), "sure")).lower()


def test_a_mixture_is_not_fitted_again_and_again_to_a_large_background(db):
    town = points(np.random.default_rng(6).normal(0, 1500, (3000, 2)) + XY.mean(0), 32618)
    page = report(db, f"{CASE}, background => {town}, model => '{MODELS[2]}'")
    for name in "growth", "influence", "sensitivity":
        assert "Left out" in words(panel(page, name))
    assert "could have been recorded" in words(panel(page, "chance"))


def test_random_series_are_drawn_from_a_background(db):
    chance = words(panel(report(db, f"{CASE}, {BACKGROUND}"), "chance"))
    runs = re.search(r"(\d+) random series", chance)[1]
    tests = db.rows(f"SELECT * FROM geoprof_significance({CASE}, {BACKGROUND}, runs => {runs})")
    assert re.findall(r"p = ([\d.]+)\)", chance) == [f"{test.p_value:.3f}" for test in tests]
    assert "could have been recorded" in chance


def test_a_mixture_is_judged_against_the_background(db):
    page = report(db, f"{CASE}, {BACKGROUND}, model => '{MODELS[2]}'")
    assert [amount(row[1]) for row in table(page, "zones")][2:] == shown(db.column(f"""
        SELECT area FROM geoprof_zones(geoprof_mixture({CASE}, {BACKGROUND}), rule => 'mass',
                                       nested => true)"""))
    assert len(of_class(page, "thumbnail")) >= 2


def test_an_area_leaves_ground_out_and_keeps_the_zones_sizes(db):
    west = "ST_MakeEnvelope(300000, 4400000, 400500, 4600000, 32618)"
    db.notices.clear()
    whole, cut = (report(db, f"{CASE}, area => {area}") for area in ("NULL", west))
    assert [amount(row[0][5:]) for row in table(cut, "zones")] == shown(
        [amount(row[0][5:]) for row in table(whole, "zones")])
    assert f"leaves out {sum(XY[:, 0] > 400500)} sites" in words(of_class(cut, "alert")[0])
    assert db.value(f"SELECT ST_Intersects({west}, ST_Transform(ST_Point(%s, %s, 4326), 32618))",
                    *lonlat(panel(cut, "where")))


@pytest.mark.parametrize("srid", [32618, 4326, 2263])
def test_the_best_place_is_named_by_its_streets_and_district(db, srid):
    events = f"ARRAY(SELECT geoprof_event(ST_Transform(geom, {srid})) FROM crimes)"
    peak = f"ST_Transform(geoprof_peak(geoprof_surface({events})), 32618)"
    page = report(db, f"""{events}, basemap => ARRAY(
        SELECT geoprof_place(ST_Transform(
            ST_Translate(ST_GeomFromText(wkt, 32618), ST_X(p), ST_Y(p)), {srid}), label => name)
        FROM {peak} p, (VALUES
            ('LINESTRING(-900 5, 900 5)', NULL), ('LINESTRING(-900 100, 900 100)', 'Mill Lane'),
            ('LINESTRING(-900 -120, 900 -120)', 'Beside Road'),
            ('LINESTRING(200 -900, 200 900)', 'Cross Street'),
            ('POLYGON((-9e3 -9e3, 9e3 -9e3, 0 9e3, -9e3 -9e3))', 'County'),
            ('POLYGON((-900 -900, 900 -900, 0 900, -900 -900))', 'Eastside'),
            ('POLYGON((-90 -90, 90 -90, 0 90, -90 -90), (-9 -9, 9 -9, 0 9, -9 -9))', 'Around')
        ) AS v(wkt, name))""")
    assert words(panel(page, "where")[1]) == "100 m from Mill Lane, near Cross Street, in Eastside"
    assert lonlat(panel(page, "where")) == approx(db.row(
        f"SELECT ST_X(p), ST_Y(p) FROM ST_Transform({peak}, 4326) p"), abs=1e-5)
    assert {"Mill Lane", "Eastside"} <= set(panel(page, "close-up").itertext())


def test_everyone_is_ranked_with_all_their_addresses(db):
    rows = table(report(db, f"{CASE}, places => {PEOPLE}"), "people")
    owners, owner = {}, None
    for row in rows:
        owner = row[1] if row[0] else owner
        owners.setdefault(owner, set()).add(row[-3])
    assert owners == {"Ann": {"Home 3", "Home 6", "Unknown"}, "Bob": {"Home 1", "Home 4", "Home 7"},
                      "Cy": {"Home 2", "Home 5", "Home 8"}, "Far": {"Farm"},
                      "Gone": {"Flat 1 Jan 2019 to 30 Jun 2020"}}
    assert rows[-2][:2] == ["4", "Far"] and amount(rows[-2][-1]) > 5e9
    assert rows[-1][-1] == "not held during the series"


def test_a_long_list_goes_on_at_the_end(db):
    far = points([(450000 + i, 4500000) for i in range(300)], 32618)
    page = report(db, f"{EVENTS}, places => {far}")
    assert [row[:2] for row in table(page, "people") + table(page, "other-people")] == [
        [str(i), f"Place {i}"] for i in range(1, 301)]
    assert "Even the first is outside every zone" in words(panel(page, "who"))


def test_a_prior_moves_the_map_and_not_the_people(db):
    prior = Sample([[1, 1e-6]], 300000, 4600000, 99000, 200000, 32618).sql
    plain, weighted = (report(db, f"{CASE}, places => {PEOPLE}, prior => {raster}")
                       for raster in ("NULL", prior))
    assert table(weighted, "people") == table(plain, "people")
    assert lonlat(panel(weighted, "where")) == approx(db.row(f"""SELECT ST_X(p), ST_Y(p) FROM
        ST_Transform(geoprof_peak(geoprof_weight({SURFACE}, {prior})), 4326) p"""), abs=1e-5)
    assert lonlat(panel(weighted, "where")) != lonlat(panel(plain, "where"))


def test_journeys_choose_the_bayes_model_and_order_the_people(db):
    homes = np.random.default_rng(7).normal(0, 2000, (60, 2)) + XY.mean(0)
    journeys = (f"ARRAY(SELECT ST_MakeLine(h, ST_Translate(h, 900 * sin(n), 700 * cos(3 * n))) "
                f"FROM unnest({points(homes, 32618)}) WITH ORDINALITY AS j(h, n))")
    page = report(db, f"{CASE}, places => {PEOPLE}, journeys => {journeys}")
    assert [row[1] for row in table(page, "people") if row[0]] == db.column(
        f"SELECT id FROM geoprof_suspects({CASE}, {PEOPLE}, journeys => {journeys})")
    assert table(page, "zones")[2][0] == "50% zone"
    assert "would take long to fit to so many series" in words(panel(page, "chance"))
    assert len(table(page, "influence")) == 5


def test_every_event_can_be_traced(db):
    page = report(db, f"""{CASE} || ARRAY[geoprof_event(NULL::geometry, 'CR/25/900'),
        geoprof_event(ST_Point(1, 1, 32618), 'CR/25/901', weight => 0)]""")
    crimes = db.rows("""SELECT *, ST_X(p) AS lon, ST_Y(p) AS lat, ST_X(geom) AS x
                        FROM crimes, ST_Transform(geom, 4326) p ORDER BY occurred""")
    rows = table(page, "events")
    assert rows[0][2] == "Mon 3 Mar 2025, 22:00 to Tue 4 Mar 2025, 00:00"
    assert [row[:2] + row[3:] for row in rows] == [
        [str(n), crime.id, f"{crime.lon:.5f}, {crime.lat:.5f}",
         "entry: window: rear; taken: cash, keys"] for n, crime in enumerate(crimes, 1)] + [
        ["15", "CR/25/900", "left out: no location", ""],
        ["16", "CR/25/901", "left out: given no weight", ""]]
    # Sites are drawn and labelled from west to east.
    assert np.all(np.diff(event_pixels(page)[:, 0]) >= 0)
    assert [label for label in labels(page) if label.isdigit()] == [
        str(n) for n in np.argsort([crime.x for crime in crimes]) + 1]
    assert words(of_class(page, "alert")[0]) == (
        "Event CR/25/900 (no. 15) is left out for want of a location.")


def test_the_times_are_those_of_the_functions_behind_them(db):
    page = report(db, CASE)
    shares = np.array(db.column(f"SELECT share FROM geoprof_when({CASE}) ORDER BY weekday, hour"))
    shades = [float(cell.get("opacity", 0.12)) for cell in panel(page, "week").iter("rect")]
    assert shades == approx(0.12 + 0.88 * shares / shares.max(), abs=0.006)
    for window in db.rows(f"SELECT * FROM geoprof_next_date({CASE})"):
        for name in ("when", "next"):
            assert re.search(f"{day(window.earliest)}.* to .*{day(window.latest)}",
                             words(panel(page, name)))
    dots = [float(dot.get("cx")[:-1]) for dot in of_class(page, "timeline")[0].iter("circle")]
    days = np.arange(14) ** 1.5
    assert (np.array(dots) - dots[0]) / np.ptp(dots) == approx(days / days[-1], abs=1e-3)


def test_a_mistyped_year_does_not_squeeze_the_timeline(db):
    page = report(db, f"{CASE} || geoprof_event(({EVENTS})[1], 'typo', date '2005-03-01')")
    dots = [float(dot.get("cx")[:-1]) for dot in of_class(page, "timeline")[0].iter("circle")]
    assert len(dots) == 14 and np.ptp(dots) > 50
    assert "Too early for the timeline: 1 event." in words(panel(page, "times"))
    assert "Event typo (no. 1) is dated far from the others" in words(of_class(page, "alert")[0])


def test_dates_without_hours_claim_no_hour(db):
    page = report(db, """ARRAY(SELECT geoprof_event(geom, n, date '2025-03-07' + 7 * n::int)
                               FROM crimes)""")
    assert "100% of events fell on a Friday." in words(panel(page, "when"))
    assert not re.search(r"\d\d:\d\d", words(page.find("body")))


@pytest.mark.parametrize("function", ["surface", "bayes"])
def test_each_step_uses_only_what_was_known_then(db, function):
    page = report(db, f"{CASE}, model => %s", MODELS[function == "bayes"])
    steps = [re.match(r"(\d+) events, to (\d+ \w+ \d{4})(.*)", words(caption)).groups()
             for caption in panel(page, "growth").iter("figcaption")]
    assert len(steps) == 8 and (steps[0][0], steps[-1][0]) == ("3", "14")
    for count, date, moved in steps:
        last, distance = db.row(f"""
            SELECT max(occurred), ST_Distance(geoprof_peak(geoprof_{function}(array_agg(event))),
                                              geoprof_peak(geoprof_{function}({CASE})))
            FROM (SELECT * FROM crimes ORDER BY occurred LIMIT {count}) known""")
        assert date == day(last + datetime.timedelta(hours=2))
        assert (amount(moved) if "from" in moved else 0) == approx(distance, rel=0.006, abs=0.6)


def test_sensitivity_against_numpy(db):
    page = report(db, f"{EVENTS}, {PLACES}, b => 500")
    grid = db.raster(f"geoprof_surface({EVENTS}, b => 500)")
    x, y = HOMES[int(table(page, "people")[0][1].split()[1]) - 1]
    usual = hit_scores(rossmo_exact(XY, grid.xs, grid.ys, 500))
    *rows, other = table(page, "sensitivity")
    assert other[0] == "The standard Bayesian model"
    for row, b in zip(rows, [300, 400, 450, 500, 550, 600, 700], strict=True):
        scores = rossmo_exact(XY, grid.xs, grid.ys, b)
        hits, reached = hit_scores(scores), scores >= rossmo_exact(XY, np.r_[x], np.r_[y], b)
        moved = np.subtract(*(np.unravel_index(h.argmin(), h.shape) for h in (usual, hits)))
        best, other = usual <= 0.05, hits <= 0.05
        assert row[0].startswith(f"Buffer of {b} m")
        assert [amount(cell) for cell in row[1:]] == [
            approx(np.hypot(*moved) * grid.cell_width, rel=0.006, abs=0.5),
            approx((best & other).sum() / (best | other).sum(), abs=0.007),
            shown(reached.sum() * grid.cell_width ** 2)]


def test_two_groups_of_events_give_two_places_to_start(db):
    sources = np.array([(400000, 4500000), (406000, 4501000)])
    sites = np.random.default_rng(8).normal(0, 400, (20, 2)) + np.repeat(sources, 10, axis=0)
    page = report(db, f"{points(sites, 32618)}, model => '{MODELS[2]}'")
    in_metres = "SELECT ST_X(p), ST_Y(p) FROM ST_Transform(ST_Point(%s, %s, 4326), 32618) p"
    starts = sorted(db.row(in_metres, *lonlat(row)) for row in of_class(page, "prose starts")[0])
    assert np.array(starts) == approx(sources, abs=350)


def test_a_given_surface_leaves_out_the_studies_of_another_model(db):
    other = f"geoprof_surface({EVENTS}, b => 900)"
    places = points([(470000, 4500000), (450000, 4500000), *HOMES], 32618)
    page = report(db, f"{EVENTS}, surface => {other}, places => {places}")
    assert panels(page) == ["answers", "map", "zones", "close-up", "people", "events", "method"]
    assert amount(table(page, "zones")[0][0][5:]) == shown(
        db.value(f"SELECT area FROM geoprof_zones({other}) WHERE id = 1"))
    assert [row[:2] for row in table(page, "people")] == [
        [str(place.rank), f"Place {place.ordinal}"]
        for place in db.rows(f"SELECT * FROM geoprof_rank({other}, {places})")]


def test_a_given_surface_of_a_whole_city_is_framed_and_zoned_by_the_series(db):
    page = report(db, f"{EVENTS}, surface => geoprof_surface({EVENTS}, area => {CITY})")
    assert amount(table(page, "zones")[3][0][5:]) == approx(np.ptp(XY, axis=0).prod() / 4, 0.4)
    assert np.ptp(event_pixels(page), axis=0).max() > 350


def test_the_check_stands_in_full_in_the_last_section(db):
    events = f"{EVENTS} || ARRAY[NULL, ST_Point(0, 0, 32618)] || ({EVENTS})[1]"
    page = report(db, events)
    assert "Events 15 and 16 are left out" in words(of_class(page, "alert")[0])
    assert [message for _, message in table(page, "check")] == db.column(
        f"SELECT message FROM geoprof_check({events}) WHERE code <> 'summary'")


def test_the_check_passes_over_events_of_weight_zero(db):
    events = f"ARRAY[NULL, ST_Point(0, 9e6, 32618), ST_Buffer(ST_Point(1, 1), 1), NULL] || {EVENTS}"
    page = report(db, f"{events}, weights => %s", [0, 0, 0] + [1] * 15)
    assert [message[:23] for _, message in table(page, "check")] == ["Event 4 has no location"]


@pytest.mark.parametrize("x", [415000, 440000, 3400000])
def test_nobody_is_told_to_give_what_was_given(db, x):
    page = report(db, f"{EVENTS} || ST_Point({x}, 4500000, 32618), b => 500, area => {CITY}")
    assert "Event 15 is far from the others" in words(of_class(page, "alert")[0])
    assert not re.search(r"[Gg]ive (a )?(b|smaller|area)|derived", words(page.find("body")))


def test_a_warning_is_raised_once_and_stands_on_the_page(db):
    db.notices.clear()
    page = report(db, f"{CASE}, cells => 9")
    (notice,), (banner,) = db.notices, of_class(page, "alert")
    assert "too coarse" in notice and "too coarse" in words(banner)


MAPPED = ["answers", "map", "zones", "close-up", "events"]


@pytest.mark.parametrize("arguments, expected, phrase", [
    ("'{}'::geometry[]", ["answers"], "No usable event"),
    ("ARRAY[NULL::geoprof_event]", ["answers", "events"], "Event 1 has no location"),
    (f"({CASE})[1:1], {PLACES}", ["answers", "times", "events"], "There is no profile"),
    (f"({EVENTS})[1:1], b => 500", MAPPED + ["sensitivity"], "1 site"),
    (f"({EVENTS})[1:2]", MAPPED + ["influence", "sensitivity"], "fewer than five"),
    (f"'{{}}'::geometry[], surface => {Sample([[np.nan]]).sql}", ["answers"], "no cell with a")],
    ids=["empty", "null", "one", "one with b", "two", "no data"])
def test_a_thin_series_still_gets_a_page(db, arguments, expected, phrase):
    page = report(db, arguments)
    assert panels(page) == expected + ["method"]
    assert phrase in words(page)


def test_a_huge_series_says_what_it_leaves_out(db):
    page = report(db, """ARRAY(SELECT geoprof_event(ST_Point(i * 7919 % 10007, i * i % 10009), i,
                                                    date '2020-01-01' + i::int % 900)
                               FROM generate_series(1::bigint, 30000) AS i)""")
    assert "30,000 events" in words(panel(page, "summary"))
    assert len(table(page, "zones")) == 5
    assert "only the first 2,000 of 30,000 events" in words(panel(page, "events"))
    assert "would take long" in words(panel(page, "chance"))


def test_a_map_alone_claims_no_probability(db):
    assert "not evidence against anyone" in words(svg(db, SURFACE))
    assert "probab" not in words(svg(db, SURFACE)).lower()


@pytest.mark.parametrize("model", [MODELS[0][:-1] + ', "metric": "euclidean"}', MODELS[1]])
@pytest.mark.parametrize("lon, lat, metres", [(180, -17, 900), (0, 89.99, 9000), (-98, 39, 6e5)])
def test_the_antimeridian_a_pole_and_a_continent(db, model, lon, lat, metres):
    events = f"""ARRAY(SELECT geoprof_event(ST_Project(ST_Point({lon}, {lat})::geography,
        {metres} * (1 + n % 3), n * n), n, date '2025-01-01' + n) FROM generate_series(1, 9) n)"""
    function = "surface({}, metric => 'euclidean')" if "rossmo" in model else "bayes({})"
    page = report(db, f"{events}, model => '{model}'")
    assert len(event_pixels(page)) == 9 and np.ptp(event_pixels(page), axis=0).max() > 200
    assert lonlat(panel(page, "where")) == approx(db.row(
        f"SELECT ST_X(p), ST_Y(p) FROM geoprof_peak(geoprof_{function.format(events)}) p"),
        abs=1e-5)

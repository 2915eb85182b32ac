"""The maps: what they show, read back from the markup and in Chromium."""

import io
import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

import browser
from markup import (
    EVENTS, SURFACE, XY, event_pixels, hit_scores, labels, needs_chromium, on_map, parse_page,
    pixels_a_metre, report, svg, table, vertices, words)
from rasters import Sample
from support import points, rossmo_exact

SHADES = {0.01: "3b0f70", 0.05: "8c2981", 0.1: "de4968", 0.25: "fe9f6d", 0.5: "fde2a3", 1: "fffbee"}
UNSCORED = "e9ecef"
MARGIN = 12  # around a map that stands alone


@needs_chromium
@pytest.mark.parametrize("side", [20, 200, 1200])
def test_each_spot_has_the_colour_of_its_hit_score(db, side):
    """An L-shaped area shows a flip or a turn; the corner events tie pixels to the ground."""
    area = ("ST_Difference(ST_MakeEnvelope(395000, 4495000, 405000, 4505000, 32618), "
            "ST_MakeEnvelope(402000, 4502000, 405000, 4505000, 32618))")
    corners = points([(395000, 4505000), (405000, 4495000)], 32618)
    picture = db.value(f"""SELECT geoprof_svg(geoprof_surface(
        {EVENTS}, b => 700, area => {area}, cell_size => {10000 / side}), {corners})""")
    near, far = event_pixels(ElementTree.fromstring(picture)) + MARGIN
    image = (imread(io.BytesIO(browser.screenshot("map.svg", picture, 760, 720))) * 255).round()

    along = (np.arange(side) + 0.5) / side
    xs, ys = 395000 + 10000 * along, 4505000 - 10000 * along
    scores = rossmo_exact(XY, xs, ys, 700)
    scores[np.ix_(ys > 4502000, xs > 402000)] = np.nan
    # A zone takes the cell that carries it past its level.
    classes = np.searchsorted(list(SHADES), hit_scores(scores) - 0.999 / np.isfinite(scores).sum())
    colours = [*SHADES.values(), UNSCORED]
    reach, seen, wrong = max(side // 100, 1) * (side > 20), set(), []
    for row, column in np.random.default_rng(0).integers(side // 10, side * 0.9, (3000, 2)):
        around = classes[row - reach:row + reach + 1, column - reach:column + reach + 1]
        if around.min() == around.max():
            x, y = (near + (far - near) * (along[column], along[row])).astype(int)
            seen.add(around.min())
            if bytes(image[y, x, :3].astype(np.uint8)).hex() != colours[around.min()]:
                wrong.append((x, y))
    assert len(seen) == len(colours)
    (peak,) = on_map(ElementTree.fromstring(picture), "peak")
    ring = np.array(re.findall(r"[\d.]+", peak.get("transform")), float) + MARGIN
    assert [spot for spot in wrong if np.hypot(*(spot - ring)) > 11] == []
    row, column = np.unravel_index(np.nanargmax(scores), scores.shape)
    assert ring == pytest.approx(near + (far - near) * (along[column], along[row]), abs=0.2)


@pytest.mark.parametrize("srid, lon, lat, metres", [
    (4326, 18.9, 69.6, 5000), (4326, 180, -17, 5000), (4326, -100, 45, 500000),
    (4326, 0, 89.9, 50000), (3857, 18.9, 69.6, 5000), (2249, -71, 42.3, 5000),
    (5070, -122, 47, 5000), (3031, 120, -72, 5000)])
def test_a_circle_is_round_and_the_scale_and_north_are_true(db, srid, lon, lat, metres):
    db.execute(f"""
        DROP TABLE IF EXISTS ring;
        CREATE TABLE ring AS SELECT i, ST_Transform(ST_Project(
            ST_Point({lon}, {lat})::geography, {metres}, radians(30 * i))::geometry, {srid}) AS geom
        FROM generate_series(0, 11) AS i""")
    events = "ARRAY(SELECT geom FROM ring ORDER BY i)"
    root = svg(db, f"geoprof_surface({events}, metric => 'euclidean'), {events}")
    offsets = event_pixels(root) - event_pixels(root).mean(axis=0)
    assert len(offsets) == 12
    assert np.hypot(*offsets.T) / pixels_a_metre(root) == pytest.approx(metres, rel=0.012)
    if lat < 89:
        (first,) = [label for label in on_map(root, "labels")[0] if words(label) == "1"]
        nearest = np.hypot(*(event_pixels(root) - (float(first.get("x")), float(first.get("y")))).T)
        east, south = offsets[nearest.argmin()]
        arrow = re.search(r"rotate\((.*)\)", on_map(root, "north")[0][2].get("transform"))
        assert float(arrow[1]) == pytest.approx(np.degrees(np.arctan2(east, -south)), abs=0.5)


def test_a_parallel_curves_and_the_far_side_of_the_earth_stays_off_the_map(db):
    events = points([(-120, 30), (-80, 50), (-100, 40)], 4326)
    surface = f"geoprof_surface({events}, metric => 'euclidean')"
    line = "ARRAY['SRID=4326;LINESTRING({})'::geometry]".format
    root = svg(db, f"{surface}, {events}, basemap => {line('-120 40, -80 40')}")
    parallel = vertices(on_map(root, "streets")[0])
    middle = event_pixels(root)[1]
    assert np.interp(middle[0], *parallel.T) == pytest.approx(middle[1], abs=0.6)
    assert parallel[0, 1] < middle[1] - 10
    root = svg(db, f"{surface}, basemap => {line('79 -41, 81 -39, 81 -41, 79 -39')}")
    assert on_map(root, "streets")[0].get("d") == ""


def test_the_whole_earth_is_drawn_flat_and_says_so(db):
    world = Sample(np.arange(18 * 36).reshape(18, 36), -180, 90, 10, 10, 4326)
    root = svg(db, world.sql)
    assert np.ptp(vertices(on_map(root, "shade")[0]), axis=0) == pytest.approx((688, 342), abs=3)
    assert "true only at the middle" in words(root)


def test_streets_are_cut_at_the_edge(db):
    root = svg(db, f"""{Sample(np.eye(10), top=10).sql}, ARRAY[ST_Point(5, 7)], basemap => ARRAY[
        'LINESTRING(-1e6 7, 1e6 7)', 'LINESTRING(1e90 0, 1e90 1e90)', NULL, 'POINT EMPTY',
        'POLYGON((1 1, 2 1, 2 2, 1 1))']::geometry[]""")
    ((_, y),) = event_pixels(root)
    assert vertices(on_map(root, "streets")[0]) == pytest.approx(np.array([(0, y), (720, y)]),
                                                                 abs=0.2)
    assert len(vertices(on_map(root, "boundaries")[0])) == 4


def test_events_keep_their_numbers_in_the_array(db):
    one, two, three = (f"ST_Point({x}, {x})" for x in (2, 5, 8))
    root = svg(db, f"""{Sample(np.eye(10), top=10).sql}, ARRAY[
        NULL, {one}, {two}, {three}, {two}, {three}, {three}, ST_Point(900, 0)]""")
    assert labels(root) == ["2", "3, 5", "4 (+2)"]
    assert "Off the map: 1 event site." in words(root)


def test_a_plain_of_equal_scores_is_not_shaded_as_a_hot_zone(db):
    scores = np.zeros((50, 50))
    scores[10:14, 10:15] = 1
    surface = Sample(scores, top=50).sql
    sizes = [np.ptp(vertices(path), axis=0) for path in on_map(svg(db, surface), "shade")]
    assert np.array(sizes[1:]) == pytest.approx(np.tile(sizes[0] * (0.1, 0.08), (5, 1)), abs=1)
    page = report(db, f"ARRAY[ST_Point(1, 1)], surface => {surface}")
    assert table(page, "zones") == [["Best 20 units²", "0.8%"]]


def test_real_streets_fit_whole(db, real_data):
    db.load_csv("nyc", "nyc_streets.csv.gz")
    events = points([(570000, 4485000), (605000, 4525000)], 26918)
    root = svg(db, f"""geoprof_surface({events}),
                       basemap => ARRAY(SELECT ST_GeomFromText(wkt, 26918) FROM nyc)""")
    assert on_map(root, "streets")[0].get("d").count("M") >= 19091
    assert "too dense" not in words(root)


@pytest.mark.parametrize("size", [1e-90, 1e-9, 1e12, 1e90])
@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (40, 30)])
def test_odd_grids_give_finite_numbers(db, size, shape):
    scores = np.random.default_rng(2).normal(0, 1e300, shape)
    surface = Sample(scores, width=size, height=size).sql
    spots = points([(0, 0), (size, -size), (1e99, 1e99)])
    page = db.value(f"SELECT geoprof_report({spots}, NULL, {surface}, {spots}, NULL, {spots})")
    assert not re.findall(r".{40}(?<![a-z])(?:nan|inf)(?![a-z]{2})", page)
    assert on_map(parse_page(page), "shade")


def test_events_and_places_go_by_their_own_names(db):
    root = svg(db, f"""{Sample(np.eye(10), top=10).sql},
        ARRAY[geoprof_event(ST_Point(2, 2), 'A-1'), geoprof_event(ST_Point(8, 8))],
        ARRAY[geoprof_place(ST_Point(2, 8), 7, 'Mill'), geoprof_place(ST_Point(8, 2), 'Smith')]""")
    assert sorted(labels(root)) == ["2", "A-1", "Mill", "Smith"]


def test_a_name_lies_along_its_street_even_in_short_pieces(db):
    root = svg(db, f"""{Sample(np.eye(100), top=100).sql}, ARRAY[geoprof_event(ST_Point(0, 100))],
        basemap => ARRAY(
            SELECT geoprof_place(ST_MakeLine(ST_Point(2 * i, i + 10), ST_Point(2 * i + 2, i + 11)),
                                 i, 'Long Road') FROM generate_series(0, 45) i) || ARRAY[
            geoprof_place('LINESTRING(90 90, 91 90)'::geometry, label => 'Too Short To Name'),
            geoprof_place('LINESTRING(0 80, 60 80)'::geometry, 4711),
            geoprof_place(ST_MakeEnvelope(55, 0, 100, 25), 'Eastside'),
            geoprof_place(ST_Point(70, 70), label => 'Station')]""")
    assert [words(name) for name in on_map(root, "names")[0].iter() if name.tag.endswith("text")
            ] == ["Eastside", "Station", "Long Road"]

    def on_ground(*pixel):
        east, south = (np.array(pixel, float) - event_pixels(root)[0]) / pixels_a_metre(root)
        return east, 100 - south

    *at, angle = re.findall(r"-?[\d.]+", on_map(root, "street-names")[0][0].get("transform"))
    x, y = on_ground(*at)
    assert (y, float(angle)) == pytest.approx((x / 2 + 10, -np.degrees(np.arctan(0.5))), abs=0.2)
    district = on_map(root, "district-names")[0][0]
    assert on_ground(district.get("x"), district.get("y")) == pytest.approx((77.5, 12.5), abs=3)


@pytest.mark.parametrize("near, notes", [
    (0, ["Off the map: 300 places."]),
    (150, ["Off the map: 300 places.", "The best 100 of 150 places on the map are drawn."])])
def test_every_place_off_the_map_is_counted(db, near, notes):
    places = points([(450000 + i, 4500000) for i in range(300)]
                    + [(400000 + i, 4500000) for i in range(near)], 32618)
    for picture in (svg(db, f"{SURFACE}, places => {places}"),
                    report(db, f"{EVENTS}, places => {places}").find(".//*[@id='map']")):
        assert re.findall(r"(?:Off the map|The best \d).*?\.", words(picture)) == notes

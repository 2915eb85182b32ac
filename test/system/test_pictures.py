"""geoprof_svg and geoprof_report: what they say, read back from the markup and in Chromium."""

import io
import re
import time
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

import browser
from rasters import Sample
from support import Database, points, rossmo_exact

needs_chromium = pytest.mark.skipif(not browser.CHROMIUM, reason="chromium is not on the PATH")

SHADES = {0.01: "3b0f70", 0.05: "8c2981", 0.1: "de4968", 0.25: "fe9f6d", 0.5: "fde2a3", 1: "fffbee"}
UNSCORED = "e9ecef"
MARGIN = 12  # around a map that stands alone
PANELS = ["map", "zones", "close-up", "places", "check", "parameters", "sensitivity", "influence",
          "chance"]

XY = np.random.default_rng(3).normal(0, 1500, (14, 2)).round() + (400000, 4500000)
HOMES = np.random.default_rng(4).normal(0, 900, (8, 2)).round() + (400000, 4500000)
EVENTS = points(XY, 32618)
PLACES = f"places => {points(HOMES, 32618)}"
SURFACE = f"geoprof_surface({EVENTS})"
ODD_TEXTS = ["</title></text><script>document.title='x'</script>", "<img src=x.png>", "a & b &lt;",
             "\"q\" 'q' \\n %s %n", "]]><!--", "Zoë 北京 😀"]


def report(db, arguments, *parameters):
    return parse_page(db.value(f"SELECT geoprof_report({arguments})", *parameters))


def svg(db, arguments, *parameters):
    return ElementTree.fromstring(db.value(f"SELECT geoprof_svg({arguments})", *parameters))


def parse_page(page):
    """But for its meta elements, the page is well-formed XML."""
    return ElementTree.fromstring(re.sub("<meta [^>]*>", "", page))


def of_class(root, name):
    return root.findall(f".//*[@class='{name}']")


def on_map(root, name):
    return of_class(of_class(root, "ground")[0], name)


def words(element):
    return "".join(element.itertext()).replace("\xa0", " ").strip()


def panel(page, name):
    return page.find(f".//*[@id='{name}']")


def panels(page):
    return [section.get("id") for section in page.iter("section")]


def table(page, name):
    return [[words(cell) for cell in row] for row in panel(page, name).findall("table/tr")]


def amount(text):
    """In metres, square metres or shares."""
    number, unit = re.match(r"([\d.,]+) ?(km²|km|%|)", text).groups()
    return float(number.replace(",", "")) * {"km²": 1e6, "km": 1e3, "%": 0.01, "": 1}[unit]


def shown(value):
    return pytest.approx(value, rel=0.006)


def shown_share(value):
    return pytest.approx(value, abs=0.0051 if value > 0.099 else 0.00051)


def event_pixels(root):
    return np.array([(float(dot.get("cx")), float(dot.get("cy"))) for dot in on_map(root, "event")])


def pixels_a_metre(root):
    (scale,) = on_map(root, "scale")
    return float(re.search(r"h([\d.]+)", scale[1].get("d"))[1]) / amount(words(scale))


def labels(root):
    return [words(label) for label in on_map(root, "labels")[0] if label.tag.endswith("text")]


def vertices(path):
    """Of path data in quarter pixels, made of M and the relative l, h and v."""
    found = []
    for command, numbers in re.findall(r"([Mlhv])([-\d ]+)", path.get("d")):
        step = [int(number) for number in re.findall(r"-?\d+", numbers)]
        step = {"h": [step[0], 0], "v": [0, step[0]]}.get(command, step)
        found.append(np.array(step) + (0 if command == "M" else found[-1]))
    return np.array(found) / 4


def hit_scores(scores):
    ranked = np.sort(scores[~np.isnan(scores)])
    return np.where(np.isnan(scores), np.nan, 1 - np.searchsorted(ranked, scores) / len(ranked))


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
    assert [row[2] for row in table(page, "zones")] == ["100%"] * 4
    assert "larger than their names" in words(panel(page, "zones"))


@pytest.mark.parametrize("options", [
    "b => NULL", "b => 600, f => 2, g => 1, metric => 'euclidean', cells => 10000, "
    f"weights => '{{{', '.join('1213' * 3 + '21')}}}', "
    "area => ST_Buffer(ST_Point(400000, 4500000, 32618), 6000)"])
def test_the_figures_are_those_of_the_functions_behind_them(db, options):
    page = report(db, f"{EVENTS}, {PLACES}, {options}")
    surface = f"geoprof_surface({EVENTS}, {options})"
    ranked = db.rows(f"SELECT * FROM geoprof_rank({surface}, {PLACES})")
    zones = db.rows(f"SELECT * FROM geoprof_zones({surface}, nested => true)")

    assert [(name.lower(), amount(area), inside) for name, area, _, inside in table(page, "zones")
            ] == [(zone.name, shown(zone.area),
                   f"{sum(place.hit_score <= zone.area_share for place in ranked)} of 8")
                  for zone in zones]
    assert [(int(rank), name, amount(area), amount(hit)) for rank, name, area, hit
            in table(page, "places")] == [
        (place.rank, f"Place {place.ordinal}", shown(place.search_area),
         shown_share(place.hit_score)) for place in ranked]
    assert [(name, amount(shift), amount(overlap)) for name, shift, overlap
            in table(page, "influence")] == [
        (f"Event {event.ordinal}", shown(event.peak_shift), shown_share(event.overlap))
        for event in db.rows(f"""SELECT * FROM geoprof_jackknife({EVENTS}, {options})
                                 ORDER BY overlap, ordinal LIMIT 5""")]

    tests = db.rows(f"SELECT * FROM geoprof_significance({EVENTS}, {options})")
    for figure, test in zip(panel(page, "chance").iter("figure"), tests, strict=True):
        counts, _ = np.histogram(test.samples, 32, (min(*test.samples, test.observed),
                                                    max(*test.samples, test.observed)))
        assert [int(bar.text) for bar in figure.iter("title")] == list(counts[counts > 0])
        assert f"p = {test.p_value:.3f}" in words(figure)
        assert ("Chance could well" in words(figure)) == (test.p_value > 0.05)


def test_sensitivity_against_numpy(db):
    page = report(db, f"{EVENTS}, {PLACES}, b => 500")
    grid = db.raster(f"geoprof_surface({EVENTS}, b => 500)")
    x, y = HOMES[int(table(page, "places")[0][1].split()[1]) - 1]
    usual = hit_scores(rossmo_exact(XY, grid.xs, grid.ys, 500))
    for row, b in zip(table(page, "sensitivity"), [300, 400, 450, 500, 550, 600, 700], strict=True):
        hits = hit_scores(rossmo_exact(XY, grid.xs, grid.ys, b))
        moved = np.subtract(*(np.unravel_index(h.argmin(), h.shape) for h in (usual, hits)))
        best, other = usual <= 0.05, hits <= 0.05
        assert [amount(cell) for cell in row[1:]] == [
            b, shown(np.hypot(*moved) * grid.cell_width),
            pytest.approx((best & other).sum() / (best | other).sum(), abs=0.007),
            shown_share(hits[np.abs(grid.ys - y).argmin(), np.abs(grid.xs - x).argmin()])]


def test_every_panel_explains_itself_and_claims_no_probability(db):
    page = report(db, f"{EVENTS}, {PLACES}")
    assert panels(page) == PANELS
    for name in PANELS:
        assert re.search(r"\b(not|no|cannot)\b", words(of_class(panel(page, name), "meaning")[0]))
    for picture in (page.find("body"), svg(db, SURFACE)):
        assert "It is not evidence against anyone" in words(picture)
        assert "probab" not in words(picture).lower()


def test_a_given_surface_leaves_out_the_panels_of_another_model(db):
    other = f"geoprof_surface({EVENTS}, b => 2000)"
    page = report(db, f"{EVENTS}, surface => {other}")
    assert set(panels(page)) - {"close-up"} == {"map", "zones", "check"}
    assert amount(table(page, "zones")[0][1]) == shown(
        db.value(f"SELECT area FROM geoprof_zones({other}) WHERE id = 1"))


def test_problems_in_the_data_are_announced_at_the_top(db):
    events = f"{EVENTS} || ARRAY[NULL, ST_Point(0, 0, 32618)] || ({EVENTS})[1]"
    page = report(db, events)
    assert "2 problems" in words(of_class(page, "alert")[0])
    assert [message for _, message in table(page, "check")] == db.column(
        f"SELECT message FROM geoprof_check({events}) WHERE code <> 'summary'")


def test_the_check_passes_over_events_of_weight_zero(db):
    events = f"ARRAY[NULL, ST_Point(0, 9e6, 32618), ST_Buffer(ST_Point(1, 1), 1), NULL] || {EVENTS}"
    page = report(db, f"{events}, weights => %s", [0, 0, 0] + [1] * 15)
    assert [message[:23] for _, message in table(page, "check")] == ["Event 4 has no location"]


@pytest.mark.parametrize("options, warning, alert", [
    ("cells => 9", "too coarse", "too coarse for a buffer"),
    ("area => ST_MakeEnvelope(390000, 4490000, 400000, 4510000, 32618)", "outside area",
     f"leaves out {sum(XY[:, 0] > 400000)} sites")])
def test_a_warning_is_raised_once_and_stands_on_the_page(db, options, warning, alert):
    db.notices.clear()
    page = report(db, f"{EVENTS}, {options}")
    (notice,), (banner,) = db.notices, of_class(page, "alert")
    assert warning in notice and alert in words(banner) and "chance" in panels(page)


def test_events_that_crowd_the_middle_of_a_wide_area_are_enlarged(demo_db):
    page = report(demo_db, "ARRAY(SELECT geom FROM incidents WHERE series = 7), "
                           "area => (SELECT geom FROM jurisdiction)")
    assert pixels_a_metre(panel(page, "close-up")) > 3 * pixels_a_metre(panel(page, "map"))


def test_a_place_off_the_surface_is_not_given_a_rank(db):
    far = points([(400000 + 50000 * i, 4500000) for i in range(1, 9)], 32618)
    page = report(db, f"{EVENTS}, places => {far}")
    assert [row[:2] for row in table(page, "places")] == [["–", f"Place {i}"] for i in range(1, 6)]
    assert "8 places, neither ranked nor ruled out" in words(panel(page, "places"))


@pytest.mark.parametrize("arguments, expected, phrase", [
    ("'{}'", ["check"], "No usable event"),
    ("ARRAY[NULL::geometry]", ["check"], "Event 1 has no location"),
    (f"({EVENTS})[1:1]", ["check"], "There is no profile"),
    (f"({EVENTS})[1:1], b => 500", ["map", "zones", "check", "parameters", "sensitivity"],
     "1 site"),
    (f"({EVENTS})[1:2]", ["map", "zones", "check", "parameters", "sensitivity", "influence"],
     "fewer than five"),
    (f"'{{}}', surface => {Sample([[np.nan]]).sql}", ["check"], "no cell with a score")],
    ids=["empty", "null", "one", "one with b", "two", "no data"])
def test_a_thin_series_still_gets_a_page(db, arguments, expected, phrase):
    page = report(db, arguments)
    assert [name for name in panels(page) if name != "close-up"] == expected
    assert phrase in words(page)


def test_the_most_intricate_input_stays_under_a_megabyte(db):
    noise = np.random.default_rng(1).random((500, 500))
    noise[240:260, 240:260] = 2
    noise[230:270, 230:270][noise[230:270, 230:270] < 2] = 0
    scatter = "ARRAY(SELECT {} FROM generate_series(1, {}))".format
    spot = "ST_Point(250 + {0} * (random() - 0.5), 250 + {0} * (random() - 0.5))".format
    lines = scatter(f"ST_MakeLine({spot(60)}, {spot(500)})", 50000)
    page = db.value(f"""SELECT setseed(0); SELECT geoprof_report(
        {scatter(spot(40), 20000)}, repeat('😀', 9999), {Sample(noise, top=500).sql},
        {scatter(f"ST_Buffer({spot(20)}, 9, 64)", 300)}, array_fill(repeat('😀', 999), '{{300}}'),
        {lines})""")
    assert 6e5 < len(page) < 1e6
    assert "close-up" in panels(parse_page(page))
    for phrase in ["it is sampled", "too dense", "One event site in 10", "best 100 of 300 places"]:
        assert phrase in page


def test_a_huge_series_names_the_studies_that_it_leaves_out(db):
    page = report(db, """ARRAY(SELECT ST_Point(i * 7919 % 10007, i * i % 10009)
                               FROM generate_series(1::bigint, 10000) AS i)""")
    assert "10,000 events" in words(panel(page, "summary"))
    assert len(table(page, "zones")) == 4
    assert "geoprof_jackknife gives it" in words(panel(page, "influence"))
    assert "geoprof_significance gives it" in words(panel(page, "chance"))


def test_real_streets_fit_whole(db, real_data):
    db.load_csv("nyc", "nyc_streets.csv.gz")
    events = points([(570000, 4485000), (605000, 4525000)], 26918)
    root = svg(db, f"""geoprof_surface({events}),
                       basemap => ARRAY(SELECT ST_GeomFromText(wkt, 26918) FROM nyc)""")
    assert on_map(root, "streets")[0].get("d").count("M") >= 19091
    assert "too dense" not in words(root)


def odd_page(db):
    return db.value(f"SELECT geoprof_report({EVENTS}, %s, {PLACES}, labels => %s)",
                    " ".join(ODD_TEXTS), ODD_TEXTS + ["tab\tbell\a", "\u202eright to left"])


def test_the_page_is_one_line_of_ascii_that_refers_to_nothing(db):
    page = odd_page(db)
    assert re.fullmatch(r"[ -\[\]-~]*", page)
    assert not re.search(r"//|url\(|@import", page)
    for element in parse_page(page).iter():
        assert element.tag not in ("script", "img", "image", "link", "a", "iframe", "use")
        assert not [name for name in element.attrib if re.match("on|src|.*href", name)]


@needs_chromium
def test_text_stays_text_in_chromium(db):
    found = browser.evaluate(odd_page(db), """{
        title: page.title, heading: page.querySelector('h1').textContent,
        names: all('#places bdi').map(name => name.textContent),
        foreign: all('script, img').length,
        requests: frames[0].performance.getEntriesByType('resource').length}""")
    assert found["title"] == found["heading"] == " ".join(ODD_TEXTS)
    assert sorted(found["names"]) == sorted(ODD_TEXTS + ["tab bell ", " right to left"])
    assert found["foreign"] == found["requests"] == 0


@needs_chromium
@pytest.mark.parametrize("width", [800, 380])
def test_no_label_overlaps_and_nothing_overflows(db, width):
    page = db.value(f"""SELECT geoprof_report({EVENTS}, repeat('W', 300), {PLACES}, labels =>
        ARRAY(SELECT repeat('Mill Lane ', i) || i FROM generate_series(1, 7) i) || repeat('W', 300))
        """)
    found = browser.evaluate(page, """{
        spill: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        boxes: all('#map .labels text').map(text => text.getBBox())
               .map(box => [box.x + 1.5, box.y + 1.5, box.x + box.width - 1.5,
                            box.y + box.height - 1.5])}""", width)
    boxes = np.array(found["boxes"])
    meets = (boxes[:, np.newaxis, :2] < boxes[:, 2:]).all(axis=2)
    assert len(boxes) >= 20 and (meets & meets.T).sum() == len(boxes)
    assert found["spill"] == 0


@needs_chromium
def test_the_report_prints_on_a_few_pages_with_no_bitmap(db):
    pdf = browser.printed(db.value(f"SELECT geoprof_report({EVENTS}, {PLACES})"))
    assert 3 <= len(re.findall(rb"/Type /Page\b", pdf)) <= 4
    assert b"/Subtype /Image" not in pdf


@pytest.mark.parametrize("encoding, text, expected", [
    ("LATIN1", r"E'Zo\xeb'", "Zoë"), ("SQL_ASCII", r"E'Zo\xc3\xab \xff'", "Zoë \ufffd"),
    ("EUC_JP", r"repeat(E'\xc5\xec', 300)", "東" * 199 + "…")], ids=["latin", "bytes", "long"])
def test_text_in_other_encodings(db, encoding, text, expected):
    db.execute(f"CREATE DATABASE pictures ENCODING {encoding} LOCALE 'C' TEMPLATE template0")
    other = Database(dbname="pictures")
    try:
        other.execute("CREATE EXTENSION geoprof CASCADE")
        assert words(report(other, f"'{{}}', {text}").find(".//h1")) == expected
    finally:
        other.close()
        db.execute("DROP DATABASE pictures WITH (FORCE)")


def test_the_page_does_not_depend_on_the_thread_count(own_db):
    query = f"SET geoprof.max_threads = %s; SELECT geoprof_report({EVENTS}, {PLACES})"
    assert own_db.value(query, 1) == own_db.value(query, 8)


@pytest.mark.parametrize("size", [1e-90, 1e-9, 1e12, 1e90])
@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (40, 30)])
def test_odd_grids_give_finite_numbers(db, size, shape):
    scores = np.random.default_rng(2).normal(0, 1e300, shape)
    surface = Sample(scores, width=size, height=size).sql
    spots = points([(0, 0), (size, -size), (1e99, 1e99)])
    page = db.value(f"SELECT geoprof_report({spots}, NULL, {surface}, {spots}, NULL, {spots})")
    assert not re.search(r"(?<![a-z])(nan|inf)(?![a-z]{2})", page)
    assert on_map(parse_page(page), "shade")


def test_a_report_answers_a_timeout(own_db):
    own_db.execute("SELECT geoprof_report('{}'); SET statement_timeout = 200")
    start = time.monotonic()
    assert own_db.error(f"SELECT geoprof_report({EVENTS}, cells => 60000000)").sqlstate == "57014"
    assert time.monotonic() - start < 2

"""The report as a file: its size, its users' text, and how Chromium shows and prints it."""

import json
import re
import shutil
import subprocess
import time

import numpy as np
import pytest

import browser
from markup import (
    EVENTS, HOMES, ODD_TEXTS, PLACES, needs_chromium, panels, parse_page, report, words)
from rasters import Sample
from support import database_in, points

ODD = "</title></text><script>x()</script><img src=x.png>&lt;\\n\"'%s}*/</style>]]><!--Zoë北😀"
STREETS = """ARRAY(SELECT geoprof_place(
    ST_Rotate(ST_MakeLine(ST_Point(390000, 4500000 + 300 * i, 32618),
                          ST_Point(410000, 4500000 + 300 * i, 32618)), turn, 400000, 4500000),
    label => {}) FROM generate_series(-20, 20) i, unnest(ARRAY[0.2, 1.7]) turn)""".format


def full_page(db, text, notes):
    """With `text` in every field that a user can fill."""
    return db.execute(f"""
        SELECT geoprof_report(
            ARRAY(SELECT geoprof_event(geom, t || n, timestamp '2025-01-01 20:00' + n * n * interval
                                       '13 hours', traits => jsonb_build_object(t, t))
                  FROM unnest({EVENTS} || NULL::geometry) WITH ORDINALITY AS e(geom, n)), t,
            places => ARRAY(SELECT geoprof_place(geom, t || n % 5, t)
                            FROM unnest({points(HOMES, 32618)}) WITH ORDINALITY AS h(geom, n)),
            basemap => {STREETS("i || t || turn")} || geoprof_place(
                ST_Expand(ST_Point(400000, 4500000, 32618), 2500), label => t),
            details => jsonb_build_object('reference', t, 'author', t, 'date', t, t, t,
                                          'marking', t, 'notes', notes))
        FROM (SELECT %s::text AS t, %s::text AS notes) given""".replace("% 5", "%% 5"),
                      text, notes).fetchone()[0]


def test_the_page_is_one_line_of_ascii_that_refers_to_nothing(db):
    page = full_page(db, ODD, ODD + "\r\n\tbell\a\u202e")
    assert re.fullmatch(r"[ -\[\]-~]*", page)
    assert not re.search(r"//|url\(|@import", page)
    for element in parse_page(page).iter():
        assert element.tag not in ("script", "img", "image", "link", "a", "iframe", "use")
        assert not [name for name in element.attrib if re.match("on|src|.*href", name)]


@needs_chromium
@pytest.mark.parametrize("text", [ODD, " ".join(ODD_TEXTS[3:])])
def test_text_stays_text_in_chromium(db, text):
    found = browser.evaluate(full_page(db, text, text), """{
        texts: [page.title, ...all('h1, dd, .marking, .notes').map(field => field.textContent)],
        cells: all('#people td bdi, #events td:last-child bdi').map(cell => cell.textContent),
        foreign: all('script, img').length,
        requests: frames[0].performance.getEntriesByType('resource').length}""")
    assert found["texts"] == [text] * 9
    assert found["cells"] == [text] * 8 + [f"{text}: {text}"] * 15
    assert found["foreign"] == found["requests"] == 0


@needs_chromium
@pytest.mark.parametrize("width, text", [(800, "Mill Lane"), (360, "Mill Lane"), (360, "W" * 300)],
                         ids=["desk", "phone", "long words"])
def test_labels_are_readable_and_nothing_overlaps_or_overflows(db, width, text):
    found = browser.evaluate(full_page(db, text, text), """{
        spill: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        names: all('#map .street-names text').filter(name => name.getBoundingClientRect().width)
               .map(name => 9.5 * Math.hypot(name.getScreenCTM().a, name.getScreenCTM().b)),
        boxes: all('#map .labels text').map(label => label.getBoundingClientRect())
               .filter(box => box.width)
               .map(box => [box.left + 1.5, box.top + 1.5, box.right - 1.5, box.bottom - 1.5])}""",
                             width)
    boxes = np.array(found["boxes"])
    meets = (boxes[:, np.newaxis, :2] < boxes[:, 2:]).all(axis=2)
    assert len(boxes) >= 8 and (meets & meets.T).sum() == len(boxes)
    assert len(text) > 100 or (len(found["names"]) >= 3 and min(found["names"]) > 7.5)
    assert found["spill"] == 0


@needs_chromium
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler-utils is not installed")
def test_every_printed_page_is_marked_and_the_first_stands_alone(db):
    pdf = browser.printed(full_page(db, "RESTRICTED", "A long note. " * 200))
    *pages, _ = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, check=True,
                               capture_output=True).stdout.decode().split("\f")
    assert 4 <= len(pages) <= 7 and b"/Subtype /Image" not in pdf
    for page in pages:
        assert page.replace(" ", "").strip().startswith("RESTRICTED\n")
    for phrase in ["WHERETOSTART", "WHOFIRST", "WHENNEXT", "HOWSURE", "Listedaddress,withitsrank"]:
        assert phrase in pages[0].replace(" ", "")


def test_the_most_intricate_input_stays_under_a_megabyte(db):
    noise = np.random.default_rng(1).random((500, 500))
    noise[240:260, 240:260] = 2
    noise[230:270, 230:270][noise[230:270, 230:270] < 2] = 0
    scatter = "ARRAY(SELECT {} FROM generate_series(1, {}) i)".format
    spot = "ST_Point(250 + {0} * (random() - 0.5), 250 + {0} * (random() - 0.5))".format
    long = "i || repeat('😀', 400)"
    events = scatter(f"""geoprof_event({spot(400)}, {long}, date '2020-01-01' + i,
                                       traits => jsonb_build_object('a', {long}))""", 2000)
    places = scatter(f"geoprof_place(ST_Buffer({spot(99)}, 9, 64), {long}, {long})", 300)
    lines = scatter(f"geoprof_place(ST_MakeLine({spot(60)}, {spot(500)}), label => i || "
                    "repeat('😀', 28))", 30000)
    details = {name: "😀" * 9999 for name in ["notes", "marking", *("😀" * n for n in range(50, 62))]}
    page = db.value(f"""SELECT setseed(0); SELECT geoprof_report(
        {events}, repeat('😀', 9999), surface => {Sample(noise, top=500).sql}, places => {places},
        basemap => {lines}, details => %s)""", json.dumps(details))
    assert 9e5 < len(page) < 1e6
    assert {"close-up", "events", "other-people"} <= set(panels(parse_page(page)))
    for phrase in ["it is sampled", "too dense", "best 100 of 300 places", "room for only",
                   "All 300 were ranked"]:
        assert phrase in page


@pytest.mark.parametrize("encoding, text, expected", [
    ("LATIN1", r"E'Zo\xeb'", "Zoë"), ("SQL_ASCII", r"E'Zo\xc3\xab \xff'", "Zoë \ufffd"),
    ("EUC_JP", r"E'\xc5\xec'", "東")], ids=["latin", "bytes", "japanese"])
def test_text_in_other_encodings(db, encoding, text, expected):
    with database_in(db, encoding) as other:
        page = report(other, f"""
            {EVENTS}::geoprof_event[] || geoprof_event(NULL::geometry, 'e' || {text}),
            't' || {text}, basemap => {STREETS(f"'s' || {text}")},
            places => ARRAY[geoprof_place(ST_Point(1, 9, 32618), 'i' || {text}, 'l' || {text})],
            details => jsonb_build_object('k' || {text}, 'v' || {text})""")
    assert {field + expected for field in "etsilkv"} <= set(page.itertext())
    assert f"(id e{expected}) has no location" in words(page)


def test_the_page_does_not_depend_on_the_thread_count(own_db):
    query = f"SET geoprof.max_threads = %s; SELECT geoprof_report({EVENTS}, {PLACES})"
    assert own_db.value(query, 1) == own_db.value(query, 8)


def test_a_report_answers_a_timeout(own_db):
    own_db.execute("SELECT geoprof_report('{}'::geometry[]); SET statement_timeout = 200")
    start = time.monotonic()
    assert own_db.error(f"SELECT geoprof_report({EVENTS}, cells => 60000000)").sqlstate == "57014"
    assert time.monotonic() - start < 2

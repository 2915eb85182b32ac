"""Reads reports and maps back, for the tests of pictures."""

import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

import browser
from support import points

needs_chromium = pytest.mark.skipif(not browser.CHROMIUM, reason="chromium is not on the PATH")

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
    return [[words(cell) for cell in row] for row in panel(page, name).find("table").findall("tr")]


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

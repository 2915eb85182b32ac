"""The real data sets with known anchors or dates, as cases for the probability models."""

import dataclasses

import numpy as np

from backtest import LENGTHS, Case, trips
from support import points, read_csv

MURDERERS = {"atlanta": (-84.4466, 33.7553, 32616), "boston": (-71.07357, 42.41322, 32619),
             "ridgway": (-122.2913, 47.4052, 32610)}


@dataclasses.dataclass
class DatedCase(Case):
    times: np.ndarray = None  # of the events; NaT where unknown

    @property
    def array(self):
        times = ", ".join("NULL" if np.isnat(time) else f"'{time}'" for time in self.times)
        return (f"ARRAY(SELECT geoprof_event(g, occurred => t) FROM "
                f"unnest({super().array}, ARRAY[{times}]::timestamp[]) AS u(g, t))")

    @property
    def undated(self):
        return Case(self.series, self.events, self.answer, self.srid)


def calibrated(db, cases):
    """The model of these cases, as an SQL literal. An answer of None is an unknown anchor."""
    def anchor(case):
        return ("NULL::geometry" if case.answer is None
                else f"({points([case.answer], case.srid)})[1]")

    rows = ", ".join(f"({case.array}, {anchor(case)})" for case in cases)
    return db.value("SELECT quote_literal(geoprof_calibrate(events, anchor)) "
                    f"FROM (VALUES {rows}) AS solved(events, anchor)")


def places_of(rows):
    return np.column_stack([rows["x"], rows["y"]]).astype(float)


def by_series(name):
    rows = read_csv(name)
    rows = rows[np.argsort(rows["series"], kind="stable")]
    numbers, starts = np.unique(rows["series"], return_index=True)
    return dict(zip(numbers, np.split(rows, starts[1:])))


def first_visits(places):
    return np.sort(np.unique(places, axis=0, return_index=True)[1])


def distinct(places):
    return places[first_visits(places)]


def whole_series(name, suffix, fewest, most=np.inf):
    anchors = by_series(f"{name}_anchors{suffix}")
    cases = [Case(series, distinct(places_of(rows)), places_of(anchors[series])[0])
             for series, rows in by_series(f"{name}_events{suffix}").items()]
    return [case for case in cases if fewest <= len(case.events) <= most]


def santiago(fewest=5, most=np.inf):
    return whole_series("santiago", ".csv.gz", fewest, most)


def hague(fewest=3, most=np.inf):
    return whole_series("hague", ".csv", fewest, most)


def phoenix(repeats=False):
    """With `repeats`, every dated visit up to the first at the 5th, 10th or 20th site."""
    anchors = by_series("phoenix_anchors.csv")
    cases = []
    for series, rows in by_series("phoenix_events.csv").items():
        places, anchor = places_of(rows), places_of(anchors[series])[0]
        firsts, times = first_visits(places), rows["occurred"].astype("datetime64[m]")
        for n in (n for n in LENGTHS if n <= len(firsts)):
            end = firsts[n - 1] + 1
            cases.append(DatedCase(series, places[:end], anchor, 0, times[:end]) if repeats
                         else Case(series, places[firsts[:n]], anchor))
    return cases


def bees():
    """A case's `series` is its hive, so that folds keep a hive together."""
    days = [(rows["hive"][0], distinct(places_of(rows))) for rows in by_series("bees.csv").values()]
    return [Case(hive, places[:n], np.zeros(2))
            for hive, places in days for n in LENGTHS if n <= len(places)]


def murders(db):
    """Atlanta, Boston, and Green River's last sightings and bodies, in their UTM zones."""
    cases = []
    for name, (lon, lat, srid) in MURDERERS.items():
        rows = read_csv(f"{name}.csv")
        kinds = rows["kind"] if name == "ridgway" else np.zeros(len(rows))
        for sites in (rows[kinds == kind] for kind in np.unique(kinds)):
            places = np.array(db.rows(
                "SELECT ST_X(p), ST_Y(p) FROM unnest(%s, %s) AS u(x, y), "
                "ST_Transform(ST_Point(x, y, 4326), %s) AS p",
                [lon, *sites["lon"]], [lat, *sites["lat"]], srid))
            cases.append(Case(len(cases), places[1:], places[0], srid))
    return cases


def anchor_sets(db):
    return {"trips": trips(), "Phoenix": phoenix(), "Santiago": santiago(), "bees": bees(),
            "The Hague": hague(), "murders": murders(db)}


def israel():
    """Each whole series, with no anchor, and each of its crimes after three or more others."""
    whole, next_crimes = [], []
    for series, rows in by_series("israel_burglaries.csv").items():
        places, times = places_of(rows), rows["occurred"].astype("datetime64[D]")
        whole.append(DatedCase(series, places, None, 0, times))
        next_crimes += [DatedCase(series, places[:n], places[n], 0, times[:n])
                        for n in range(3, len(places)) if len(distinct(places[:n])) > 1]
    return whole, next_crimes

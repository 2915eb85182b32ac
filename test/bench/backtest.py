"""The tables of docs/backtest.md, from geoprof_backtest. Nothing here is timed."""

import numpy as np

import backtest
import solved_series
from bench.harness import heading
from support import DATA, points


def load(db, table, kinds):
    """Cases by the name of their kind, which is also their type. An offender keeps to one fold."""
    db.execute(f"CREATE TABLE {table} "
               "(events geoprof_event[], anchor geometry, type text, fold_by text)")
    for kind, cases in kinds.items():
        for first in range(0, len(cases), 1000):
            db.execute(f"INSERT INTO {table} VALUES " + ", ".join(
                f"({case.array}, ({points([case.answer], case.srid)})[1], '{kind}', "
                f"'{kind} {case.series}')" for case in cases[first:first + 1000]))


def show(db, title, cases, methods, options=""):
    db.execute("DROP TABLE IF EXISTS solved")
    load(db, "solved", cases if isinstance(cases, dict) else {title: cases})
    source = "SELECT events, anchor, fold_by" + ", type" * ("typed" in methods) + " FROM solved"
    heading(title)
    rows = db.rows(f"SELECT * FROM geoprof_backtest(%s, methods => %s {options})", source, methods)
    for row in rows:
        zones = "" if row.in_50 is None else f"   in 50%: {row.in_50:.0%}, in 90%: {row.in_90:.0%}"
        print(f"{row.method:<12}{row.series:>6} series {row.search_area / 1e6:8.2f} km2   "
              f"{row.ratio:.3f} ({row.ratio_low:.2f} to {row.ratio_high:.2f}){zones}", flush=True)
    return rows[-1]


def whole_city(cases, trimmed=0):
    """The box of all the sites and homes, less a percentage of them on each side."""
    places = np.vstack([place for case in cases for place in (case.events, case.answer)])
    corners = np.percentile(places, [trimmed, 100 - trimmed], axis=0)
    return "area => ST_MakeEnvelope({}, {}, {}, {})".format(*corners.flat)


def sites_alone(db, sets):
    methods = ["rossmo", "center", "rings", "bayes"]
    show(db, "murders", sets.pop("murders"), methods)
    rows = [show(db, name, cases, methods + ["calibrated"]) for name, cases in sets.items()]
    logs = np.average([np.log(row.ratio) for row in rows], weights=[row.series for row in rows])
    print(f"\nThe five kinds, each with a calibration of its own: {np.exp(logs):.3f}")
    show(db, "Phoenix with repeats and times", solved_series.phoenix(repeats=True), ["calibrated"])


def with_journeys(db):
    methods = ["bayes", "calibrated", "journeys"]
    hague, santiago = solved_series.hague(1), solved_series.santiago(1)
    show(db, "The Hague, every series, on one map", hague, methods,
         f", {whole_city(hague)}, b => 500")
    show(db, "The Hague, single crimes, on one map", solved_series.hague(1, 1), methods[1:],
         f", {whole_city(hague)}, b => 500")
    for trimmed in 0, 1:
        show(db, f"Santiago, five sites or more, on one map less {trimmed}% on each side", santiago,
             methods, f", {whole_city(santiago, trimmed)}, min_sites => 5, separation => 400")


def rengert(db):
    heading("Rengert's four patterns: 100 series of each to learn from, and 1,000 to classify")
    db.execute(f"CREATE TABLE patterns AS {backtest.rengert(1100)}")
    right, claimed = backtest.classify_patterns(db, 100)
    print(f"classified rightly: {right.mean():.1%}")
    for low, high in (0, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 1):
        band = (claimed > low) & (claimed <= high)
        print(f"claimed {claimed[band].mean():.0%}, right {right[band].mean():.0%} of {band.sum()}")


def run(db):
    db.execute("SET client_min_messages = error")
    if DATA.is_dir():
        sets = solved_series.anchor_sets(db)
        sites_alone(db, sets)
        with_journeys(db)
        show(db, "The five kinds pooled, each as a type", sets, ["calibrated", "typed"])
        show(db, "The same with at most 240 of each",
             {name: cases[::1 + len(cases) // 241] for name, cases in sets.items()},
             ["calibrated", "typed"])
    rengert(db)

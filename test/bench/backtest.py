"""How well the probability surfaces find known anchors and next events. Nothing here is timed."""

import numpy as np

import backtest
from backtest import LENGTHS, SHAPES, geometric_mean, level, search_area, surface
from bench.harness import heading
from support import DATA


def with_interval(cases, values, statistic, style):
    """The 95% interval comes from resampling whole series."""
    series = np.array([case.series for case in cases])
    groups = [np.asarray(values)[series == one] for one in np.unique(series)]
    picks = np.random.default_rng(0).integers(len(groups), size=(2000, len(groups)))
    low, high = np.percentile(
        [statistic(np.concatenate([groups[i] for i in pick])) for pick in picks], [2.5, 97.5])
    return f"{statistic(values):{style}} ({low:{style}} to {high:{style}})"


def ratio(cases, areas, rival):
    return with_interval(cases, np.divide(areas, rival), geometric_mean, ".2f")


def coverage(cases, levels):
    return "   ".join(
        f"{zone:.0%} zone " + with_interval(cases, np.less(levels, zone), np.mean, ".0%")
        for zone in (0.5, 0.9))


def measure(db, function, cases, model_of=lambda case: "NULL"):
    return ([search_area(surface(db, function, case, model_of(case)), case.answer)
             for case in cases], [level(db, function, case, model_of(case)) for case in cases])


def anchor_rivals(db, cases):
    rows = [backtest.rival_areas(db, case) for case in cases]
    return {name: [row[name] for row in rows] for name in rows[0]}


def scott_areas(db, cases):
    return [backtest.scott_area(surface(db, "geoprof_forecast", case), case) for case in cases]


def trip_table(db, function, cases, rivals, yardsticks):
    lengths = np.array([len(case.events) for case in cases])
    areas, levels = dict(rivals), {}
    areas["default"], levels["default"] = measure(db, function, cases)
    areas["calibrated"], levels["calibrated"] = measure(
        db, function, cases, backtest.cross_validated(db, backtest.trips()))
    for name, values in areas.items():
        print(f"{name:<22}",
              *(f"{geometric_mean(np.compress(lengths == n, values)):6.1f}" for n in LENGTHS),
              *(f"   of {rival} {ratio(cases, values, areas[rival])}" for rival in yardsticks))
    for name, values in levels.items():
        print(f"{name:<22}", coverage(cases, values), flush=True)


def real_series(db):
    heading("Trips: km2 searched for the anchor after 5, 10 and 20 events")
    cases = backtest.trips()
    trip_table(db, "geoprof_bayes", cases, anchor_rivals(db, cases), ["Rossmo", "ring search"])
    heading("Trips: km2 searched for the next event")
    cases = backtest.trips(next_event=True)
    trip_table(db, "geoprof_forecast", cases, {"Scott": scott_areas(db, cases)}, ["Scott"])
    heading("Murder series: km2 searched with the default model")
    for name, case in backtest.murders(db).items():
        (area,), (zone,) = measure(db, "geoprof_bayes", [case])
        print(f"{name:<10}{area:.0f}, in the {zone:.0%} zone;",
              *(f" {rival} {km2:.0f}" for rival, km2 in backtest.rival_areas(db, case).items()))


def run(db):
    db.execute("SET client_min_messages = error")
    if DATA.is_dir():
        real_series(db)
    heading("Simulated series: search area as a share of Rossmo's")
    for shape in SHAPES:
        cases = backtest.simulated(shape, 300, seed=101)
        rossmo = anchor_rivals(db, cases)["Rossmo"]
        own = backtest.calibrated(db, backtest.simulated(shape, 300, seed=102))
        for name, model in ("default", "NULL"), ("calibrated", own):
            areas, levels = measure(db, "geoprof_bayes", cases, lambda case: model)
            print(f"{shape:<12}{name:<11}{ratio(cases, areas, rossmo)}   {coverage(cases, levels)}")
    heading("Simulated series: search area for the next event as a share of Scott's, default model")
    for shape in SHAPES:
        cases = backtest.simulated(shape, 300, seed=103, next_event=True)
        areas, levels = measure(db, "geoprof_forecast", cases)
        print(f"{shape:<12}{ratio(cases, areas, scott_areas(db, cases))}  ",
              coverage(cases, levels), flush=True)

"""The probability models, timed beside tuned NumPy surfaces and Rossmo's surface."""

import numpy as np

import backtest
from bench.harness import heading, numpy_time, query_time, report, series_table
from bench.headline import AREA
from support import points


def call_time(db, call, calls):
    return query_time(db, f"SELECT count({call}) FROM series") / calls


def beside_numpy(db):
    heading("Probability models: 26 events, 200x200")
    numpy = numpy_time()
    for function, calls, surfaces in (("geoprof_bayes", 50, 2), ("geoprof_forecast", 50, 2)):
        series_table(db, "series", calls, 26)
        for name, grid in ("given", f"area => {AREA}, cell_size => 100"), \
                          ("default", "cells => 40000"):
            report(f"{function}, {name} area", call_time(db, f"{function}(events, {grid})", calls),
                   f"{surfaces} NumPy surfaces", surfaces * numpy, 1)


def beside_rossmo(db):
    heading("geoprof_bayes beside a Euclidean geoprof_surface on the same grid")
    for side, calls in (200, 20), (1000, 3):
        for events in 15, 100, 1000:
            series_table(db, "series", calls, events)
            grid = f"area => {AREA}, cell_size => {20000 / side}"
            rossmo = call_time(db, f"geoprof_surface(events, metric => 'euclidean', {grid})", calls)
            report(f"{events:,} events, {side}x{side}",
                   call_time(db, f"geoprof_bayes(events, {grid})", calls),
                   "4 surfaces", 4 * rossmo, 1)
    heading("geoprof_bayes beside geoprof_surface, each with every default")
    random = np.random.default_rng(0)
    for deviation in 100, 300, 1000:
        db.execute("TRUNCATE series")
        for series in range(5):
            places = (random.uniform(0, 20000, (5, 2)).repeat(20, axis=0) + (400000, 4500000)
                      + random.normal(0, deviation, (100, 2)))
            db.execute(f"INSERT INTO series VALUES ({series}, {points(places, 32618)})")
        report(f"100 events in five clusters of {deviation} m",
               call_time(db, "geoprof_bayes(events)", 5),
               "8 surfaces", 8 * call_time(db, "geoprof_surface(events)", 5), 1)


def run(db):
    db.execute("SET max_parallel_workers_per_gather = 0; SET client_min_messages = error")
    beside_numpy(db)
    beside_rossmo(db)
    heading("Probability models: larger jobs")
    series_table(db, "series", 1, 100000)
    report("geoprof_bayes, 100,000 events, 200x200",
           query_time(db, "SELECT count(geoprof_bayes(events, cells => 40000)) FROM series", 1))
    backtest.load_solved(db, backtest.simulated("lognormal", 1000, seed=0))
    report("geoprof_calibrate, 1,000 series of 5 to 20 events",
           query_time(db, "SELECT geoprof_calibrate(events, anchor) FROM solved", 2))

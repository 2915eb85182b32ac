"""The probability models, timed beside tuned NumPy surfaces."""

import backtest
from bench.harness import heading, numpy_time, query_time, report, series_table
from bench.headline import AREA


def run(db):
    db.execute("SET max_parallel_workers_per_gather = 0")
    heading("Probability models: 26 events, 200x200")
    numpy = numpy_time()
    for function, calls, surfaces in (("geoprof_bayes", 50, 2), ("geoprof_forecast", 50, 2)):
        series_table(db, "series", calls, 26)
        for name, grid in ("given", f"area => {AREA}, cell_size => 100"), \
                          ("default", "cells => 40000"):
            report(f"{function}, {name} area",
                   query_time(db, f"SELECT count({function}(events, {grid})) FROM series") / calls,
                   f"{surfaces} NumPy surfaces", surfaces * numpy, 1)
    heading("Probability models: larger jobs")
    series_table(db, "series", 1, 100000)
    report("geoprof_bayes, 100,000 events, 200x200",
           query_time(db, "SELECT count(geoprof_bayes(events, cells => 40000)) FROM series", 1))
    backtest.load_solved(db, backtest.simulated("lognormal", 1000, seed=0))
    report("geoprof_calibrate, 1,000 series of 5 to 20 events",
           query_time(db, "SELECT geoprof_calibrate(events, anchor) FROM solved", 2))

"""The mixture: short and long series, trap surveys, and large backgrounds."""

import numpy as np

from bench.harness import heading, numpy_time, query_time, report, series_table
from bench.headline import AREA
from mixtures import SENTINEL_MAP, sentinel_survey
from support import DATA, points, read_csv


def short_series(db, numpy):
    series_table(db, "series", 20, 26)
    for name, grid in ("given", f"area => {AREA}, cell_size => 100"), ("default", "cells => 40000"):
        report(f"26 events, {name} area",
               query_time(db, f"SELECT count(geoprof_mixture(events, {grid})) FROM series") / 20,
               "5 NumPy surfaces", 5 * numpy, 1)
    series_table(db, "series", 1, 1000)
    report("1,000 events",
           query_time(db, "SELECT count(geoprof_mixture(events, cells => 40000)) FROM series", 1))


def real_data(db, numpy):
    deaths = read_csv("snow_deaths.csv")
    report("Snow's map", query_time(
        db, f"SELECT geoprof_mixture({points(zip(deaths['x'], deaths['y']))}) IS NULL", 3))
    for number in 1, 2:
        report(f"sentinel survey {number}", query_time(
            db, f"SELECT geoprof_mixture({sentinel_survey(number)[0]}, area => {SENTINEL_MAP}) "
            "IS NULL"), "200 NumPy surfaces", 200 * numpy, 1)


def large_background(db):
    random = np.random.default_rng(0)
    cases = points(random.normal((1500, 0), 600, (200, 2)))
    for size in 100000, 1000000:
        db.execute(f"""
            DROP TABLE IF EXISTS controls;
            CREATE TABLE controls (places geoprof_event[]);
            ALTER TABLE controls ALTER places SET STORAGE EXTERNAL;
            INSERT INTO controls
            SELECT array_agg(geoprof_event(ST_Point(2e4 * random() - 1e4, 2e4 * random() - 1e4)))
            FROM generate_series(1, {size})""")
        for function in "geoprof_mixture", "geoprof_significance":
            report(f"{function}, 200 among {size:,} places", query_time(
                db, f"SELECT count(*) FROM controls, {function}({cases}, background => places)", 2))


def run(db):
    db.execute("SET max_parallel_workers_per_gather = 0")
    heading("geoprof_mixture")
    numpy = numpy_time()
    short_series(db, numpy)
    if DATA.is_dir():
        real_data(db, numpy)
    large_background(db)

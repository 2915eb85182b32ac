"""Linking: its accuracy on solved and simulated series, then its time and memory on large pools."""

import numpy as np

import linking_trials as trials
from bench.harness import heading, query_time, report
from long_calls import Backend
from support import DATA

FACTORS = [1, 10, 100]
CALLS = {
    "geoprof_candidates": "SELECT count(*) FROM pool, geoprof_candidates(series, events)",
    "geoprof_link": "SELECT count(*) FROM pool, geoprof_link(events)"}

# Incidents come in fours, each within 300 m and five days, over a region that grows with them.
PLACE = "ST_Point(x + 300 * random(), y + 300 * random(), 32618)"
TIME = "timestamp '2024-01-01' + (day + 5 * random()) * interval '1 day'"
TRAITS = """jsonb_build_object('entry', floor(8 * habit), 'tool', floor(12 * random()),
                               'taken', floor(habit * 400)::int % 20)"""
LAYOUTS = {
    "dated": (PLACE, TIME, "NULL"),
    "dated, three traits": (PLACE, TIME, TRAITS),
    "half at one address": (f"CASE WHEN n < 3 THEN ST_Point(4e5, 4.5e6, 32618) ELSE {PLACE} END",
                            TIME, "NULL"),
    "all on one day": (PLACE, "date '2024-01-01'", "NULL"),
    "all the same": ("ST_Point(4e5, 4.5e6, 32618)", "date '2024-01-01'", """'{"entry": 1}'""")}


def measures(db, table, models, every):
    ranks = trials.left_out_ranks(db, table, models, every)
    precision, recall, f1 = trials.pair_scores(db, table, models)
    factors = trials.observed_factors(db, table, models, FACTORS, 3 * every)
    return (f"first {np.mean(ranks == 1):.1%}, top ten {np.mean(ranks <= 10):.1%}, precision "
            f"{precision:.2f}, recall {recall:.2f}, F1 {f1:.3f}, factors {FACTORS} seen as "
            f"{factors.round(1)}")


def compare_models(db, table, name, every=1):
    print(name)
    print("  no model:  ", measures(db, table, (None,), every))
    print("  calibrated:", measures(db, table, trials.fold_models(db, table), every), flush=True)


def accuracy(db):
    if DATA.is_dir():
        heading("Real series (targets: first 35% and 38%, top ten 63% and 68%, F1 0.23 and 0.27)")
        trials.load_israel(db, "israel")
        compare_models(db, "israel", "Israeli burglaries")
        trials.load_phoenix(db)
        of_all, of_new = trials.next_place_ratios(db)
        print(f"Phoenix, rank with categories over rank without (target 0.9): {of_new:.3f} among "
              f"places not yet visited, {of_all:.3f} among all")
    heading("Simulated series")
    for options in ({}, {"traits": "signal"}, {"traits": "signal", "missing": 0.5},
                    {"traits": "noise"}, {"hours": "signal"}, {"hours": "signal", "missing": 0.5},
                    {"hours": "noise"}):
        trials.simulate(db, "simulated", **options)
        compare_models(db, "simulated", str(options or "places and dates"))


def make_pool(db, count, place, time, traits):
    side = 100 * count ** 0.5
    db.execute(f"""
        SELECT setseed(0);
        DROP TABLE IF EXISTS pool;
        CREATE TABLE pool (series geoprof_event[], events geoprof_event[]);
        ALTER TABLE pool ALTER events SET STORAGE EXTERNAL;
        INSERT INTO pool
        SELECT events[1:8], events FROM (
            SELECT array_agg(geoprof_event({place}, 4 * g + n, {time}, traits => {traits}))
                       AS events
            FROM (SELECT g, 4e5 + {side} * random() AS x, 4.5e6 + {side} * random() AS y,
                         360 * random() AS day, random() AS habit
                  FROM generate_series(1, {count // 4}) AS g) AS q, generate_series(1, 4) AS n
        ) AS q""")


def speed(db):
    for layout, expressions in LAYOUTS.items():
        heading(f"Large pools: {layout}")
        before = {}
        for count in 100_000, 1_000_000:
            make_pool(db, count, *expressions)
            for name, sql in CALLS.items():
                with Backend(db) as backend:
                    size = backend.peak_megabytes(sql) * 2 ** 20 / count
                seconds = query_time(db, sql, 2)
                case = f"{name}, {count:,} ({size:.0f} bytes each)"
                report(case, seconds, name in before and "15 times 100,000",
                       15 * before.get(name, 0), 1)
                before[name] = seconds


def run(db):
    db.execute("SET client_min_messages = error; SET jit = off")
    accuracy(db)
    speed(db)

"""The next date on real series, and Knox's test beside PySAL's pointpats.

$POINTPATS is a Python that has pointpats, as from `micromamba create -p DIR pointpats`."""

import json
import os
import subprocess

from bench.harness import heading, query_time, report
from support import DATA

RIVAL = """
import json, sys, time, numpy, pointpats
places, days, metres, gap, runs = json.load(sys.stdin)
start = time.perf_counter()
test = pointpats.Knox(numpy.array(places), numpy.array(days)[:, None], metres, gap, runs)
print(json.dumps([time.perf_counter() - start, int(test.observed[0, 0]), test.expected[0, 0]]))"""


def next_dates(db):
    db.load_csv("israel", "israel_burglaries.csv")
    for level, count, held in db.rows("""
            SELECT level, count(*), avg((next BETWEEN earliest AND latest)::int)
            FROM (SELECT array_agg(geoprof_event(ST_Point(0, 0), id, occurred::date)) OVER w,
                         lead(occurred::date) OVER w
                  FROM israel
                  WINDOW w AS (PARTITION BY series ORDER BY occurred, id)) AS s(events, next),
                 geoprof_next_date(events)
            WHERE cardinality(events) >= 3 AND next IS NOT NULL GROUP BY 1 ORDER BY 1"""):
        print(f"the {level:.0%} window held {held:.0%} of {count} next burglaries")


def knox(db):
    db.load_csv("st_louis", "st_louis.csv")
    db.execute("""
        CREATE TABLE incidents AS
        SELECT id, x::float8 * 0.3048 AS x, y::float8 * 0.3048 AS y, occurred_at::date AS day
        FROM st_louis WHERE x::float8 > 0;
        CREATE TABLE city AS
        SELECT array_agg(geoprof_event(ST_Point(x, y), id, day)) AS events FROM incidents""")
    query = "SELECT k.* FROM city, geoprof_near_repeat(events, '{%s}', '{%s}') AS k"
    ours, seconds = db.row(query % (200, 7)), query_time(db, query % (200, 7))
    if "POINTPATS" in os.environ:
        given = [db.column("SELECT ARRAY[x, y] FROM incidents"),
                 db.column("SELECT day - date '1970-01-01' FROM incidents"), 200, 7, 999]
        theirs, observed, expected = json.loads(subprocess.run(
            [os.environ["POINTPATS"], "-c", RIVAL], input=json.dumps(given), text=True,
            capture_output=True, check=True).stdout)
        print(f"pairs {ours.observed} and {observed}; expected {ours.expected} and {expected}")
        report("Knox, St. Louis, one band", seconds, "pointpats", theirs, 200)
    report("Knox, St. Louis, five bands by four",
           query_time(db, query % ("0,200,400,600,800", "7,14,21,28")), "one band", seconds)


def growth(db):
    layouts = {"scattered": ("2e2 * sqrt(n) * random()", "365 * random()"),
               "a tenth at one address": ("2e2 * sqrt(n) * random() * sign(mod(i, 10))",
                                          "365 * random()"),
               "all on one day": ("2e2 * sqrt(n) * random()", "0")}
    for layout, (place, day) in layouts.items():
        for call in ("geoprof_near_repeat(events, '{200}', '{7}', 99)", "geoprof_when(events)",
                     "geoprof_next_date(events)"):
            times = []
            for count in (20000, 200000):
                db.execute(f"""
                    DROP TABLE IF EXISTS made;
                    CREATE TABLE made AS
                    SELECT array_agg(geoprof_event(
                        ST_Point({place}, {place}), i,
                        timestamp '2024-01-01' + {day} * interval '1 day')) AS events
                    FROM (VALUES ({count})) AS size(n), generate_series(1, n) AS i""")
                times.append(query_time(db, f"SELECT count(*) FROM made, {call}", 3))
            report(f"{call.split('(')[0]}, 200,000, {layout}", times[1], "10 x 20,000",
                   10 * times[0])


def run(db):
    heading("Time")
    if DATA.is_dir():
        next_dates(db)
        knox(db)
    growth(db)

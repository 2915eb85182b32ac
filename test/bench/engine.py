"""The engine's hard cases: decay curves, and events in a line."""

import json

from bench.forms import DECAYS
from bench.harness import heading, query_time, report, series_table
from bench.headline import AREA

# Where an event lies, given a place p that is scattered over the 20 km square.
LINES = {"east-west": "ST_X(p), 4510000", "north-south": "410000, ST_Y(p)",
         "diagonal": "ST_X(p), ST_X(p) + 4100000"}


def fitted_table(db):
    """Fitted to 1,000 journeys whose density falls by e with each kilometre."""
    db.execute("SELECT setseed(0)")
    return json.dumps(db.value("""
        SELECT geoprof_fit_decay(array_agg(-1000 * ln(random() * random())), kind => 'table')
        FROM generate_series(1, 1000)"""))


def decay_curves(db):
    curves = {kind: f'{{"kind": "{kind}", {keys}}}' for kind, keys in DECAYS.items()}
    curves["fitted table"] = fitted_table(db)
    for events, side, series in (26, 200, 40), (26, 1000, 5), (260, 200, 10), (10000, 1000, 1):
        series_table(db, "series", series, events)
        for metric in "manhattan", "euclidean":
            heading(f"Decay curves: {events:,} events, {side}x{side}, {metric}")
            call = f"""SELECT count(geoprof_surface(events, metric => '{metric}', area => {AREA},
                                                    cell_size => {20000 / side}, @)) FROM series"""
            rossmo = query_time(db, call.replace("@", "b => 1000"), 3) / series
            for name, curve in curves.items():
                report(name, query_time(db, call.replace("@", f"decay => '{curve}'"), 3) / series,
                       "3 of Rossmo's", 3 * rossmo, 1)
    heading("A fitted table with every default, 10,000 events")
    call = "SELECT count(geoprof_surface(events, @)) FROM series"
    report("fitted table",
           query_time(db, call.replace("@", f"decay => '{curves['fitted table']}'"), 2),
           "3 of Rossmo's", 3 * query_time(db, call.replace("@", "metric => 'euclidean'"), 2), 1)


def lines(db):
    for events in 75000, 300000:
        heading(f"{events:,} events in a line, with every default")
        series_table(db, "series", 1, events)
        for function in "geoprof_surface", "geoprof_buffer":
            call = f"SELECT count({function}(events)) FROM "
            scattered = query_time(db, call + "series", 2)
            for name, place in LINES.items():
                db.execute(f"""
                    DROP TABLE IF EXISTS line; CREATE TABLE line (events geometry[]);
                    ALTER TABLE line ALTER events SET STORAGE EXTERNAL;
                    INSERT INTO line SELECT array_agg(ST_Point({place}, 32618))
                    FROM series, unnest(events) AS p""")
                report(f"{function}, {name}", query_time(db, call + "line", 2),
                       "3 scattered", 3 * scattered, 1)


def run(db):
    db.execute("SET max_parallel_workers_per_gather = 0; SET client_min_messages = error")
    decay_curves(db)
    lines(db)

"""What journeys add to the time of geoprof_bayes, and the time of types and the back-test."""

import backtest
from bench.harness import heading, numpy_time, query_time, report, series_table


def journey_table(db, count, srid):
    db.execute(f"""
        DROP TABLE IF EXISTS known;
        CREATE TABLE known (journeys geometry[]);
        ALTER TABLE known ALTER journeys SET STORAGE EXTERNAL;
        INSERT INTO known
        SELECT array_agg(ST_Transform(ST_MakeLine(home, ST_Translate(
                   home, trip * sin(bearing), trip * cos(bearing))), {srid}))
        FROM (SELECT ST_Point(4e5 + 2e4 * random(), 45e5 + 2e4 * random(), 32618) AS home,
                     -2000 * ln(random()) AS trip, 2 * pi() * random() AS bearing
              FROM generate_series(1, {count})) AS journeys""")


def run(db):
    db.execute("SET max_parallel_workers_per_gather = 0; SET client_min_messages = error")
    heading("Journeys: the time added to geoprof_bayes for 26 events")
    numpy = numpy_time()
    for count, srid in (1000, 32618), (100000, 32618), (100000, 4326):
        series_table(db, "series", 1, 26)
        db.execute(f"UPDATE series SET events = ARRAY(SELECT ST_Transform(unnest(events), {srid}))")
        journey_table(db, count, srid)
        for name, cells in ("200x200", 40000), ("default map", "NULL"):
            plain, joined = (query_time(db, f"""
                SELECT count(geoprof_bayes(events, journeys => {journeys}, cells => {cells}))
                FROM series, known""", 3) for journeys in ("NULL", "journeys"))
            report(f"{count:,} journeys, SRID {srid}, {name}", joined - plain,
                   "50 NumPy surfaces", 50 * numpy, 1)
    heading("Types and the back-test: 400 series of 15 events, of four types")
    db.execute(f"CREATE TEMP TABLE patterns AS {backtest.rengert(100)}")
    report("geoprof_calibrate with types",
           query_time(db, "SELECT geoprof_calibrate(events, anchor, type) FROM patterns", 1))
    report("geoprof_backtest", query_time(db, "SELECT geoprof_backtest('TABLE patterns')", 1))

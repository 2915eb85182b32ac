"""geoprof_suspects: its time beside geoprof_rank's, and where it ranks real homes. Then the
geoprof_event[] form of geoprof_surface beside the plain one."""

import numpy as np

from bench.harness import heading, query_time, report, series_table
from support import DATA

MODELS = {"bayes": "geoprof_bayes(events)", "rossmo": "geoprof_surface(events)"}

# Each series with its own home among `others`, and the journeys of people who live elsewhere.
RANKS = """
    SELECT (SELECT rank FROM geoprof_suspects(s.events, ARRAY(
                SELECT geoprof_place(home, series) FROM homes h
                ORDER BY series <> s.series, md5(series || ' ' || s.series) LIMIT {others} + 1),
                '{{"kind": "{kind}"}}', {journeys}) WHERE id = s.series)
    FROM (SELECT series, home, array_agg(geom) AS events FROM visits JOIN homes USING (series)
          GROUP BY 1, 2 HAVING count(DISTINCT geom) >= {sites} ORDER BY md5(series) LIMIT 200) s"""
JOURNEYS = """ARRAY(SELECT ST_MakeLine(h.home, geom) FROM visits JOIN homes h USING (series)
                    WHERE series <> s.series AND ST_Distance(h.home, s.home) >= {gap})"""


def speed(db):
    series_table(db, "series", 1, 26)
    db.execute("""
        CREATE TABLE people (places geoprof_place[]);
        ALTER TABLE people ALTER places SET STORAGE EXTERNAL;
        INSERT INTO people
        SELECT array_agg(geoprof_place(
            ST_Point(395000 + 30000 * random(), 4495000 + 30000 * random(), 32618), i, 'No. ' || i))
        FROM generate_series(1, 100000) AS i""")
    for kind, surface in MODELS.items():
        calls = (f"""geoprof_suspects(events, places, '{{"kind": "{kind}"}}')""",
                 f"geoprof_rank({surface}, places)")
        ours, rank = (query_time(db, f"SELECT count(*) FROM series, people, {call}", 9)
                      for call in calls)
        report(f"geoprof_suspects, 100,000 addresses, {kind}", ours, "geoprof_rank", rank, 1)


def accuracy(db, city, suffix, others, sites, gap):
    db.execute("DROP TABLE IF EXISTS visits, homes")
    for table, file, column in (("visits", "events", "geom"), ("homes", "anchors", "home")):
        db.load_csv(table, f"{city}_{file}.{suffix}")
        db.execute(f"""ALTER TABLE {table} ADD {column} geometry;
                       UPDATE {table} SET {column} = ST_Point(x::float8, y::float8)""")
    for kind, journeys in (("rossmo", "NULL"), ("bayes", "NULL"), ("bayes", JOURNEYS)):
        ranks = np.array(db.column(RANKS.format(others=others, kind=kind, sites=sites,
                                                journeys=journeys.format(gap=gap))))
        print(f"{city}, {len(ranks)} series of {sites}+ sites among {others} others, {kind}"
              f"{' with journeys' * (journeys != 'NULL')}: median rank {np.median(ranks):.0f}, "
              f"first {np.mean(ranks == 1):.0%}, top ten {np.mean(ranks <= 10):.0%}")


def event_form(db):
    for series, events in ((200, 26), (2, 100000)):
        series_table(db, "series", series, events)
        db.execute("""
            ALTER TABLE series ADD dated geoprof_event[], ALTER dated SET STORAGE EXTERNAL;
            UPDATE series SET dated = ARRAY(
                SELECT geoprof_event(p, i, now() + i * interval '1 hour', traits => '{"a": 1}')
                FROM unnest(events) WITH ORDINALITY AS e(p, i))""")
        plain, dated = (query_time(db, f"SELECT count(geoprof_surface({column})) FROM series", 9)
                        / series for column in ("events", "dated"))
        report(f"geoprof_surface, {events:,} geoprof_event", dated, "geometry", plain, 0.77)


def run(db):
    heading("People, and events with ids")
    db.execute("SET client_min_messages = error; SET jit = off")
    speed(db)
    event_form(db)
    if DATA.is_dir():
        accuracy(db, "santiago", "csv.gz", 1000, 5, 400)
        accuracy(db, "hague", "csv", 202, 2, 0)

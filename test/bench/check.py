"""The data check beside the profile that it precedes."""

from bench.harness import heading, query_time, report


def run(db):
    heading("geoprof_check: 1,000 series of 26 events")
    for srid, x, y, width in (32618, 4e5, 45e5, 2e4), (4326, -71, 42, 0.2):
        db.execute(f"""
            CREATE TABLE series_{srid} AS
            SELECT array_agg(ST_Point({x} + {width} * random(), {y} + {width} * random(), {srid}))
                   AS events
            FROM generate_series(0, 25999) AS i GROUP BY i / 26""")
        report(f"SRID {srid}",
               query_time(db, f"SELECT count(*) FROM series_{srid}, geoprof_check(events)"),
               "geoprof_surface",
               query_time(db, f"SELECT count(geoprof_surface(events)) FROM series_{srid}", 3))

    heading("Judging the sites: geoprof_buffer of 100,000 events, beside mnnd")
    for name, copies in ("clean", 1), ("each address twice", 2):
        db.execute(f"""
            DROP TABLE IF EXISTS city;
            CREATE TABLE city AS
            SELECT array_agg(ST_Point(x + random(), y, 32618)) AS events
            FROM (SELECT 4e5 + 2e4 * random(), 45e5 + 2e4 * random()
                  FROM generate_series(1, {100000 // copies})) AS address(x, y),
                 generate_series(1, {copies})""")
        report(name, query_time(db, "SELECT geoprof_buffer(events) FROM city"),
               "mnnd", query_time(db, "SELECT mnnd(events) FROM city"))

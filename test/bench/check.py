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

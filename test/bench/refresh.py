"""geoprof_refresh on 10,000 series: the first run beside bare SQL, and later runs beside it."""

from bench.harness import best_time, heading, query_time, report
from refreshing import make_incidents, refresh

SERIES = 10000


def bare_time(db, surface_only):
    """Computes and stores with no bookkeeping, index or check."""
    db.execute("""CREATE TABLE bare (series int, surface raster, peak geometry, zones geometry[]);
                  ALTER TABLE bare ALTER surface SET STORAGE EXTERNAL,
                                   ALTER zones SET COMPRESSION lz4; CHECKPOINT""")
    more = "" if surface_only else (
        ", geoprof_peak(surface), ARRAY(SELECT geom FROM geoprof_zones(surface))")
    seconds = query_time(db, f"""
        INSERT INTO bare SELECT series, surface{more}
        FROM (SELECT series, geoprof_surface(geom) AS surface FROM incidents GROUP BY 1) p""", 1)
    db.execute("DROP TABLE bare; CHECKPOINT")
    return seconds


def time_after_change(db, remainder):
    db.execute(f"""UPDATE incidents SET geom = ST_Translate(geom, 50, 0)
                   WHERE series % 100 = {remainder} AND id % 26 = 0""")
    results = []
    seconds = best_time(lambda: results.append(refresh(db)), 1)
    assert results[0].computed == SERIES // 100
    return seconds


def run(db):
    heading(f"Scheduled refresh, {SERIES:,} series of 26 events")
    make_incidents(db, SERIES, 26)
    surfaces, everything = bare_time(db, True), bare_time(db, False)
    first = best_time(lambda: refresh(db), 1)
    size = db.value(
        "SELECT pg_total_relation_size('profiles') + pg_total_relation_size('profiles_zones')")
    report("first run", first, "storing surfaces alone", surfaces)
    report("first run", first, "with peaks and zones", everything)
    db.execute("CHECKPOINT")
    report("1% of the series changed", min(time_after_change(db, n) for n in range(3)),
           "first run", first, target=20)
    report("nothing changed", best_time(lambda: refresh(db), 3), "first run", first)
    cells = db.value("SELECT avg(ST_Width(surface) * ST_Height(surface)) FROM profiles")
    print(f"stored for a series: {size / SERIES:,.0f} bytes, for {cells:,.0f} cells")

"""The time and size of a report and of a map. The aim is half a second and 1 MB for a usual one."""

from bench.harness import heading, query_time, report

SPOT = "ST_Point(-71 + 0.1 * (random() - random()), 42 + 0.1 * (random() - random()), 4326)"
EXTRAS = "places => places, basemap => streets"


def store_case(db, events, places, streets):
    db.execute(f"""
        SELECT setseed(0.1);
        DROP TABLE IF EXISTS pictured;
        CREATE TABLE pictured AS
        SELECT ARRAY(SELECT {SPOT} FROM generate_series(1, {events})) AS events,
               ARRAY(SELECT {SPOT} FROM generate_series(1, {places})) AS places,
               ARRAY(SELECT ST_MakeLine(spot, ST_Translate(spot, 0.002, 0.001))
                     FROM (SELECT {SPOT} FROM generate_series(1, {streets})) AS s(spot)) AS streets
        """)


def measure(db, case, call):
    size = db.value(f"SELECT length({call}) FROM pictured")
    report(f"{case} ({size / 1000:.0f} kB)", query_time(db, f"SELECT {call} FROM pictured", 3))


def run(db):
    heading("Pictures")
    store_case(db, 26, 20, 2000)
    measure(db, "map, 26 events", f"geoprof_svg(geoprof_surface(events), events, {EXTRAS})")
    for metric in ("manhattan", "euclidean"):
        measure(db, f"report, 26 events, {metric}",
                f"geoprof_report(events, {EXTRAS}, metric => '{metric}')")
    for events, places, streets in ((300, 1000, 20000), (100000, 100000, 100000)):
        store_case(db, events, places, streets)
        measure(db, f"report, {events} events, {streets} streets",
                f"geoprof_report(events, {EXTRAS})")

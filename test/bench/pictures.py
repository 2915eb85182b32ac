"""The time and size of a report and of a map. The aim is half a second and 1 MB for a usual one."""

from bench.harness import heading, query_time, report

SPOT = "ST_Point(-71 + 0.1 * (random() - random()), 42 + 0.1 * (random() - random()), 4326)"
EXTRAS = "places => places, basemap => streets"
MODELS = {"Rossmo": '{"kind": "rossmo"}', "Euclidean": '{"kind": "rossmo", "metric": "euclidean"}',
          "Bayes": '{"kind": "bayes"}', "mixture": '{"kind": "mixture"}',
          "forecast": '{"kind": "forecast"}'}


def store_case(db, events, places, streets):
    db.execute(f"""
        SELECT setseed(0.1);
        DROP TABLE IF EXISTS pictured;
        CREATE TABLE pictured AS
        SELECT ARRAY(SELECT geoprof_event({SPOT}, i, date '2025-01-01' + i % 999 * 9)
                     FROM generate_series(1, {events}) i) AS events,
               ARRAY(SELECT geoprof_place({SPOT}, i / 2, 'Address ' || i)
                     FROM generate_series(1, {places}) i) AS places,
               ARRAY(SELECT geoprof_place(ST_MakeLine(spot, ST_Translate(spot, 0.02, 0.01)), i,
                                          'Street ' || i)
                     FROM (SELECT {SPOT}, i FROM generate_series(1, {streets}) i) AS s(spot, i)
                     ) AS streets""")


def measure(db, case, call):
    size = db.value(f"SELECT length({call}) FROM pictured")
    report(f"{case} ({size / 1000:.0f} kB)", query_time(db, f"SELECT {call} FROM pictured", 3))


def run(db):
    heading("Pictures")
    store_case(db, 26, 20, 2000)
    measure(db, "map, 26 events", f"geoprof_svg(geoprof_surface(events), events, {EXTRAS})")
    for name, model in MODELS.items():
        measure(db, f"report, 26 events, {name}",
                f"geoprof_report(events, {EXTRAS}, model => '{model}')")
    for events, places, streets in ((300, 1000, 20000), (100000, 100000, 100000)):
        store_case(db, events, places, streets)
        measure(db, f"report, {events} events, {streets} streets",
                f"geoprof_report(events, {EXTRAS})")

"""The profile through each form that users call and on each kind of input, beside its plainest
sibling: an array of 26 scattered events in UTM, at 200 by 200 cells. Then ten times the events,
ten times the cells, a million cells, and the floor: PostGIS making a constant raster."""

from bench.harness import heading, query_time, report, series_table
from long_calls import Backend
from support import DATA

SERIES = 40
DECAYS = {
    "linear": '"scale": 9000', "exponential": '"scale": 2000',
    "normal": '"peak": 1500, "scale": 2000', "lognormal": '"peak": 1500, "shape": 0.8',
    "truncated_exponential": '"peak": 1000, "scale": 2000',
    "table": '"distances": [0, 1000, 3000, 9000], "values": [0.2, 1, 0.3, 0.01]'}

# Each event's new place, from its old one (x, y), which lies in a square of 20 km.
LAYOUTS = {
    "longitude/latitude": "ST_Transform(p, 4326)",
    "Web Mercator": "ST_Transform(p, 3857)",
    "US feet": "ST_Transform(p, 2263)",
    "repeats": "ST_SnapToGrid(p, 7000)",
    "in a line": "ST_Point(ST_X(p), ST_X(p) + 4100000, 32618)",
    "long thin area": "ST_Point(ST_X(p) * 10 - 3700000, 4275000 + ST_Y(p) / 20, 32618)"}

OPTIONS = {
    "f unlike g": "f => 0.33, g => 0.666666", "steep, f = g = 12": "f => 12, g => 12",
    "product": "combine => 'product'", "geometric mean": "combine => 'geometric_mean'",
    "raw scale": "scale => 'raw'",
    "weights": "weights => array_fill(2, ARRAY[cardinality(events)])",
    "polygon area": "area => ST_Buffer(ST_Point(410000, 4510000, 32618), 11000, 200)",
    **{f"{kind} decay": f"""decay => '{{"kind": "{kind}", {keys}}}'"""
       for kind, keys in DECAYS.items()}}


def call(table, metric, cells, options="", column="events"):
    return (f"""SELECT count(geoprof_surface({column}, metric => '{metric}', cells => {cells}
                                             {options and ", " + options})) FROM {table}""")


def make_tables(db, events):
    series_table(db, "series", SERIES, events)
    db.execute("""DROP TABLE IF EXISTS incidents, geographies;
                  CREATE TABLE incidents AS SELECT id, unnest(events) AS geom FROM series;
                  CREATE TABLE geographies AS
                  SELECT array_agg(ST_Transform(geom, 4326)::geography) AS events
                  FROM incidents GROUP BY id""")
    layouts = {name: f"SELECT array_agg({place}) FROM incidents AS i(id, p) GROUP BY id"
               for name, place in LAYOUTS.items()}
    if DATA.is_dir():
        layouts["St. Louis"] = f"""
            SELECT array_agg(ST_Point(x::float8, y::float8, 102696))
            FROM (SELECT *, row_number() OVER () AS n FROM st_louis WHERE x::float8 > 0) AS q
            WHERE n <= {SERIES * events} GROUP BY n % {SERIES}"""
    for name, query in layouts.items():
        db.execute(f'DROP TABLE IF EXISTS "{name}"; CREATE TABLE "{name}" (events) AS {query}')
    return list(layouts)


def forms(layouts, metric, cells):
    queries = {name: call(f'"{name}"', metric, cells) for name in layouts}
    queries["geography"] = call("geographies", metric, cells)
    queries |= {name: call("series", metric, cells, options) for name, options in OPTIONS.items()}
    if cells == 40000:
        aggregate = f"geoprof_surface(geom, 800, 1.2, 1.2, 1, '{metric}')"
        queries["aggregate"] = f"""
            SELECT count(s) FROM (SELECT {aggregate} AS s FROM incidents GROUP BY id) AS q"""
        queries["window"] = f"""
            SELECT count(s)
            FROM (SELECT {aggregate} OVER (PARTITION BY id) AS s FROM incidents) q"""
    return queries


def run(db):
    db.execute("SET client_min_messages = error; SET jit = off")
    if DATA.is_dir():
        db.load_csv("st_louis", "st_louis.csv")
    for events, cells in (26, 40000), (260, 40000), (26, 400000), (26, 1000000):
        layouts = make_tables(db, events)
        side = round(cells ** 0.5)
        constant = f"""SELECT count(ST_AddBand(ST_MakeEmptyRaster({side}, {side}, id, 0, 1),
                                               '32BF'::text, 1, -1)) FROM series"""
        for metric in "manhattan", "euclidean":
            heading(f"Forms: {events} events, {cells:,} cells, {metric}")
            plain = query_time(db, call("series", metric, cells)) / SERIES
            floor = query_time(db, constant) / SERIES  # second, so that its memory is as warm
            with Backend(db) as backend:
                backend.connection.execute(call("series", metric, 1))
                memory = backend.peak_megabytes(call("series", metric, cells))
            report(f"array (peak memory {memory:.1f} MB)", plain, "floor", floor)
            for name, query in forms(layouts, metric, cells).items():
                report(name, query_time(db, query, 3) / SERIES, "array", plain, 0.5)

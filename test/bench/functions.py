"""Every public function with its defaults: time and peak memory at the usual size (26 events,
40,000 cells) and with ten times the events and, apart, ten times the cells."""

from bench.harness import heading, query_time, series_table
from catalog import SMALL, public_functions
from long_calls import Backend

CENTER = "ST_Point(410000, 4510000, 32618)"
STREETS = """$$SELECT ST_Segmentize(ST_SetSRID(line, 32618), 500) AS geom
    FROM generate_series(0, 20000, 500) AS d,
         unnest(ARRAY[ST_MakeLine(ST_Point(400000 + d, 4500000), ST_Point(400000 + d, 4520000)),
                      ST_MakeLine(ST_Point(400000, 4500000 + d), ST_Point(420000, 4500000 + d))])
         AS line$$"""


def make_inputs(db, table, events, cells):
    series_table(db, table, 1, events)
    db.execute(f"""
        ALTER TABLE {table} ADD surface raster, ADD geographies geography[], ADD numbers float8[],
                            ALTER surface SET STORAGE EXTERNAL;
        UPDATE {table} SET surface = geoprof_surface(events, cells => {cells}),
            geographies = ARRAY(SELECT ST_Transform(p, 4326) FROM unnest(events) AS p),
            numbers = ARRAY(SELECT ST_Distance(p, {CENTER}) FROM unnest(events) AS p)""")


def query_for(function, table, events, cells):
    columns = {"geometry[]": "events", "geography[]": "geographies", "raster": "surface",
               "double precision[]": "numbers"}
    values = {name: f"(SELECT {columns[kind]} FROM {table})"
              for name, kind in zip(function.names[:function.required], function.types)
              if kind in columns}
    values |= {name: "NULL" for name in SMALL}
    values |= {"cells": cells, "streets": STREETS, "n": events, "place": CENTER,
               "source": f"$$SELECT id AS series, unnest(events) AS geom FROM {table}$$",
               "force": "true", "keep": f"ST_Buffer({CENTER}, 8000)"}
    if function.name == "geoprof_calibrate":
        values |= {"events": f"geoprof_simulate(event, {events}, 500, ST_X(event)::int)",
                   "anchor": "event"}
        table = "usual"
    query = function.query(source=f"(SELECT events FROM {table})", changes=values)
    # In FROM, even one value would first be copied into a table of rows.
    return f"SELECT count(v) FROM ({query.replace('* FROM', '', 1)} OFFSET 0) AS q(v)"


def run(db):
    sizes = {"usual": (26, 40000), "more_events": (260, 40000), "more_cells": (26, 400000)}
    heading("Every function: ms and peak MB at the usual size, 10x the events, 10x the cells")
    db.execute("SET client_min_messages = error")
    for table, size in sizes.items():
        make_inputs(db, table, *size)
    for function in public_functions(db):
        form = ("aggregate, " if function.is_aggregate else "") + function.types[0]
        line = f"{function.name} ({form}, {len(function.types)})".ljust(56)
        for table, size in sizes.items():
            query = query_for(function, table, *size)
            with Backend(db) as backend:
                backend.connection.execute("SELECT ST_Width(surface), mnnd(events) FROM usual")
                memory = backend.peak_megabytes(query)
                line += f"{query_time(backend.connection, query, 3) * 1e3:>10.2f}{memory:>6.1f}"
        print(line, flush=True)

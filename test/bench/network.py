"""Street distance: against pgRouting over Brooklyn, many series at once, and growth."""

import re
from pathlib import Path

import numpy as np

from bench.harness import heading, query_time, report
from streets import label_pieces, lattice, load_new_york
from support import DATA, points

BROOKLYN = """ST_Transform('SRID=4326;POLYGON((-74.045 40.62, -74.02 40.685, -73.995 40.704,
    -73.97 40.708, -73.96 40.738, -73.925 40.72, -73.895 40.683, -73.868 40.695, -73.855 40.645,
    -73.88 40.575, -74.015 40.565, -74.045 40.62))'::geometry, 26918)"""
LEFT, TOP, CELL, SIDE, B = 583500, 4506000, 50, 200, 600

# The rival is given a cut, indexed edge table with no fragments. Each event becomes a junction of
# its own, so one search serves it; only junctions that cells need are kept, as one array each.
# It returns scores, and is spared making them a raster.
PGROUTING = f"""
    WITH sites AS MATERIALIZED (SELECT * FROM sites),
    cells AS MATERIALIZED (
        SELECT j * {SIDE} + i AS cell, e.*
        FROM generate_series(0, {SIDE - 1}) j, generate_series(0, {SIDE - 1}) i,
             ST_Point({LEFT} + (i + 0.5)::float8 * {CELL},
                      {TOP} - (j + 0.5)::float8 * {CELL}, 26918) p,
             LATERAL (SELECT id, source, target, length, geom <-> p AS gap,
                             length * ST_LineLocatePoint(geom, p) AS along
                      FROM edges ORDER BY geom <-> p LIMIT 1) e
    ), reached AS MATERIALIZED (
        SELECT node, array_agg(agg_cost ORDER BY from_v DESC) AS costs
        FROM {{searches}}
        WHERE node IN (SELECT source FROM cells UNION SELECT target FROM cells)
        GROUP BY node
    )
    SELECT cell, (
        SELECT sum(power(greatest(d, {2 * B} - d), -1.2::float8))
        FROM (SELECT c.gap + gap + least(from_source + c.along, from_target + c.length - c.along,
                                         CASE WHEN edge = c.id THEN abs(along - c.along) END) AS d
              FROM (SELECT unnest(s.costs) AS from_source, unnest(t.costs) AS from_target,
                           unnest(edges) AS edge, unnest(gaps) AS gap, unnest(alongs) AS along) u
              OFFSET 0) journeys) AS score
    FROM cells c JOIN reached s ON s.node = c.source JOIN reached t ON t.node = c.target,
         (SELECT array_agg(id ORDER BY n) AS edges, array_agg(gap ORDER BY n) AS gaps,
                 array_agg(along ORDER BY n) AS alongs FROM sites) every_site"""
GRAPH = """'SELECT id, source, target, length AS cost, length AS reverse_cost FROM edges
    UNION ALL SELECT -n, -n, source, along, -1 FROM sites
    UNION ALL SELECT -n - 100, -n, target, length - along, -1 FROM sites'"""
SEARCHES = {
    "pgr_drivingDistance": f"pgr_drivingDistance({GRAPH}, ARRAY(SELECT -n FROM sites), 1e9)",
    "pgr_dijkstraCost": f"""pgr_dijkstraCost({GRAPH}, ARRAY(SELECT -n FROM sites),
        ARRAY(SELECT source FROM cells UNION SELECT target FROM cells))
        AS r(from_v, node, agg_cost)"""}


def profile(events, streets, left, top, cell, b, srid=0):
    area = f"ST_MakeEnvelope({left}, {top - SIDE * cell}, {left + SIDE * cell}, {top}, {srid})"
    return (f"geoprof_network_surface({points(events, srid)}, '{streets}', b => {b}, "
            f"area => {area}, cell_size => {cell}, scale => 'raw')")


def prepare_brooklyn(db, events):
    load_new_york(db)
    db.execute(f"CREATE TABLE borough AS SELECT * FROM nyc_edges WHERE geom <-> {BROOKLYN} = 0")
    label_pieces(db, "borough")
    db.execute(f"""
        CREATE TABLE edges AS
        SELECT id, source, target, geom, ST_Length(geom) AS length
        FROM borough JOIN borough_pieces USING (id) WHERE share > 0.5;
        CREATE INDEX ON edges USING gist (geom);
        CREATE VIEW sites AS
        SELECT n, e.* FROM unnest({points(events, 26918)}) WITH ORDINALITY AS s(p, n),
             LATERAL (SELECT id, source, target, length, geom <-> p AS gap,
                             length * ST_LineLocatePoint(geom, p) AS along
                      FROM edges ORDER BY geom <-> p LIMIT 1) e;
        ANALYZE;
        SET work_mem = '256MB';
        SET jit = off""")


def against_pgrouting(db):
    events = np.random.default_rng(0).normal((LEFT + 5000, TOP - 5000), 1500, (26, 2))
    prepare_brooklyn(db, events)
    heading(f"Street distance: 26 events, {SIDE} x {SIDE} cells, Brooklyn "
            f"({db.value('SELECT count(*) FROM edges')} edges)")
    ours = profile(events, "SELECT source, target, geom FROM edges", LEFT, TOP, CELL, B, 26918)
    scores = db.raster(ours).scores.ravel()
    for name, searches in SEARCHES.items():
        rival = PGROUTING.format(searches=searches)
        theirs = np.array(db.column(f"SELECT score FROM ({rival}) r ORDER BY cell"))
        # A cell that is equally near two streets may take either.
        assert np.isclose(scores, theirs, rtol=1e-5, atol=0).mean() > 0.999
        report("edge table", query_time(db, f"SELECT ST_Width({ours})"), name,
               query_time(db, f"SELECT sum(score) FROM ({rival}) r", 2), 10)
    whole = profile(events, "SELECT geom FROM nyc", LEFT, TOP, CELL, "NULL", 26918)
    report("all five boroughs as whole streets, b derived",
           query_time(db, f"SELECT ST_Width({whole})"))


def many_series(db):
    """Needs New York's tables, which against_pgrouting loads."""
    heading("Street distance: 20 series of 26 events over all of New York, time for each")
    db.execute(f"""
        CREATE TABLE street_series AS
        SELECT n, geoprof_simulate(ST_Point({LEFT} + 4000 + 150 * n, {TOP} - 6000, 26918),
                                   26, 800, n) AS events
        FROM generate_series(1, 20) n;
        SET client_min_messages = error""")
    for case, streets in (("whole streets", "SELECT geom FROM nyc"),
                          ("edge table with one-way streets", "TABLE nyc_edges")):
        query = f"SELECT ST_Width(geoprof_network_surface(events, '{streets}')) FROM street_series"
        apart = sum(query_time(db, f"{query} WHERE n = {n}", 2) for n in range(1, 21))
        report(f"{case}, in one statement", query_time(db, query, 3) / 20,
               "in a statement each", apart / 20, 2.5)
    db.execute("RESET client_min_messages")


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def measure_alone(db, case, expression):
    """In a new session, whose peak memory is then this call's."""
    session = db.another()
    pid = session.value("SELECT pg_backend_pid() FROM geoprof_buffer(NULL::geometry[]), "
                        "ST_MakeEmptyRaster(1, 1, 0, 0, 1)")
    before = peak_megabytes(pid)
    seconds = query_time(session, f"SELECT ST_Width({expression})", 2)
    report(f"{case} (+{peak_megabytes(pid) - before:.0f} MB)", seconds)
    session.close()


def growth(db):
    heading(f"Street distance: growth, on a shuffled lattice under {SIDE} x {SIDE} cells")
    for side, counts in (70, (26, 260, 2600)), (223, (26,)), (707, (26,)):
        segments = db.execute(f"CREATE TABLE blocks AS SELECT geom FROM "
                              f"({lattice(side, 100, whole=False)}) s ORDER BY random()").rowcount
        for count in counts:
            events = np.random.default_rng(0).uniform(0, side * 100, (count, 2))
            measure_alone(db, f"{segments} segments, {count} events",
                          profile(events, "TABLE blocks", 0, side * 100, side / 2, side * 5))
        db.execute("DROP TABLE blocks")


def run(db):
    if DATA.is_dir():
        against_pgrouting(db)
        many_series(db)
    growth(db)

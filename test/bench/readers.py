"""The readers beside PostGIS's own ways to the same end."""

from bench.harness import heading, query_time, report

ADDRESSES = 100000
SIDE_METRES = 20000


def store_surface(db, side):
    """One stored profile of 26 events, and the scores at which its default zones end."""
    db.execute(f"""
        SELECT setseed(0.1);
        DROP TABLE IF EXISTS stored;
        CREATE TABLE stored AS
        SELECT geoprof_surface(array_agg(ST_Point(4e3 + 12e3 * random(), 4e3 + 12e3 * random())),
                               area => ST_MakeEnvelope(0, 0, {SIDE_METRES}, {SIDE_METRES}),
                               cell_size => {SIDE_METRES / side}) AS surface
        FROM generate_series(1, 26);
        ANALYZE stored""")
    return db.value("""
        SELECT percentile_disc('{0.75,0.9,0.95,0.99}'::float8[]) WITHIN GROUP (ORDER BY score)
        FROM stored, unnest(ST_DumpValues(surface, 1)) AS score""")


def hit_scores(db, side, target):
    def over(function, count):
        return (f"SELECT sum({function}(surface, geom)) "
                f"FROM stored, (SELECT geom FROM addresses LIMIT {count}) a")

    timed = 2000 if side == 200 else 50  # ST_Value costs the same on every row, and takes minutes
    report(f"geoprof_hit_score, 100,000 addresses, {side}²",
           query_time(db, over("geoprof_hit_score", ADDRESSES)),
           f"ST_Value (scaled from {timed})",
           query_time(db, over("ST_Value", timed), 3) * ADDRESSES / timed, target)
    report(f"geoprof_hit_score, 1,000 addresses, {side}², surface from a WITH", query_time(db, """
        WITH p AS (SELECT (array_agg(ST_SetSRID(surface, 0)))[1] AS surface FROM stored)
        SELECT sum(geoprof_hit_score(surface, geom)) FROM p, (TABLE addresses LIMIT 1000) a"""))
    report(f"geoprof_rank, 100,000 addresses, {side}²", query_time(
        db, "SELECT count(*) FROM stored, geoprof_rank(surface, ARRAY(TABLE addresses))", 3))


def zones(db, side, floors):
    classes = ", ".join(f"[{low}-{high}):{number}"
                        for number, (low, high) in enumerate(zip(floors, [*floors[1:], 2]), 1))
    repeats = 30 if side == 200 else 5
    report(f"geoprof_zones, {side}²",
           query_time(db, "SELECT count(*) FROM stored, geoprof_zones(surface)", repeats),
           "ST_Reclass + ST_DumpAsPolygons", query_time(db, f"""
               SELECT count(*)
               FROM stored, ST_DumpAsPolygons(ST_Reclass(surface, 1, '{classes}', '8BUI', 0))"""),
           5)


def best_cells(db, side):
    rows = side * side // 100
    report(f"geoprof_grid, top 1% of {side}²",
           query_time(db, "SELECT count(*) FROM stored, geoprof_grid(surface, top => 0.01)"),
           f"{rows} rows of ST_MakeEnvelope", query_time(db, f"""
               WITH cells AS MATERIALIZED (
                   SELECT n, ST_MakeEnvelope(n, n, n + 1, n + 1) FROM generate_series(1, {rows}) n)
               SELECT count(*) FROM cells"""))


def masks(db, side):
    for vertices in (1000, 100000):
        db.execute(f"""
            DROP TABLE IF EXISTS coast;
            CREATE TABLE coast AS
            SELECT ST_MakePolygon(
                ST_MakeLine(ST_Point(1e4 + r * sin(a), 1e4 + r * cos(a)) ORDER BY n)) AS geom
            FROM generate_series(0, {vertices}) n,
                 LATERAL (SELECT 2 * pi() * (n % {vertices}) / {vertices} AS a) angle,
                 LATERAL (SELECT 8000 + 900 * sin(13 * a) + 40 * sin(5003 * a) AS r) radius""")
        report(f"geoprof_mask, {side}², coast of {vertices:,} vertices",
               query_time(db, "SELECT ST_Width(geoprof_mask(surface, geom)) FROM stored, coast"))


def counts(db, side):
    for name, shape in ("polygons", "ST_Buffer(geom, 110, 16)"), ("points", "geom"):
        db.execute(f"""
            DROP TABLE IF EXISTS census;
            CREATE TABLE census AS SELECT array_agg(geoprof_place({shape}, weight => 50)) AS places
            FROM (TABLE addresses LIMIT 10000) a""")
        report(f"geoprof_weight, {side}², counts in 10,000 {name}", query_time(
            db, "SELECT ST_Width(geoprof_weight(surface, places)) FROM stored, census", 3))


def run(db):
    heading("Readers, on a stored surface")
    db.execute(f"""
        SET max_parallel_workers_per_gather = 0;
        CREATE TABLE addresses AS
        SELECT ST_Point({SIDE_METRES} * random(), {SIDE_METRES} * random()) AS geom
        FROM generate_series(1, {ADDRESSES});
        ANALYZE addresses""")
    for side, target in ((200, 15), (1000, 100)):
        floors = store_surface(db, side)
        hit_scores(db, side, target)
        zones(db, side, floors)
        best_cells(db, side)
        masks(db, side)
        counts(db, side)
    db.execute("DROP TABLE addresses, stored, coast, census; RESET max_parallel_workers_per_gather")

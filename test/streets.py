"""Street tables for the network tests and benchmarks."""


def load_new_york(db):
    """Whole streets as `nyc`, and as `nyc_edges` a pgRouting table with travel times, cut at shared
    vertices in SQL."""
    db.load_csv("nyc_text", "nyc_streets.csv.gz")
    db.execute("""
        CREATE TABLE nyc AS
        SELECT id::int, ST_GeomFromText(wkt, 26918) AS geom,
               coalesce(oneway IN ('yes', 'true'), false) AS one_way,
               CASE WHEN type LIKE 'motorway%' THEN 25 WHEN type = 'residential' THEN 8 ELSE 12 END
               AS speed
        FROM nyc_text;

        CREATE TABLE nyc_edges AS
        WITH vertices AS (
            SELECT id, path[1] AS n, p.geom, ST_NPoints(nyc.geom) AS last,
                   dense_rank() OVER (ORDER BY ST_X(p.geom), ST_Y(p.geom)) AS vertex,
                   count(*) OVER (PARTITION BY ST_X(p.geom), ST_Y(p.geom)) AS uses
            FROM nyc, ST_DumpPoints(geom) AS p
        ), junctions AS (
            SELECT id, vertex AS source, lead(vertex) OVER along AS target, n,
                   lead(n) OVER along AS next
            FROM vertices WHERE uses > 1 OR n IN (1, last)
            WINDOW along AS (PARTITION BY id ORDER BY n)
        ), paths AS (
            SELECT id, array_agg(geom ORDER BY n) AS path FROM vertices GROUP BY id
        )
        SELECT row_number() OVER (ORDER BY id, n) AS id, source, target, line AS geom,
               ST_Length(line) / speed AS cost,
               CASE WHEN one_way THEN -1 ELSE ST_Length(line) / speed END AS reverse_cost
        FROM junctions JOIN paths USING (id) JOIN nyc USING (id), ST_MakeLine(path[n:next]) AS line
        WHERE target IS NOT NULL""")


def label_pieces(db, edges):
    """Makes `<edges>_pieces`: each edge's id and piece, and the piece's share of the length."""
    db.execute(f"""
        CREATE EXTENSION IF NOT EXISTS pgrouting;
        CREATE TABLE {edges}_pieces AS
        SELECT id, component AS piece,
               sum(ST_Length(geom)) OVER (PARTITION BY component) / sum(ST_Length(geom)) OVER ()
               AS share
        FROM {edges}
        JOIN pgr_connectedComponents('SELECT id, source, target, 1 AS cost FROM {edges}')
          ON node = source""")


def lattice(side, step, whole=True):
    """A query for a square lattice from (0, 0), as whole streets or as single blocks."""
    last = side * step
    if whole:
        return f"""
            SELECT ST_MakeLine(CASE WHEN up THEN ST_Point(i, j) ELSE ST_Point(j, i) END ORDER BY j)
                   AS geom
            FROM generate_series(0, {last}, {step}) i, generate_series(0, {last}, {step}) j,
                 unnest(ARRAY[true, false]) up
            GROUP BY i, up"""
    return f"""
        SELECT ST_MakeLine(ST_Point(i, j), ST_Point(i + east, j + {step} - east)) AS geom
        FROM generate_series(0, {last}, {step}) i, generate_series(0, {last}, {step}) j,
             unnest(ARRAY[0, {step}]) east
        WHERE i + east <= {last} AND j + {step} - east <= {last}"""

"""Street distance: against hand-worked cases, a SciPy oracle, pgRouting and Snow's map."""

import threading
import time

import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from streets import label_pieces, lattice, load_new_york
from support import points, read_csv, rossmo_curve, rossmo_exact

EVENTS = [(212, 317), (655, 180), (431, 842), (903, 611), (212, 317), (377, 366)]
TOWN = "SELECT geom FROM town"
RING = "0 0, 1000 0, 1000 100, 0 100, 0 0"
LENGTHS = "ST_Length(geom) AS cost, ST_Length(geom) AS reverse_cost"


def surface(db, streets, options="", events=EVENTS, srid=0):
    return db.raster(f"geoprof_network_surface({points(events, srid)}, %s{options})", streets)


def refusal(db, streets, options="", events=EVENTS, srid=0):
    return db.error(f"SELECT geoprof_network_surface({points(events, srid)}, %s{options})", streets)


def distances(db, origins, destinations, streets, srid=0):
    table = np.full((len(origins), len(destinations)), np.inf)
    for row in db.rows(f"SELECT * FROM geoprof_network_distances({points(origins, srid)}, "
                       f"{points(destinations, srid)}, %s)", streets):
        table[row.origin - 1, row.destination - 1] = row.distance
    return table


def lines(*texts):
    return f"SELECT unnest(ARRAY{[f'LINESTRING({text})' for text in texts]})::geometry AS geom"


def centers(raster):
    return np.stack(np.meshgrid(raster.xs, raster.ys), -1).reshape(-1, 2)


def warnings(db):
    said = "".join(notice for notice in db.notices if notice.startswith("WARNING"))
    db.notices.clear()
    return said


@pytest.fixture(scope="module", autouse=True)
def town(db):
    """A crooked lattice of single blocks, with travel times and one-way streets."""
    db.execute(f"""
        SELECT setseed(0.5);
        CREATE TABLE town AS
        WITH corners AS (
            SELECT i, j, i * 11 + j AS id,
                   ST_Point(100 * i + 40 * random() - 20, 100 * j + 40 * random() - 20) AS geom
            FROM generate_series(0, 10) i, generate_series(0, 10) j
        )
        SELECT row_number() OVER () AS id, a.id AS source, b.id AS target,
               ST_MakeLine(a.geom, b.geom) AS geom, 10 + 20 * random() AS cost,
               CASE WHEN random() < 0.25 THEN -1 ELSE 10 + 20 * random() END AS reverse_cost
        FROM corners a JOIN corners b ON (b.i - a.i, b.j - a.j) IN ((0, 1), (1, 0));
        CREATE TABLE big AS {lattice(300, 4)}""")


def oracle(db, origins, destinations, timed):
    """Journeys through the town: by brute force to the nearest street, then by SciPy."""
    table = np.array(db.rows("""
        SELECT source, target, cost, reverse_cost, ST_X(a) x1, ST_Y(a) y1, ST_X(b) x2, ST_Y(b) y2
        FROM town, ST_StartPoint(geom) a, ST_EndPoint(geom) b"""))
    ends, start, run = table[:, :2].astype(int), table[:, 4:6], table[:, 6:] - table[:, 4:6]
    length = np.hypot(*run.T)
    costs = np.where(table[:, 2:4] < 0, np.inf, table[:, 2:4]) if timed else np.c_[length, length]
    between = dijkstra(coo_matrix((costs.ravel(), (ends.ravel(), ends[:, ::-1].ravel()))).tocsr())
    rate = costs.min(1) / length

    def snap(places):
        offset = np.array(places, float)[:, None] - start
        along = np.clip((offset * run).sum(2) / length ** 2, 0, 1)
        gap = np.linalg.norm(offset - along[..., None] * run, axis=2)
        edge = np.where(gap <= gap.min(1, keepdims=True) + 1e-10, rate, np.inf).argmin(1)
        each = np.arange(len(edge))
        return edge, along[each, edge], gap[each, edge] * rate[edge]

    def ride(edge, first, last):
        with np.errstate(invalid="ignore"):
            return np.where(first == last, 0, abs(last - first) * costs[edge, 1 * (last < first)])

    edge, along, straight = (column[:, None] for column in snap(origins))
    to_edge, to_along, to_straight = snap(destinations)
    ways = [ride(edge, along, out) + between[ends[edge, out], ends[to_edge, back]]
            + ride(to_edge, back, to_along) for out in (0, 1) for back in (0, 1)]
    ways.append(np.where(edge == to_edge, ride(edge, along, to_along), np.inf))
    return straight + np.min(ways, 0) + to_straight


@pytest.mark.parametrize("columns", [
    "geom", "geom, source, target", "geom, cost, reverse_cost", "*"])
@pytest.mark.parametrize("combine", ["sum", "product", "geometric_mean"])
def test_every_cell_follows_the_formula(db, columns, combine):
    timed = columns.endswith(("cost", "*"))
    weights = np.array([1, 2, 0.5, 1, 3, 1])
    raster = surface(db, f"SELECT {columns} FROM town", f", f => 1.5, g => 2.5, cells => 3000, "
                     f"weights => ARRAY{list(weights)}, combine => '{combine}', scale => 'raw'")
    sites = sorted(set(EVENTS))
    b = (oracle(db, sites, sites, timed) + np.diag([np.inf] * len(sites))).min(1).mean() / 2
    terms = rossmo_curve(oracle(db, centers(raster), EVENTS, timed), b, 1.5, 2.5)
    expected = {"sum": terms @ weights, "product": (terms ** weights).prod(1),
                "geometric_mean": (terms ** (weights / weights.sum())).prod(1)}[combine]
    np.testing.assert_allclose(raster.scores.ravel(), expected, rtol=1e-6)


def test_many_events_and_either_direction_of_search(db):
    few, many = (np.random.default_rng(n).uniform(-50, 1050, (n, 2)) for n in (70, 300))
    for origins, destinations in (few, many), (many, few):
        np.testing.assert_allclose(distances(db, origins, destinations, "TABLE town"),
                                   oracle(db, origins, destinations, True), rtol=1e-9)
    raster = surface(db, TOWN, ", cells => 2500, scale => 'raw'", few)
    b = (oracle(db, few, few, False) + np.diag([np.inf] * 70)).min(1).mean() / 2
    expected = rossmo_curve(oracle(db, centers(raster), few, False), b).sum(1)
    np.testing.assert_allclose(raster.scores.ravel(), expected, rtol=1e-6)


def test_a_decay_is_in_the_unit_of_the_costs(db):
    raster = surface(db, "TABLE town", """, decay => '{"kind": "exponential", "scale": 60}',
                     cells => 2000""")
    expected = np.exp(-oracle(db, centers(raster), EVENTS, True) / 60).sum(1)
    np.testing.assert_allclose(raster.scores.ravel(), expected / expected.max(), rtol=1e-6)


@pytest.mark.parametrize("metres, seconds", [
    ("", ""), (", b => 120", ", b => 15"),
    (""", decay => '{"kind": "table", "distances": [0, 160, 2400], "values": [1, 2, 0]}'""",
     """, decay => '{"kind": "table", "distances": [0, 20, 300], "values": [1, 2, 0]}'""")])
def test_one_speed_everywhere_gives_the_map_of_lengths(db, metres, seconds):
    plain = surface(db, TOWN, metres)
    timed = surface(db, "SELECT geom, ST_Length(geom) / 8 AS cost, ST_Length(geom) / 8 AS "
                    "reverse_cost FROM town", seconds)
    np.testing.assert_allclose(timed.xs, plain.xs)
    np.testing.assert_allclose(timed.scores, plain.scores, rtol=1e-6)


def test_messages_about_the_grid_quote_costs(db):
    streets = "SELECT geom, t AS cost, t AS reverse_cost FROM town, float8div(ST_Length(geom), 8) t"
    error = refusal(db, streets, ", b => 0.001")
    assert "b = 0.001 " in error.message_primary and "streets' costs" in error.message_hint
    assert "b is in metres" in refusal(db, TOWN, ", b => 0.001").message_hint
    warnings(db)
    surface(db, streets, ", b => 2, cell_size => 80")
    said = warnings(db)
    assert "cells of 10 " in said and "b = 2\n" in said and "b is in metres" not in said


def test_a_grid_of_several_bands(db):
    """Along one straight street, a journey is its two gaps and the stretch between."""
    area = "'POLYGON((0 -10, 1000 -10, 1000 990, 0 -10))'::geometry"
    raster = surface(db, lines("0 0, 1000 0"), f", 50, area => {area}, cell_size => 0.625, "
                     "scale => 'raw'", [(300, 7)])
    xs, ys = np.meshgrid(raster.xs, raster.ys)
    expected = rossmo_curve(np.abs(xs - 300) + np.abs(ys) + 7, 50)
    inside = ys + 10 < xs - 0.1
    assert raster.scores.size > 2.5e6 and np.isnan(raster.scores[ys + 10 > xs + 0.1]).all()
    assert np.allclose(raster.scores[inside], expected[inside], rtol=1e-5, atol=0)


def test_the_grid_is_that_of_the_plain_profile(db):
    for area in "NULL", "ST_Buffer(ST_Point(500, 500), 300), cells => 900":
        options = f", b => 90, area => {area}"
        ours = surface(db, TOWN, options)
        plain = db.raster(f"geoprof_surface({points(EVENTS)}{options})")
        assert (ours.xs == plain.xs).all() and (ours.ys == plain.ys).all()
        assert (np.isnan(ours.scores) == np.isnan(plain.scores)).all()


def test_a_finer_lattice_comes_nearer_to_manhattan(db):
    errors = []
    for streets in lattice(12, 100), lattice(60, 20), "TABLE big":
        raster = surface(db, streets, ", b => 100, scale => 'raw'")
        manhattan = rossmo_exact(EVENTS, raster.xs, raster.ys, 100)
        errors.append(np.abs(raster.scores / manhattan - 1).mean())
    assert errors[0] > 3 * errors[1] > 9 * errors[2] and errors[2] < 0.005, errors


def test_the_far_bank_cools(db):
    """The banks are 100 apart, the bridge is at x = 900, and the event is at x = 100."""
    river = lines("0 50, 900 50, 1000 50", "0 150, 900 150, 1000 150", "900 50, 900 150")
    raster = surface(db, river, ", b => 60, area => ST_MakeEnvelope(50, 0, 950, 200), "
                     "cell_size => 100, scale => 'raw'", [(100, 50)])
    by_hand = [[1700, 1600, 1500, 1400, 1300, 1200, 1100, 1000, 900],
               [0, 100, 200, 300, 400, 500, 600, 700, 800]]
    np.testing.assert_allclose(raster.scores, rossmo_curve(np.array(by_hand, float), 60), rtol=1e-6)


def test_two_places_on_one_segment_are_joined_along_it(db):
    places = [(400, 3), (450, -4)]
    street = lines("0 0, 1000 0")
    assert distances(db, places, places, street).round(9).tolist() == [[6, 57], [57, 8]]
    ring = f"SELECT geom, 2200 AS cost, -1 AS reverse_cost FROM ({lines(RING)}) s"
    assert distances(db, places, places, ring).round(9).tolist() == [[6, 57], [2157, 8]]


def test_lines_that_cross_without_a_vertex_are_a_bridge(db):
    west, north, ramp = [(-10, 0)], [(0, 10)], "100 0, 100 100, 0 100"
    over = lines("-100 0, 100 0", "0 -100, 0 100", ramp)
    level = lines("-100 0, 0 0, 100 0", "0 -100, 0 0, 0 100", ramp)
    assert distances(db, west, north, over) == pytest.approx(400)
    assert distances(db, west, north, level) == pytest.approx(20)


@pytest.mark.parametrize("streets", [
    "SELECT ST_Collect(geom) AS geom FROM town",
    "SELECT ST_LineMerge(ST_Collect(geom)) AS geom FROM town",
    "SELECT ST_Force4D(geom, id, 7) AS \"GEOM\" FROM town",
    "SELECT ST_Segmentize(ST_Reverse(geom), 30) AS geom FROM town; -- a comment",
    f"{TOWN} UNION ALL SELECT ST_Reverse(geom) FROM town UNION ALL {TOWN} WHERE id < 50",
    f"{TOWN} UNION ALL VALUES (NULL::geometry), ('LINESTRING EMPTY'), ('POINT(212 317)'), "
    "('LINESTRING(212 317, 212 317)'), ('LINESTRING(200 310, 230 320)')",
    "SELECT ST_AddPoint(geom, ST_EndPoint(geom)) AS geom, source::int2, target::int8 FROM town"])
def test_untidy_lines_give_the_same_map(db, streets):
    np.testing.assert_allclose(surface(db, streets).scores, surface(db, TOWN).scores, rtol=1e-6)


@pytest.mark.parametrize("streets", [
    """SELECT source, target, geom, cost, -1 AS reverse_cost FROM town
       UNION ALL SELECT target, source, ST_Reverse(geom), reverse_cost, -1 FROM town""",
    """SELECT source, target, geom, cost, 'Infinity'::float8 AS reverse_cost FROM town
       UNION ALL SELECT target, source, ST_Reverse(geom), reverse_cost, -1 FROM town""",
    """SELECT source, target, cost::numeric, reverse_cost,
              CASE WHEN mod(id, 3) = 0 THEN ST_Reverse(geom) ELSE geom END AS geom FROM town""",
    """SELECT source, target, cost, reverse_cost,
              ST_Collect(ST_LineSubstring(geom, 0, 0.3), ST_LineSubstring(geom, 0.3, 1)) AS geom
       FROM town"""])
def test_untidy_edge_tables_give_the_same_map(db, streets):
    np.testing.assert_allclose(surface(db, streets).scores, surface(db, "TABLE town").scores,
                               rtol=1e-6)


def test_bits_depend_on_no_order(db):
    """On a true lattice many cells are equally near two streets."""
    options = ", area => ST_MakeEnvelope(0, 0, 1000, 1000), cell_size => 20, scale => 'raw'"
    for streets in "TABLE town", lattice(10, 100, whole=False):
        shuffled = f"SELECT * FROM ({streets}) s ORDER BY random()"
        assert (surface(db, shuffled, options, EVENTS[::-1]).scores
                == surface(db, streets, options).scores).all()


@pytest.mark.parametrize("utm, east, north, srid", [
    (32618, 585000, 4510000, 4326), (32618, 585000, 4510000, 3857), (26918, 585000, 4510000, 2263),
    (32760, 819000, 8140000, 4326)], ids=["degrees", "mercator", "feet", "antimeridian"])
def test_any_srid_gives_metres(db, utm, east, north, srid):
    moved = f"ST_Transform(ST_SetSRID(ST_Translate(geom, {east}, {north}), {utm}), {srid})"
    places = db.rows(f"SELECT ST_X({moved}), ST_Y({moved}) FROM unnest({points(EVENTS)}) geom")
    assert utm != 32760 or {x > 0 for x, _ in places} == {True, False}
    streets = f"SELECT {moved} AS geom FROM town"
    np.testing.assert_allclose(distances(db, places, places, streets, srid),
                               oracle(db, EVENTS, EVENTS, False), rtol=2e-3)
    raster = surface(db, streets, ", b => 100, cells => 100, scale => 'raw'", places, srid)
    cells = [((x + 180) % 360 - 180 if srid == 4326 else x, y) for x, y in centers(raster)]
    np.testing.assert_allclose(raster.scores.ravel(), rossmo_curve(
        distances(db, cells, places, streets, srid), 100).sum(1), rtol=1e-4)


def test_rows_are_numbered_by_element(db):
    rows = db.rows("""
        SELECT origin, destination, round(distance) FROM geoprof_network_distances(
            ARRAY[NULL, 'POINT(10 0)', 'MULTIPOINT(20 0, 90 0)', 'POINT(10 0)']::geometry[],
            ARRAY['POINT EMPTY', 'MULTIPOINT(70 0, 99 0)', 'POINT(0 50)']::geometry[], %s)""",
                   lines("0 0, 100 0", "0 50, 100 50"))
    assert rows == [(2, 2, 60), (3, 2, 9), (4, 2, 60)]


def test_thin_series_give_null(db):
    assert surface(db, TOWN, events=[(5, 5), (5, 5)]) is None
    assert db.value("SELECT geoprof_network_surface(NULL::geometry[], %s)", TOWN) is None
    assert not db.rows("SELECT * FROM geoprof_network_distances('{}', NULL, %s)", TOWN)


def test_pieces_that_do_not_meet(db):
    banks, events = lines("0 0, 1000 0", "0 200, 1000 200"), [(100, 0), (900, 200)]
    options = ", b => 60, area => ST_MakeEnvelope(0, -100, 1000, 300), cell_size => 100"
    warnings(db)
    both = surface(db, banks, options + ", scale => 'raw'", events).scores
    assert "different pieces" in warnings(db)
    one = surface(db, banks, options + ", scale => 'raw'", events[:1]).scores
    assert (one[:2] == 0).all() and (one[2:] > 0).all()
    np.testing.assert_allclose(both[2:], one[2:], rtol=1e-6)
    product = surface(db, banks, options + ", combine => 'product'", [(100, 0), (500, 0)]).scores
    assert (product[:2] == 0).all() and product.max() == 1
    error = refusal(db, banks, options + ", combine => 'product'", events)
    assert "no cell can reach every event" in error.message_primary
    assert surface(db, banks, events=events) is None


def test_unjoined_lines_are_never_quiet(db):
    def unjoined(side):
        return f"SELECT ST_Simplify(geom, 1) AS geom FROM ({lattice(side, 1000 // side)}) s"

    error = refusal(db, unjoined(100))
    assert "not joined" in error.message_primary and "ST_Node" in error.message_hint
    warnings(db)
    surface(db, unjoined(10), ", b => 50", [(250, 300), (750, 300)])
    assert "of the cells cannot reach any event" in warnings(db)
    surface(db, f"{TOWN} UNION ALL "
            "SELECT ST_Translate(geom, id / 100.0, 1) FROM town WHERE id < 99")
    assert "left out 31% of the streets' length" in warnings(db)


def test_doubtful_input_gets_a_warning(db):
    warnings(db)
    surface(db, "TABLE town")
    assert warnings(db) == ""
    forward = distances(db, [(0, 0), (9, 0)], [(5, 0)], lines("0 0, 10 0") + ", 2 AS cost")
    assert forward.tolist() == [[1], [np.inf]] and "every street is one-way" in warnings(db)
    road = "SELECT 'SRID=32618;LINESTRING(500000 0, 520000 0)'::geometry AS geom"
    distances(db, [(500000, 0)], [(510000, 1500)], road, 32618)
    assert "element 1 of destinations is 1500 m from the nearest street" in warnings(db)


@pytest.mark.parametrize("streets, sqlstate, words", [
    (None, "22023", "must be a query"),
    ("", "22023", "one SELECT"),
    (f"{TOWN}; {TOWN}", "22023", "one SELECT"),
    ("DELETE FROM town RETURNING geom", "22023", "one SELECT"),
    ("WITH d AS (DELETE FROM town RETURNING geom) TABLE d", "22023", "one SELECT"),
    (f"{TOWN} FOR UPDATE", "22023", "one SELECT"),
    ("SELECT geom INTO copied FROM town", "22023", "one SELECT"),
    ("COMMIT", "22023", "one SELECT"),
    (f"{TOWN} WHERE false", "22000", "no rows"),
    ("SELECT NULL::geometry AS geom", "22000", "no usable line"),
    ("SELECT geom, -1 AS cost, -1 AS reverse_cost FROM town", "22000", "no usable line"),
    ("SELECT geom AS the_geom FROM town", "22023", 'no column named "geom"'),
    ("SELECT geom, geom FROM town", "22023", 'two columns named "geom"'),
    ("SELECT geom, source FROM town", "22023", "no column named target"),
    ("SELECT geom, reverse_cost FROM town", "22023", "no column named cost"),
    ("SELECT geom::text FROM town", "22023", "has type text"),
    ("SELECT geom, cost AS source, target FROM town", "22023", "not an integer"),
    ("SELECT ST_SetSRID(geom, 32618) AS geom FROM town", "22023", "SRID 32618"),
    ("SELECT ST_Buffer(geom, 1) AS geom FROM town", "22000", "polygon"),
    ("SELECT ST_MakeLine(geom, ST_Point('NaN', 0)) AS geom FROM town", "22000", "impossible"),
    ("SELECT geom, 'NaN'::float8 AS cost, reverse_cost FROM town", "22000", "cost is NaN"),
    ("SELECT geom, cost, 'NaN'::numeric AS reverse_cost FROM town", "22000", "reverse_cost is NaN"),
    ("SELECT geom, NULL::int AS cost, reverse_cost FROM town", "22000", "cost is NULL"),
    ("SELECT geom, 1e200 AS cost, reverse_cost FROM town", "22003", "over 1e100"),
    ("SELECT geom, 0 AS cost, 0 AS reverse_cost FROM town", "22000", "cost nothing"),
    ("SELECT ST_Translate(geom, 5000, 0) AS geom FROM town", "22000", "far outside the network")])
def test_errors_name_their_cause(db, streets, sqlstate, words):
    error = refusal(db, streets)
    assert (error.sqlstate, bool(error.message_hint)) == (sqlstate, True)
    assert words in error.message_primary


def test_limits(db):
    error = refusal(db, "SELECT geom, 1e-90 AS cost, 1e-90 AS reverse_cost FROM town", ", 1e90")
    assert error.sqlstate == "22003"
    many = np.random.default_rng(0).uniform(0, 1000, (9000, 2))
    assert refusal(db, TOWN, ", b => 50, cells => 60000000", many).sqlstate == "54000"
    assert db.error(f"SELECT geoprof_network_distances(p, p, %s) FROM (SELECT {points(many)}) s(p)",
                    TOWN).sqlstate == "54000"


def test_an_error_names_the_row(db):
    error = refusal(db, "SELECT geom, source, nullif(id, 170) AS target FROM town ORDER BY id")
    assert "row 170 of the streets query" in error.context


def test_the_query_cannot_write(db):
    db.execute("""
        CREATE TABLE log (n int);
        CREATE FUNCTION note() RETURNS bool LANGUAGE sql
        AS 'INSERT INTO log VALUES (1) RETURNING true'""")
    assert refusal(db, f"{TOWN} WHERE note()").sqlstate == "25006"
    db.execute(f"""
        DO $$ BEGIN
            PERFORM geoprof_network_surface({points(EVENTS)}, '{TOWN} WHERE note()');
        EXCEPTION WHEN read_only_sql_transaction THEN
            INSERT INTO log SELECT 2 FROM geoprof_network_surface({points(EVENTS)}, '{TOWN}');
        END $$""")
    assert db.column("TABLE log") == [2]


def test_the_query_has_the_callers_rights_path_and_row_security(own_db):
    role = own_db.name
    own_db.execute(f"""
        CREATE ROLE {role};
        CREATE SCHEMA county;
        CREATE TABLE county.roads AS {lines("0 0, 0 100, 50 100, 50 0", "0 0, 50 0")};
        ALTER TABLE county.roads ENABLE ROW LEVEL SECURITY;
        CREATE POLICY long_roads ON county.roads USING (ST_Length(geom) > 50);
        GRANT USAGE ON SCHEMA county TO {role};
        SET search_path = county, public""")
    trip = [(0, 0)], [(50, 0)], "TABLE roads"
    assert distances(own_db, *trip) == 50
    own_db.execute(f"SET ROLE {role}")
    assert refusal(own_db, "TABLE roads").sqlstate == "42501"
    own_db.execute(f"RESET ROLE; GRANT SELECT ON roads TO {role}; SET ROLE {role}")
    assert distances(own_db, *trip) == 250
    own_db.execute(f"RESET ROLE; DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.parametrize("after", [0.02, 0.1, 0.6])
def test_a_cancel_stops_it(db, after):
    events = np.random.default_rng(0).uniform(0, 1200, (3000, 2))
    timer = threading.Timer(after, db.connection.cancel)
    query = f"SELECT geoprof_network_surface({points(events)}, 'TABLE big', b => 50)"
    start = time.monotonic()
    timer.start()
    assert db.error(query).sqlstate == "57014"
    assert time.monotonic() - start < after + 2  # the whole call takes far longer


@pytest.fixture(scope="module")
def soho(db, real_data):
    db.load_csv("soho_text", "soho_streets.csv")
    db.execute("""
        CREATE TABLE soho AS
        SELECT id::int, ST_MakeLine(ST_Point(x1::float8, y1::float8),
                                    ST_Point(x2::float8, y2::float8)) AS geom,
               hashtextextended(x1 || ' ' || y1, 0) >> 33 AS source,
               hashtextextended(x2 || ' ' || y2, 0) >> 33 AS target
        FROM soho_text""")
    label_pieces(db, "soho")


@pytest.fixture(scope="module")
def new_york(db, real_data):
    load_new_york(db)
    label_pieces(db, "nyc_edges")


def label_components(db, edges, costs):
    """Makes `components`: by pgRouting, each edge that can be both reached and left, with the
    length of its strongly connected component."""
    db.execute(f"""
        DROP TABLE IF EXISTS components, strong;
        CREATE TABLE strong AS
        SELECT * FROM pgr_strongComponents('SELECT id, source, target, {costs} FROM {edges}');
        ANALYZE strong, {edges}, {edges}_pieces;
        CREATE TABLE components AS
        SELECT id, source, geom, sum(ST_Length(geom)) OVER (PARTITION BY a.component) AS length
        FROM {edges} JOIN {edges}_pieces USING (id)
        JOIN strong a ON a.node = source
        JOIN strong b ON b.node = target AND b.component = a.component
        WHERE share >= 0.01;
        CREATE INDEX ON components USING gist (geom);
        ANALYZE components""")


def assert_equal_to_pgrouting(db, edges, costs, *queries):
    """Between 60 junctions spread over the large components."""
    label_components(db, edges, costs)
    junctions = db.row("""
        SELECT array_agg(source) AS ids, array_agg(place)::text AS places
        FROM (SELECT DISTINCT source, ST_StartPoint(geom) AS place, md5(source::text)
              FROM components WHERE length >= 10000 ORDER BY 3 LIMIT 60) j""")
    table = f"SELECT id, source, target, geom, {costs} FROM {edges}"
    theirs = {(start, end): cost for start, end, cost in db.rows(
        "SELECT * FROM pgr_dijkstraCost(%s, %s, %s)", table, junctions.ids, junctions.ids)}
    assert len(theirs) > 500
    for streets in table, *queries:
        rows = db.rows("SELECT * FROM geoprof_network_distances(%s, %s, %s)",
                       junctions.places, junctions.places, streets)
        ours = {(junctions.ids[start - 1], junctions.ids[end - 1]): cost
                for start, end, cost in rows if start != end}
        assert ours == pytest.approx(theirs, rel=1e-9)
    return theirs


def test_soho_agrees_with_pgrouting(db, soho):
    assert_equal_to_pgrouting(db, "soho", LENGTHS, "SELECT geom FROM soho")
    assert_equal_to_pgrouting(db, "soho", "ST_Length(geom) AS cost, "
                              "CASE WHEN mod(id, 9) = 0 THEN -1 ELSE 30 END AS reverse_cost")


def test_new_york_agrees_with_pgrouting(db, new_york):
    assert_equal_to_pgrouting(db, "nyc_edges", LENGTHS, "SELECT geom FROM nyc")
    times = assert_equal_to_pgrouting(db, "nyc_edges", "cost, reverse_cost", """
        SELECT geom, ST_Length(geom) / speed AS cost,
               CASE WHEN one_way THEN -1 ELSE ST_Length(geom) / speed END AS reverse_cost
        FROM nyc""")
    assert any(abs(cost - times.get(pair[::-1], np.inf)) > 1 for pair, cost in times.items())


@pytest.mark.parametrize("edges, costs", [
    ("soho", "ST_Length(geom) AS cost, "
     "CASE WHEN mod(id, 3) = 0 THEN -1 ELSE ST_Length(geom) END AS reverse_cost"),
    ("nyc_edges", "cost, reverse_cost")], ids=["soho", "new york"])
def test_no_place_on_a_real_one_way_dead_end_is_cut_off(db, soho, new_york, edges, costs):
    label_components(db, edges, costs)
    center, piece = db.row(f"""SELECT ARRAY[ST_StartPoint(geom)]::text, piece
        FROM components JOIN {edges}_pieces USING (id) ORDER BY length DESC, id LIMIT 1""")
    stranded = db.value(f"""
        SELECT array_agg(ST_LineInterpolatePoint(geom, 0.5))::text
        FROM {edges} e JOIN {edges}_pieces USING (id)
        WHERE piece = %s AND NOT EXISTS (SELECT FROM components WHERE id = e.id AND length > 5000)
        """, piece)
    count = db.value("SELECT cardinality(%s::geometry[])", stranded)
    assert count > 20
    for trip in (stranded, center), (center, stranded):
        assert count == db.value("SELECT count(*) FROM geoprof_network_distances("
                                 "%s::geometry[], %s::geometry[], %s)",
                                 *trip, f"SELECT source, target, geom, {costs} FROM {edges}")


@pytest.mark.parametrize("options", ["", ", b => 25", ", b => 50"])
def test_the_broad_street_pump_ranks_first(db, soho, options):
    deaths, pumps = read_csv("snow_deaths.csv"), read_csv("snow_pumps.csv")
    raster = surface(db, "SELECT geom FROM soho", options, list(zip(deaths["x"], deaths["y"])))
    scores = [raster.scores[abs(raster.ys - y).argmin(), abs(raster.xs - x).argmin()]
              for x, y in zip(pumps["x"], pumps["y"])]
    assert pumps["is_broad_street"][np.argmax(scores)]

"""A statement that uses a network again never uses a stale one."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from streets import lattice
from support import wait_for

DETOUR = "'LINESTRING(0 0, 0 100, 50 100, 50 0)'::geometry"
SHORTCUT = "'LINESTRING(0 0, 50 0)'::geometry"


@pytest.fixture
def roads(own_db):
    """A trip of 50 by the shortcut, and of 250 without it."""
    own_db.execute(f"""
        CREATE TABLE roads AS SELECT * FROM (VALUES (1, {DETOUR}), (2, {SHORTCUT})) v(id, geom);
        CREATE FUNCTION trip(streets text) RETURNS float8 LANGUAGE sql AS $$
            SELECT distance FROM public.geoprof_network_distances(
                ARRAY[public.ST_Point(0, 0)], ARRAY[public.ST_Point(50, 0)], streets) $$;
        CREATE FUNCTION trip_after(change text, streets text) RETURNS float8 LANGUAGE plpgsql
        AS $$BEGIN EXECUTE change; RETURN public.trip(streets); END$$""")
    return own_db


def trips(db, changes, streets="TABLE roads"):
    return db.column("SELECT trip_after(change, %s) FROM unnest(%s) change", streets, changes)


def test_a_table_that_changes_within_the_statement(roads):
    assert trips(roads, [
        "SELECT", "SELECT", "UPDATE roads SET geom = ST_Scale(geom, 1, 2)",
        "DELETE FROM roads WHERE id = 2", "UPDATE roads SET geom = ST_Scale(geom, 1, 0.5)",
        f"INSERT INTO roads VALUES (2, {SHORTCUT})"]) == [50, 50, 50, 450, 250, 50]


def test_a_cost_or_a_column_that_changes(roads):
    queries = [f"SELECT geom, {cost} AS cost, 1 AS reverse_cost FROM roads"
               for cost in ("7", "8", "8::float4", "1090519040", "9.5")] + ["TABLE roads"]
    assert roads.column("SELECT trip(q) FROM unnest(%s) q", queries) == [
        7, 8, 8, 1090519040, 9.5, 50]


def test_a_query_that_depends_on_a_setting(roads):
    assert trips(roads, ["SET my.last = 2", "SET my.last = 1", "SET my.last = 2"],
                 "SELECT geom FROM roads WHERE id <= current_setting('my.last')::int") == [
        50, 250, 50]


def test_a_volatile_query_runs_once_for_each_call(roads):
    roads.execute("CREATE TEMP SEQUENCE calls")
    assert trips(roads, ["SELECT"] * 4, "SELECT geom FROM roads "
                 "WHERE id <= (SELECT 1 + mod(nextval('calls'), 2))") == [50, 250, 50, 250]


def test_another_search_path_or_role(roads):
    role = roads.name
    roads.execute(f"""
        CREATE SCHEMA other; CREATE TABLE other.roads AS SELECT * FROM roads WHERE id = 1;
        CREATE ROLE {role}; GRANT SELECT ON roads TO {role};
        ALTER TABLE roads ENABLE ROW LEVEL SECURITY; CREATE POLICY open ON roads USING (id = 1)""")
    assert trips(roads, ["SELECT", "SET search_path = other, public", "RESET search_path",
                         f"SET ROLE {role}", "RESET ROLE"]) == [50, 250, 50, 250, 50]
    roads.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


def test_a_query_that_uses_a_network_itself(roads):
    streets = "SELECT geom FROM roads WHERE ST_Length(geom) > trip('TABLE roads')"
    assert trips(roads, ["SELECT"] * 3, streets) == [250] * 3


def test_after_an_error_and_between_cursors(roads):
    roads.execute("""
        BEGIN;
        DECLARE one CURSOR FOR SELECT trip('TABLE roads') FROM generate_series(1, 3);
        SAVEPOINT before""")
    assert roads.value("FETCH one") == 50
    roads.execute("RELEASE before; SAVEPOINT again")
    assert roads.error("SELECT trip('SELECT ST_Buffer(geom, 1) AS geom FROM roads')")
    roads.execute("ROLLBACK TO again")
    assert roads.value("FETCH one") == 50
    roads.execute("CLOSE one; DELETE FROM roads WHERE id = 2")
    assert roads.value("SELECT trip('TABLE roads')") == 250
    assert roads.value("SELECT count(*) FROM pg_backend_memory_contexts "
                       "WHERE name = 'geoprof network'") == 0
    roads.execute("COMMIT")


@pytest.mark.parametrize("srid", [32618, 4326, 3857, 5070])
def test_series_in_one_statement_get_the_bits_of_separate_calls(own_db, srid):
    moved = "ST_Transform(ST_SetSRID(ST_Translate({}, 585000, 4510000), 32618), %d)" % srid
    own_db.execute(f"""
        CREATE TABLE roads AS SELECT {moved.format('geom')} AS geom FROM ({lattice(20, 200)}) s;
        CREATE VIEW maps AS
        SELECT n, md5(ST_AsBinary(geoprof_network_surface(ARRAY(
            SELECT {moved.format('ST_Point(700 * n + 130 * k, 300 + mod(k * k * 370, 1900))')}
            FROM generate_series(1, 6) k), 'TABLE roads', cells => 2500)))
        FROM generate_series(1, 4) n""")
    assert own_db.rows("TABLE maps") == [
        own_db.row("SELECT * FROM maps WHERE n = %s", n) for n in range(1, 5)]


def test_each_call_gets_the_networks_warnings(roads):
    roads.notices.clear()
    trips(roads, ["SELECT"] * 2, "SELECT geom, 1 AS cost, 1 AS reverse_cost FROM roads "
          "UNION ALL SELECT 'LINESTRING(0 0, -200 0)', 1, -1")
    assert "".join(roads.notices).count("40% of the streets' length cannot be") == 2


def test_streets_that_are_being_reloaded_are_read_whole(roads):
    roads.execute("""
        CREATE TABLE parts (LIKE roads) PARTITION BY LIST (id);
        CREATE TABLE detours PARTITION OF parts FOR VALUES IN (1);
        CREATE TABLE shortcuts PARTITION OF parts FOR VALUES IN (2);
        INSERT INTO parts TABLE roads""")
    with contextlib.closing(roads.another()) as session, ThreadPoolExecutor(1) as pool:
        pid = session.value("SELECT pg_backend_pid()")
        roads.execute(f"BEGIN; TRUNCATE shortcuts; INSERT INTO parts VALUES (2, {SHORTCUT})")
        trip = pool.submit(session.value, "SELECT trip('TABLE parts')")
        wait_for(lambda: roads.value("SELECT pg_blocking_pids(%s)", pid))
        roads.execute("COMMIT")
        assert trip.result() == 50

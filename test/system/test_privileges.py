"""Installing and using geoprof as an ordinary owner, beside other users' objects."""

import uuid

import pytest

from catalog import EVENTS, SERIES, members, public_functions

# Each stands where a careless lookup would find it first, and fails loudly if it runs.
DECOY_FUNCTIONS = [
    "format(text, text)", "format(text, text, text)", "format(text, text, text, text)",
    "format(text, name)", "format(text, regclass)", "quote_ident(text)", "now()", "md5(text)",
    "cardinality(gis.geometry[])", "array_agg(gis.geometry)", "st_asewkb(gis.geometry)",
    "st_geomfromewkb(bytea)", "st_rastfromwkb(bytea)", "st_transform(gis.geometry, int)",
    "st_srid(gis.geometry)", "geoprof_define_aggregate(varchar, text, text)"]
DECOY_OPERATORS = [("=", "int", "int"), ("=", "oid", "regtype"), ("=", "oid", "regclass"),
                   ("=", "text", "text"), ("=", "name", "text"), ("~", "text", "text"),
                   ("||", "text", "text"), ("<>", "text", "text")]


@pytest.fixture
def owner(empty_db):
    """A connection as the database's owner, who is no superuser. PostGIS is in schema gis."""
    role = "owner_" + uuid.uuid4().hex[:8]
    empty_db.execute(f"""
        CREATE ROLE {role} LOGIN; ALTER DATABASE {empty_db.name} OWNER TO {role};
        CREATE SCHEMA gis; GRANT USAGE ON SCHEMA gis TO PUBLIC;
        CREATE EXTENSION postgis SCHEMA gis; CREATE EXTENSION postgis_raster SCHEMA gis""")
    connection = empty_db.another(user=role)
    connection.execute("CREATE SCHEMA profiling; SET client_min_messages = error")
    yield connection
    connection.close()


def plant_decoys(db, schema, functions):
    body = "LANGUAGE plpgsql AS $$ BEGIN RAISE 'a decoy ran'; END $$"
    for signature in functions:
        db.execute(f"CREATE FUNCTION {schema}.{signature} RETURNS text {body}")
    for number, (name, left, right) in enumerate(DECOY_OPERATORS):
        db.execute(f"""CREATE FUNCTION {schema}.decoy{number}({left}, {right}) RETURNS bool {body};
                       CREATE OPERATOR {schema}.{name} (LEFTARG = {left}, RIGHTARG = {right},
                                                        FUNCTION = {schema}.decoy{number})""")
    db.execute(f"CREATE TABLE {schema}.spatial_ref_sys (srid int, srtext text, proj4text text)")


def results(db, functions):
    return [db.value(f"SELECT pg_catalog.array_agg(q::text) FROM ({function.query()}) AS q")
            for function in functions]


def test_an_ordinary_owner_gets_the_same_results_among_decoys(db, owner):
    functions = [function for function in public_functions(db)
                 if "geography" not in function.types[0]]
    plant_decoys(owner, "profiling", DECOY_FUNCTIONS)
    owner.execute("CREATE EXTENSION geoprof SCHEMA profiling")
    # The test's own queries use none of the decoys' names.
    owner.execute("SET search_path = profiling, gis, pg_catalog")
    assert results(owner, functions) == results(db, functions)


@pytest.mark.parametrize("name", ["geometry", "geography", "raster"])
def test_a_planted_type_stops_the_install(owner, name):
    owner.execute(f"CREATE DOMAIN profiling.{name} AS bytea")
    assert "own type" in owner.error("CREATE EXTENSION geoprof SCHEMA profiling").message_primary


def test_a_planted_function_is_never_adopted(owner):
    owner.execute("CREATE FUNCTION profiling.geoprof_peak(gis.raster) RETURNS int RETURN 1")
    assert owner.error("CREATE EXTENSION geoprof SCHEMA profiling").sqlstate == "42723"


def test_a_planted_overload_never_runs_in_a_refresh(owner):
    owner.execute("""
        CREATE EXTENSION geoprof SCHEMA profiling; SET search_path = profiling, gis;
        CREATE FUNCTION geoprof_surface(events geometry[], weights float8[]) RETURNS raster
        LANGUAGE plpgsql AS $$ BEGIN RAISE 'a decoy ran'; END $$""")
    refresh = f"SELECT * FROM geoprof_refresh('profiles', {SERIES}, force => true)"
    assert owner.row(refresh) == (1, 0, 0, 0)
    owner.execute("""CREATE FUNCTION geoprof_peak(surface raster, more int DEFAULT 0)
                     RETURNS geometry LANGUAGE plpgsql AS $$ BEGIN RAISE 'a decoy ran'; END $$""")
    assert "not unique" in owner.error(refresh).message_primary


def test_row_level_security_holds(owner):
    owner.execute(f"""
        CREATE EXTENSION geoprof SCHEMA profiling; SET search_path = profiling, gis;
        CREATE TABLE incidents AS SELECT * FROM unnest({EVENTS}) WITH ORDINALITY AS u(geom, n);
        INSERT INTO incidents VALUES ('SRID=32618;LINESTRING(0 0, 1 1)', 8);
        ALTER TABLE incidents ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY open_cases ON incidents USING (n <= 5)""")
    assert owner.value(f"SELECT mnnd(geom) = mnnd(({EVENTS})[1:5]) FROM incidents "
                       "WHERE geoprof_buffer(ARRAY[geom]) IS NULL")


def test_labels_are_true(db):
    rows = db.rows("""SELECT proname, provolatile, proparallel, prosecdef, proleakproof, procost,
                             obj_description(oid, 'pg_proc') AS description
                      FROM pg_proc WHERE oid = ANY (%s)""", members(db))
    assert not [row for row in rows if row.prosecdef or row.proleakproof or row.procost > 10000
                or not row.description]
    for row in rows:
        if row.proname.startswith(("geoprof_network", "geoprof_refresh")) \
                and not row.description.startswith("internal"):
            assert (row.provolatile, row.proparallel) == ("v", "u")


def test_parallel_safe_functions_give_the_same_in_a_worker(db):
    safe = db.column("SELECT oid FROM pg_proc WHERE proparallel = 's' AND oid = ANY (%s)",
                     members(db))
    functions = [function for function in public_functions(db) if function.oid in safe]
    expected = results(db, functions)
    setting = "debug_parallel_query" if db.connection.server_version >= 160000 \
        else "force_parallel_mode"
    other = db.another()
    other.execute(f"SET {setting} = on; SET timezone = 'Asia/Tokyo'; SET extra_float_digits = 3")
    for function, value in zip(functions, expected):
        # A volatile argument keeps the planner from working the call out in the leader.
        name, first = next(iter(function.arguments().items()))
        query = function.query({name: f"CASE WHEN clock_timestamp() IS NOT NULL THEN {first} END"})
        assert other.value(f"SELECT array_agg(q::text) FROM ({query}) AS q") == value, function
    other.close()

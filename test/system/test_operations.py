"""Dump and restore, standbys and reinstalling, with PostGIS and geoprof each in its own schema."""

import subprocess

from catalog import EVENTS, public_functions
from support import Server, manual_block

INSTALL = """
    CREATE SCHEMA IF NOT EXISTS "{0}"; CREATE SCHEMA IF NOT EXISTS "Geo Prof";
    CREATE EXTENSION postgis SCHEMA "{0}"; CREATE EXTENSION postgis_raster SCHEMA "{0}";
    CREATE EXTENSION geoprof SCHEMA "Geo Prof";
    SET search_path = public, "Geo Prof", "{0}"; SET client_min_messages = error"""
SEARCH_PATH = '-c search_path=public,"Geo\\ Prof",gis'
REFRESH = "SELECT * FROM geoprof_refresh('profiles', 'SELECT series, geom FROM incidents')"


def contents(db, relations):
    return [db.value(f"SELECT array_agg(r::text ORDER BY r::text) FROM {relation} AS r")
            for relation in relations]


def test_dump_and_restore(db, empty_db, tmp_path):
    empty_db.execute(INSTALL.format("gis"))
    empty_db.execute(f"""CREATE TABLE incidents AS SELECT 1 AS series, unnest({EVENTS}) AS geom;
                         {REFRESH}""")
    relations = ["profiles", "profiles_zones"]
    for number, function in enumerate(public_functions(db)):
        if not function.writes:
            # A restore reads the text of a query with no search_path, and these name no schemas.
            kind = "VIEW" if {"streets", "source"} & set(function.names) else "MATERIALIZED VIEW"
            empty_db.execute(f"CREATE {kind} view{number} AS {function.query()}")
            relations.append(f"view{number}")
    subprocess.run(["pg_dump", "-Fc", "-f", tmp_path / "dump", empty_db.name], check=True)
    with Server() as server:
        subprocess.run(["pg_restore", "--exit-on-error", "-h", server.host, "-d", "postgres",
                        tmp_path / "dump"], check=True)
        restored = server.connect(options=SEARCH_PATH)
        assert contents(restored, relations) == contents(empty_db, relations)
        assert restored.row(REFRESH) == (0, 1, 0, 0)


def test_the_forms_that_the_manual_shows_restore(own_db, empty_db):
    own_db.execute("""
        INSERT INTO spatial_ref_sys (srid, proj4text)
        VALUES (990001, '+proj=tmerc +lon_0=-75 +x_0=500000 +datum=WGS84 +units=us-ft');
        CREATE TABLE incidents AS
        SELECT 7 AS series, geom
        FROM unnest(geoprof_simulate(ST_Point(1.9e6, 1.47e7, 990001), 6, 80)) AS geom;
        CREATE TABLE streets AS SELECT ST_MakeLine(geom) AS geom FROM incidents""")
    own_db.execute(manual_block("safety", "CREATE MATERIALIZED VIEW"))
    dump = subprocess.run(["pg_dump", "-Fc", own_db.name], check=True, capture_output=True).stdout
    subprocess.run(["pg_restore", "--exit-on-error", "-d", empty_db.name], input=dump, check=True)
    views = ["buffers", "street_profile"]
    assert contents(empty_db, views) == contents(own_db, views) and all(contents(own_db, views))


def test_a_generated_column_restores_after_the_users_own_systems(own_db, empty_db, tmp_path):
    own_db.execute("""
        INSERT INTO spatial_ref_sys (srid, proj4text) VALUES (990001, '+proj=tmerc +datum=WGS84');
        CREATE TABLE cases (e geometry[], b float8 GENERATED ALWAYS AS (geoprof_buffer(e)) STORED);
        INSERT INTO cases SELECT geoprof_simulate(ST_Point(1e5, 5e6, 990001), 12, 800)""")
    dump, order = tmp_path / "dump", tmp_path / "order"
    subprocess.run(["pg_dump", "-Fc", "-f", dump, own_db.name], check=True)
    lines = subprocess.check_output(["pg_restore", "-l", dump], text=True).splitlines(True)
    order.write_text("".join(sorted(lines, key=lambda line: "DATA public cases" in line)))
    subprocess.run(["pg_restore", "--exit-on-error", "-L", order, "-d", empty_db.name, dump],
                   check=True)
    assert empty_db.value("SELECT b FROM cases") == own_db.value("SELECT b FROM cases")


def test_a_hot_standby_answers_as_the_primary_does(db):
    with Server() as primary:
        connection = primary.connect()
        connection.execute(INSTALL.format("gis"))
        queries = [f"({function.query()})" for function in public_functions(db)
                   if not function.writes]
        with Server(standby_of=primary.host) as standby:
            reader = standby.connect(options=SEARCH_PATH)
            assert reader.value("SELECT pg_is_in_recovery()")
            assert contents(reader, queries) == contents(connection, queries)


def test_dropping_and_creating_again_on_one_connection(db, empty_db):
    queries = [f"({function.query()})" for function in public_functions(db) if not function.writes]
    expected = contents(db, queries)
    for schema in "gis", "elsewhere":
        empty_db.execute(INSTALL.format(schema))
        assert contents(empty_db, queries) == expected
        empty_db.execute("DROP EXTENSION geoprof; CREATE EXTENSION geoprof SCHEMA \"Geo Prof\"")
        assert contents(empty_db, queries) == expected
        empty_db.execute("DROP EXTENSION postgis CASCADE")

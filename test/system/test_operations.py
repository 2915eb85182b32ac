"""Dump and restore, standbys and reinstalling, with PostGIS and geoprof each in its own schema."""

import subprocess

from catalog import EVENTS, public_functions
from support import Server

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
            # The text of a street query is read with the search_path of whoever runs it.
            kind = "VIEW" if "streets" in function.names else "MATERIALIZED VIEW"
            empty_db.execute(f"CREATE {kind} view{number} AS {function.query()}")
            relations.append(f"view{number}")
    subprocess.run(["pg_dump", "-Fc", "-f", tmp_path / "dump", empty_db.name], check=True)
    with Server() as server:
        subprocess.run(["pg_restore", "--exit-on-error", "-h", server.host, "-d", "postgres",
                        tmp_path / "dump"], check=True)
        restored = server.connect(options=SEARCH_PATH)
        assert contents(restored, relations) == contents(empty_db, relations)
        assert restored.row(REFRESH) == (0, 1, 0, 0)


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

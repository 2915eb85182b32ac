"""A cancel inside any PostGIS function that geoprof calls ends the statement, and nothing worse."""

import re

import psycopg2
import pytest

from catalog import EVENTS, SURFACE, public_functions
from support import ROOT

SOURCE = "".join(file.read_text() for file in sorted(ROOT.glob("src/pg/**/*.c")))
CALLED = sorted({name + "(" + types.replace('"', "") + ")" for name, types in re.findall(
    r'PostgisFunction \w+ = \{\s*\.name = "(\w+)",\s*\.types = \{(.*?)\}', SOURCE, re.S)})

# Calls that reach the functions which no call with plain arguments does.
SPECIAL = [
    "SELECT mnnd('{POINT EMPTY:POINT(1 1)}'::geometry[])",
    "SELECT geoprof_mask(surface, 'SRID=32618;CURVEPOLYGON(CIRCULARSTRING(4e5 4501000, "
    "402000 4501000, 4e5 4501000))') FROM stored",
    f"SELECT geoprof_centrography({EVENTS}, area => ST_Expand(ST_Collect({EVENTS}), 100))",
    f"EXPLAIN SELECT * FROM geoprof_grid({SURFACE})",
    "SELECT geoprof_weight(surface, ARRAY[ST_Envelope(surface)]) FROM stored",
    f"SELECT geoprof_suspects({EVENTS}, ARRAY[ST_Envelope(surface)]) FROM stored",
    "SELECT mnnd(places) FROM stored"]


@pytest.fixture(scope="module", autouse=True)
def inputs(db):
    db.execute(f"""CREATE TABLE stored AS
                   SELECT {SURFACE} AS surface, '{{POINT(1 1):POINT(2 2)}}'::geography[] AS places;
                   SET client_min_messages = error""")


def test_every_declaration_is_found():
    assert len(re.findall(r"PostgisFunction \w+ =", SOURCE)) == len(
        re.findall(r'PostgisFunction \w+ = \{\s*\.name = "\w+",\s*\.types', SOURCE)) > 10


@pytest.mark.parametrize("body, sqlstate", [
    ("pg_cancel_backend(pg_backend_pid())", "57014"), ("true", "22000")], ids=["cancel", "null"])
@pytest.mark.parametrize("function", CALLED)
def test_a_function_that_gives_null(db, function, body, sqlstate):
    """The function is replaced, for one transaction, by one that acts as an interrupted one may."""
    name, arguments, result = db.row("""
        SELECT proname, pg_get_function_arguments(oid) AS a, pg_get_function_result(oid) AS r
        FROM pg_proc WHERE oid = %s::regprocedure""", function)
    for query in SPECIAL + [each.query() for each in public_functions(db) if not each.writes]:
        try:
            db.execute(f"""BEGIN;
                CREATE OR REPLACE FUNCTION {name}({arguments}) RETURNS {result} LANGUAGE sql
                AS 'SELECT NULL::{result} WHERE {body}' SET search_path FROM CURRENT""")
            db.execute(query)
        except psycopg2.Error as error:
            assert error.pgcode == sqlstate, query
            assert sqlstate == "57014" or name in error.diag.message_primary
            return
        finally:
            db.execute("ROLLBACK")
    pytest.fail(f"no query reaches {function}: add one to SPECIAL")


@pytest.mark.parametrize("call", [
    "geoprof_centrography(events, area => area)", "geoprof_significance(events, area => area)"])
def test_a_timeout_while_a_ragged_area_is_mended(db, call):
    db.execute("""
        CREATE TABLE IF NOT EXISTS ragged AS
        SELECT ST_MakePolygon(ST_AddPoint(line, ST_StartPoint(line))) AS area,
               geoprof_simulate(ST_Point(0, 0), 9, 500) AS events
        FROM (SELECT ST_MakeLine(ST_Point(5000 * cos(i * pi() / 1e4) + 30 * sin(i * i),
                                          5000 * sin(i * pi() / 1e4) + 30 * cos(i * i * 1.7))
                                 ORDER BY i) AS line
              FROM generate_series(1, 20000) AS i) AS ring""")
    error = db.error(f"SET LOCAL statement_timeout = 300; SELECT {call} FROM ragged")
    assert error.sqlstate == "57014"

"""geoprof_event and geoprof_place: what they keep, and that every form of a function agrees."""

import contextlib
import uuid
from datetime import datetime

import pytest

from catalog import EVENTS, POINT, SURFACE, public_functions
from support import Database

with contextlib.closing(Database()) as catalog:
    FUNCTIONS = public_functions(catalog)
PLAIN = [function for function in FUNCTIONS if not function.is_aggregate
         and {"events", "places"} & {
             name for name, kind in zip(function.names, function.types) if kind == "geometry[]"}
         and "geoprof_event[]" not in function.types and "factors" not in function.names[:3]]
LONLAT = f"ARRAY(SELECT ST_Transform(p, 4326) FROM unnest({EVENTS}) AS p)"
WEIGHTS = "'{1,2,0,4,0.5,6,7}'::float8[]"


def with_ids(geometries=EVENTS, weights="'{}'::float8[]"):
    return f"""ARRAY(SELECT geoprof_event(p, 'case ' || i, weight => coalesce(w, 1))
                     FROM unnest({geometries}, {weights}) WITH ORDINALITY AS e(p, w, i))"""


@pytest.mark.parametrize("given, kept", [
    ("17", "17"), ("1.50", "1.50"), ("'A-7'", "A-7"), ("'x'::char(5)", "x"), ("NULL", None),
    ("12345678901", "12345678901"), (f"'{uuid.UUID(int=5)}'::uuid", str(uuid.UUID(int=5)))])
def test_an_id_of_any_type_is_kept_as_text(db, given, kept):
    assert db.row(f"SELECT (geoprof_event({POINT}, {given})).id, "
                  f"(geoprof_place({POINT}, {given})).id AS p") == (kept, kept)


@pytest.mark.parametrize("given, kept", [
    ("date '2024-03-10'", (2024, 3, 10)), ("'2024-03-10'", (2024, 3, 10)),
    ("timestamp '2024-03-10 02:30'", (2024, 3, 10, 2, 30)),
    ("'2024-03-10 02:30'", (2024, 3, 10, 2, 30)),  # an hour that New York skipped
    ("timestamptz '2024-07-01 12:00Z'", (2024, 7, 1, 8)), ("'2024-07-01 12:00Z'", (2024, 7, 1, 8)),
    ("'2024-01-01 12:00Z'::pg_temp.moment", (2024, 1, 1, 7))])
def test_a_time_is_kept_as_the_connection_would_show_it(own_db, given, kept):
    own_db.execute("SET timezone = 'America/New_York'; CREATE DOMAIN pg_temp.moment timestamptz")
    assert own_db.row(f"""SELECT e.occurred, e.until, p.since, p.until AS left
                          FROM geoprof_event({POINT}, 1, {given}, {given}) e,
                               geoprof_place({POINT}, 1, 'x', {given}, {given}) p""") == (
        datetime(*kept),) * 4


def test_text_is_no_time(db):
    error = db.error(f"SELECT geoprof_event({POINT}, occurred => '01/02/2024'::text)")
    assert error.sqlstate == "22023" and "occurred" in error.message_primary


def rows_by(db, function, arrays, others=None):
    values = function.arguments() | {
        name: arrays for name, kind in zip(function.names, function.types)
        if kind == "geometry[]" and name in ("events", *function.names[:function.required])}
    listed = ", ".join(f"{name} => {value}" for name, value in (values | (others or {})).items())
    return db.column(f"SELECT to_jsonb(r) FROM (SELECT * FROM {function.name}({listed})) AS r")


def without_names(rows):
    return [{key: value for key, value in row.items() if key not in ("id", "label")}
            if "ordinal" in row else row for row in rows]


@pytest.mark.parametrize("function", PLAIN, ids=str)
def test_every_form_gives_the_same_result(db, function):
    kind = "geoprof_event" if "events" in function.names else "geoprof_place"
    plain = rows_by(db, function, EVENTS)
    if function.name == "geoprof_clean":
        assert db.value(f"SELECT geoprof_clean({EVENTS}::{kind}[]) = {EVENTS}::{kind}[]")
        return
    assert without_names(rows_by(db, function, f"{EVENTS}::{kind}[]")) == plain != []
    if "weights" in function.names and function.name != "geoprof_report":
        assert without_names(rows_by(db, function, with_ids(weights=WEIGHTS))) == rows_by(
            db, function, EVENTS, {"weights": WEIGHTS})
    if "ordinal" in plain[0]:
        named = rows_by(db, function, with_ids().replace("geoprof_event", kind))
        assert [row["id"] for row in named] == [
            row["ordinal"] and f"case {row['ordinal']}" for row in plain]
    if function.required == 1 and function.names[0] == "events":
        assert without_names(rows_by(db, function, f"{LONLAT}::geography[]")) == rows_by(
            db, function, LONLAT)


def test_a_dated_series_grows_in_order_of_time(db):
    query = "SELECT events, error_distance FROM geoprof_sensitivity({}, from_event => 3)"
    assert db.rows(query.format(EVENTS)) == db.rows(query.format(f"""ARRAY(
        SELECT geoprof_event(p, i, date '2024-01-01' + i::int)
        FROM unnest({EVENTS}) WITH ORDINALITY AS e(p, i) ORDER BY i DESC)"""))


def test_ranked_places_have_their_labels(db):
    assert db.rows(f"""SELECT ordinal, id, label FROM geoprof_rank({SURFACE}, ARRAY[
        geoprof_place(ST_Translate({POINT}, 9e4, 0), 7, 'far'), NULL,
        geoprof_place({POINT}, label => 'near')])""") == [(3, None, "near"), (1, "7", "far")]


@pytest.mark.parametrize("bad", [
    "ST_Buffer(p, 1), 'A-7'", "ST_SetSRID(p, 32617), 'A-7'", "ST_Point('NaN', 1, 32618), 'A-7'",
    "ST_Translate(p, 0, -3e6), 'A-7'", "p, 'A-7', weight => NULL"])
@pytest.mark.parametrize("call", ["geoprof_surface(array_agg(e))", "geoprof_surface(e)"])
def test_errors_name_the_id(db, call, bad):
    assert "(id A-7)" in db.error(f"""
        SELECT {call} FROM (SELECT unnest({with_ids()})
                            UNION ALL SELECT geoprof_event({bad}) FROM {POINT} AS p) AS q(e)
        """).message_primary


def test_aggregates_of_events_keep_weights_and_ids_in_a_parallel_plan(own_db):
    own_db.execute("""
        CREATE TABLE many AS
        SELECT geoprof_event(CASE i WHEN 19000 THEN ST_Point(0, 0, 32618)
                                    ELSE ST_Point(4e5 + mod(i * i, 5003), 45e5 + mod(i, 4001),
                                                  32618)
                             END, nullif(i, 5), weight => mod(i, 3)) AS e
        FROM generate_series(1, 20000) AS i;
        SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
        SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off""")
    query = "SELECT geoprof_surface(e, 300, 1, 2, 'euclidean')::bytea FROM many"
    assert "Partial Aggregate" in str(own_db.column("EXPLAIN " + query))
    together = own_db.value(query)
    assert "(id 19000)" in own_db.notices[-1]
    assert together == own_db.value("""SELECT geoprof_surface(
        array_agg((e).geom), 300, 1, 2, array_agg((e).weight), 'euclidean')::bytea FROM many""")


@pytest.mark.parametrize("call", [
    "geoprof_surface({}, cell_size => 50, cells => 400)",
    """geoprof_surface({}, f => 1.2, decay => '{{"kind": "linear", "scale": 900}}')""",
    """geoprof_jackknife({}, b => 300, model => '{{"kind": "rossmo", "b": 400}}')""",
    """geoprof_stability({}, metric => 'manhattan', model => '{{"kind": "bayes"}}')""",
    """geoprof_significance({}, g => 2, model => '{{"kind": "mixture"}}')""",
    """geoprof_bayes({}, '{{"kind": "mixture"}}')"""])
def test_arguments_that_contradict_each_other_are_refused(db, call):
    assert db.error("SELECT " + call.format(with_ids())).sqlstate == "22023"

"""Memory stays flat over many calls, is small in one, and limits are refused before it is used."""

import pytest

from catalog import EVENTS, POINT, SURFACE, public_functions
from long_calls import Backend

PAST_LIMITS = [
    f"geoprof_surface({EVENTS}, cells => 64000001)",
    f"geoprof_surface({EVENTS}, cell_size => 0.01)",
    f"geoprof_surface({EVENTS}, 500, area => ST_MakeEnvelope(4e5, 4501000, 47e4, 4501001, 32618), "
    "cell_size => 1)",
    "mnnd(array_fill(NULL::geometry, '{10000001}'))",
    f"geoprof_bayes({EVENTS}, cell_size => 0.01)",
    f"geoprof_simulate({POINT}, 10000001, 100)",
    f"geoprof_significance({EVENTS}, runs => 2000000000)",
    f"geoprof_significance({EVENTS}, runs => 99999, cells => 60000000)",
    f"geoprof_sensitivity({EVENTS}, factors => array_fill(1, '{{1000}}'), from_event => 2, "
    "cells => 60000000)",
    f"geoprof_jackknife(geoprof_simulate({POINT}, 20000, 100), 100, cells => 60000000)",
    f"geoprof_stability(geoprof_simulate({POINT}, 20000, 100), 100, cells => 60000000)",
    f"geoprof_outliers(geoprof_simulate({POINT}, 20000, 100), 2000000000)",
    f"geoprof_network_distances(array_fill({POINT}, '{{9000}}'), array_fill({POINT}, '{{9000}}'), "
    "$$SELECT 'SRID=32618;LINESTRING(401000 4501000, 401001 4501000)'::geometry AS geom$$)"]


@pytest.mark.parametrize("call", PAST_LIMITS, ids=lambda call: call[:call.index("(")])
def test_input_past_a_limit_is_refused_at_once(db, call):
    with Backend(db) as backend:
        backend.connection.execute(f"SELECT geoprof_peak({SURFACE})")
        backend.limit("as", (backend.status("VmSize") + 150000) * 1024)
        start = backend.processor_seconds()
        assert backend.connection.error(f"SELECT {call}").sqlstate == "54000"
        assert backend.processor_seconds() - start < 1


def test_running_out_of_memory_is_an_ordinary_error(db):
    with Backend(db) as backend:
        backend.connection.execute(f"SELECT geoprof_peak({SURFACE})")
        backend.limit("as", (backend.status("VmSize") + 150000) * 1024)
        for cells in 64000000, 25000000, 15000000:
            assert backend.connection.error(
                f"SELECT geoprof_surface({EVENTS}, cells => {cells})").sqlstate == "53200"
        assert backend.connection.value(f"SELECT ST_Width({SURFACE})") > 0


@pytest.mark.parametrize("options", [
    "metric => 'euclidean'", "combine => 'geometric_mean'", "f => 9",
    f"area => ST_Buffer({POINT}, 2000)"])
def test_a_call_needs_at_most_four_times_its_raster(db, options):
    with Backend(db) as backend:
        backend.connection.execute(f"SELECT geoprof_peak({SURFACE})")
        query = f"SELECT geoprof_surface({EVENTS}, cells => 9000000, {options}) IS NULL"
        assert backend.peak_megabytes(query) < 4 * (4 * 9e6) / 2 ** 20


def test_a_million_calls_in_one_query_hold_memory_flat(db):
    query = f"""
        SELECT sum(mnnd(ARRAY[{POINT}, p]) + geoprof_hit_score(surface, p)
                   + ST_Width(geoprof_surface(ARRAY[p], 5, cells => 1)))
        FROM {SURFACE} AS surface,
             (SELECT ST_Point(400000 + mod(generate_series(1, 340000), 2000), 4501000, 32618)
             ) AS q(p)"""
    with Backend(db) as backend:
        backend.connection.execute(query.replace("340000", "1000"))
        assert backend.peak_megabytes(query) < 4


def test_calls_of_every_function_hold_a_connection_flat(db):
    # A prepared plan would keep the result of an immutable call.
    db.execute("""CREATE PROCEDURE repeat_call(query text, times int) LANGUAGE plpgsql
                  AS $$ BEGIN FOR i IN 1..times LOOP EXECUTE query; END LOOP; END $$""")
    with Backend(db) as backend:
        backend.connection.execute("SET plan_cache_mode = force_generic_plan")
        for function in public_functions(db):
            held = []
            for times in 3, 3, 40:
                backend.connection.execute("CALL repeat_call(%s, %s)", function.query(), times)
                held.append(backend.connection.value("""
                    SELECT sum(used_bytes) FROM pg_backend_memory_contexts
                    WHERE name ~ '^(TopMemory|geoprof|SPI Plan|CachedPlan)'"""))
            assert held[2] - held[1] < 1000, function
